import { document } from "../../domain/documents/document/document.ts";
import { type Document, type DocumentEvent, sourceIn } from "../../domain/documents/document/state.ts";
import { placeName } from "../../domain/kernel/access/places.ts";
import { namespaceOf } from "../../domain/kernel/path.ts";
import { changesTo, type NodeChange, type Projection } from "../kernel/projection.ts";
import { json, type Statement, statement, withRows } from "../kernel/sql.ts";
import { happened } from "./documents.ts";

type Change = NodeChange<Document, DocumentEvent>;

/** An index entry holds about 2,700 bytes, and a place may be longer. */
export const indexed = (place: string): string => `left(${place}, 400)`;

/** SQL for whether a row lies at exactly this place. */
export const liesAt = (row: string, place: string): string =>
  `${indexed(`${row}.place`)} = ${indexed(place)} and ${row}.place = ${place}`;

/**
 * SQL for a row's unique key, which sorts below its place. The double slash is safe because no place has an empty
 * segment.
 */
export const keyOf = (row: string): string => `(${row}.place || '//' || ${idOfOccurrence(row)})`;

export const idOfOccurrence = (row: string): string => `(${row}.since || ${row}.route)`;

/**
 * SQL for a hash of a row's place, used where file names must not appear. Unlike a log position, it survives an import.
 */
export const markOf = (row: string): string => `left(encode(sha256(convert_to(${row}.place, 'utf8')), 'hex'), 16)`;

/** SQL for whether a document has a row, as `occurrence`, that meets the conditions. It probes the index for each document. */
export const hasOccurrence = (document: string, ...conditions: readonly string[]): string =>
  `(select true from heddle.places as occurrence where occurrence.document = ${document} and ${conditions.join(" and ")} limit 1) is true`;

/** SQL for whether a document is still in its container: as a file, or inside a document that is. */
export const isPresent = (document: string, ...conditions: readonly string[]): string =>
  hasOccurrence(document, "occurrence.standing = 'present'", ...conditions);

/** SQL for whether a row is the other one, or lies inside it. */
export const isInside = (row: string, outer: string): string =>
  `${row}.since = ${outer}.since and ${row}.route >= ${outer}.route and ${row}.route < ${outer}.route || '0'`;

/** SQL for whether a document has left all of its places. */
export const isGone = (document: string): string =>
  `exists (select from heddle.places as gone where gone.document = ${document} and gone.standing = 'last')`;

const isErased = (path: string): string =>
  `coalesce((select body->'content' ? 'isErased' from heddle.nodes where path = ${path}), false)`;

const listed = (parameter: string): string => `(select json_array_elements_text(${parameter}::json))`;

/** The document's arrivals at files and departures from them. A change of stamp alone is neither. */
function movesIn({ path, events }: Change) {
  const isThere = new Map<string, boolean>();
  return events.flatMap(({ event, envelope, position }) => {
    const arrives = event.type === "DocumentLinked";
    const source = sourceIn(event);
    if (!source || !("file" in source) || isThere.get(source.file) === arrives) return [];
    const { file } = source;
    const mayBeThere = !isThere.has(file);
    isThere.set(file, arrives);
    const place = `${namespaceOf(path)}/${placeName(file)}`;
    const occasion = envelope.cause?.replace(/@\d+$/, "") ?? envelope.correlation;
    return [{ document: path, file, place, position: `${position}`, arrives, may_be_there: mayBeThere, occasion }];
  });
}

const MOVES = `jsonb_to_recordset($1::jsonb)
  as moves (document text, file text, place text, position bigint, may_be_there boolean, occasion text)`;

const OPEN_OCCURRENCE = `select since from heddle.places as occurrence
  where ${liesAt("occurrence", "moves.place")} and (
    route = '' and until is null and since < moves.position and occurrence.document = moves.document and occurrence.file = moves.file) is true
  order by since + 0 desc limit 1`;

/** A document that is present again has no last places. */
const adding = (rows: string): string => `
  added as (insert into heddle.places ${rows} on conflict do nothing returning document, standing)
  update heddle.places set standing = 'past'
  where standing = 'last' and document = any (array(select document from added where standing = 'present'))`;

const ARRIVE = `with ${adding(`
  select position, '', place, document, file, null, null, '[]', false, null, null, 'present', position, occasion from ${MOVES}
  where not (may_be_there and (${OPEN_OCCURRENCE}) is not null)`)}`;

const LEAVE = `update heddle.places set until = closed.position, occasion = closed.occasion, standing = 'left'
  from (select (${OPEN_OCCURRENCE}) as since, position, occasion from ${MOVES} offset 0) as closed
  where places.since = closed.since and places.since = any (array(select (${OPEN_OCCURRENCE}) from ${MOVES}))`;

const DROP_BELOW = `delete from heddle.places where ctid = any (array(
  select below.ctid from heddle.places as erased, lateral (
    select ctid from heddle.places
    where since = erased.since and route > erased.route || '/' and route < erased.route || '0' offset 0) as below
  where erased.document = any (array${listed("$1")})))`;

const CUT = `update heddle.places set is_cut = true, standing = 'left'
  where document = any (array${listed("$1")}) and route <> ''`;

/**
 * Copies of nested archives multiply, so a few kilobytes can have millions of places. This limits the rows inside the
 * copies of one parent, at one depth of one file. It is safe, because fewer places can only mean fewer readers.
 */
const ROWS_IN_COPIES_MAX = 2_000;

/**
 * Adds rows for the attachments of the files that arrived at the positions `$1`, of the documents `$2`, and of the
 * erased documents among `$3`. An erased document has lost the names of its attachments, so they are placed directly
 * below it without a name.
 */
const GROW = `with recursive
  tree as (
    select since, route, place, document, file, parent, name, holders, is_cut, until, occasion, true as is_seed
    from (
      select * from heddle.places where since = any (array${listed("$1")}::bigint[]) and route = ''
      union all
      select * from heddle.places where document = any (array(
        ${listed("$2")} union select holder from json_array_elements_text($3::json) as holder where ${isErased("holder")}))
    ) as seeds
    union all
    select since, route || '/' || step, place || '/' || segment, child, file, document, inside.name,
      holders || jsonb_build_object('key', ${keyOf("tree")}, 'document', document),
      is_cut or inside.name is null or ${isErased("child")}, until, occasion, false
    from (
      select * from (
        select *, row_number() over (partition by since, document, jsonb_array_length(holders) order by route) as copy
        from tree) as copies
      where copy = 1 or copy * coalesce((select max(place) + 1 from heddle.attachments where parent = copies.document), 1)
        <= ${ROWS_IN_COPIES_MAX}
    ) as tree, lateral (
      select attachments.place::text as step, segment, child, attachments.name from heddle.attachments
      where attachments.parent = tree.document
      union all
      select right(child, 16), '${placeName("")}', child, null from heddle.holdings
      where holdings.parent = tree.document and ${isErased("tree.document")} offset 0) as inside
    where child <> document and not holders @> jsonb_build_array(jsonb_build_object('document', child))),
  ${adding(`
    select since, route, place, document, file, parent, name, holders, is_cut, until, occasion,
      case when is_cut or until is not null then 'left' else 'present' end, $4::bigint
    from tree where not is_seed`)}`;

/** Decides, for each document that has just left a place, which of its places are its last. */
const SETTLE = `with
  leavers as materialized (
    select document, (
      select true from heddle.places as other where other.document = leaver.document and standing = 'present' limit 1) as is_present
    from (select distinct document from heddle.places where standing = 'left') as leaver),
  settled as materialized (
    select ctid as tid, 'past' as standing from heddle.places
    where standing = 'left' and document = any (array(select document from leavers where is_present))
    union all
    select ctid, case when occasion is not distinct from
      first_value(occasion) over (partition by document order by until desc nulls first) then 'last' else 'past' end
    from heddle.places where document = any (array(select document from leavers where is_present is null)))
  update heddle.places set standing = settled.standing from settled
  where places.ctid = settled.tid and places.ctid = any (array(select tid from settled))`;

function holdingsIn({ path, events }: Change) {
  return events.flatMap(({ event }) =>
    event.type === "DocumentLinked" && "parent" in event.source
      ? [{ parent: `${namespaceOf(path)}/${event.source.parent}`, child: path }]
      : [],
  );
}

const hasNewChildren = (change: Change): boolean =>
  happened(change, "DocumentExtracted") && (change.body?.content.text?.children ?? 0) > 0;

function statementsFor(changes: readonly Change[]): readonly Statement[] {
  const moves = changes.flatMap(movesIn);
  const [arrivals, departures] = [moves.filter(({ arrives }) => arrives), moves.filter(({ arrives }) => !arrives)];
  const holdings = changes.flatMap(holdingsIn);
  const erased = changes.filter((change) => happened(change, "DocumentErased")).map(({ path }) => path);
  const opened = [...changes.filter(hasNewChildren).map(({ path }) => path), ...erased];
  if (moves.length + holdings.length + opened.length === 0) return [];
  const positions = changes.flatMap(({ events }) => events.map(({ position }) => position));
  const now = `${positions.sort((a, b) => Number(a - b)).at(-1)}`;
  const holders = [...new Set(holdings.map(({ parent }) => parent))];
  return [
    ...withRows(
      holdings,
      "insert into heddle.holdings select * from jsonb_populate_recordset(null::heddle.holdings, $1::jsonb) on conflict do nothing",
    ),
    ...withRows(arrivals, ARRIVE),
    ...withRows(erased, DROP_BELOW),
    ...withRows(erased, CUT),
    statement(GROW, json(arrivals.map(({ position }) => position)), json(opened), json(holders), now),
    ...withRows(departures, LEAVE),
    statement(SETTLE),
    statement("update heddle.places_version set position = $1::bigint", now),
  ];
}

/**
 * Every place that a document has or had. There is a row for each occurrence of some bytes in a file, and for each
 * attachment inside them at any depth. `since` and `until` are the log positions at which the occurrence began and
 * ended.
 */
export const places: Projection = {
  tables: [
    `create table heddle.places (
      since bigint,
      route text collate "C", -- Empty for the file itself, and a step longer for each level inside it.
      place text collate "C" not null,
      document text collate "C" not null,
      file text collate "C" not null,
      parent text collate "C",
      name text,
      holders jsonb not null, -- The key and document of each row above this one, outermost first.
      is_cut boolean not null, -- It is an attachment, and it or one of its holders is erased.
      until bigint,
      occasion text, -- The job or request that ended the occurrence.
      standing text collate "C" not null, -- present, last or past; and left, until the batch is settled.
      added bigint not null,
      arrival text, -- For a file, the job or request that began the occurrence.
      primary key (since, route))`,
    "create index on heddle.places (document, standing)",
    `create index on heddle.places (${indexed("place")})`,
    "create index on heddle.places (document) where standing = 'left'",
    "create index on heddle.places (document) where standing = 'last'",
    "create index on heddle.places (parent, document) where parent is not null",
    `create table heddle.holdings (parent text collate "C", child text collate "C", primary key (parent, child))`,
    "create table heddle.places_version as select -1::bigint as position",
  ],

  project: (all) => statementsFor(changesTo(document, all)),
};
