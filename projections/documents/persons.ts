import { hash } from "node:crypto";
import { readLabels } from "../../domain/documents/annotation/corrected-labels.ts";
import { type ReadContent, typedContent } from "../../domain/documents/document/content.ts";
import { document } from "../../domain/documents/document/document.ts";
import type { Document } from "../../domain/documents/document/state.ts";
import { type DecisionEvent, type PersonDecision, personDecision } from "../../domain/documents/persons/decision.ts";
import { type Link, linksOf } from "../../domain/documents/persons/joining.ts";
import { type Mention, mentionsIn } from "../../domain/documents/persons/mention.ts";
import type { Name } from "../../domain/documents/persons/name.ts";
import { idOf, partitionOf } from "../../domain/kernel/path.ts";
import { changesTo, type NodeChange, type Projection } from "../kernel/projection.ts";
import { withRows } from "../kernel/sql.ts";
import { dropRows, happened, insertRows } from "./documents.ts";
import { CHANGES as LABEL_CHANGES } from "./labels.ts";

// Persons are not stored, because who is joined with whom depends on what the caller may read. The tables hold what
// each document says, and the keys by which a query finds the few mentions that it must compare. Mentions that say the
// same share a profile, so a signature in 100,000 letters is compared once.

const digest = (...parts: readonly unknown[]): string => hash("sha256", JSON.stringify(parts), "hex").slice(0, 20);

/** The start of the ids of all profiles with this surname and first given name. Ids sort by partition and name. */
export const profilePrefix = (partition: string, { surname, given: [first = ""] }: Name): string =>
  `${partition}/${surname} ${first}/`;

/** The start of the keys of all links with this evidence. */
export const evidenceKey = (partition: string, { evidence }: Link): string => digest(partition, evidence);

export const linkKey = (partition: string, link: Link): string => evidenceKey(partition, link) + digest(link.name);

function rowOf(document: string, { name, role, spans, offset, identity, facts }: Mention) {
  const partition = partitionOf(document);
  const bare = profilePrefix(partition, identity);
  const links = linksOf({ identity, facts });
  const said = facts.map(({ kind, keys }) => [kind, keys].join()).sort();
  const profile = links.length === 0 ? bare : bare + digest(identity, said);
  return {
    row: {
      id: `${digest(document)}-${offset}`,
      document,
      name,
      role,
      spans,
      identity,
      facts,
      profile,
      own_profile: profile,
    },
    keys: links.map((link) => ({ key: linkKey(partition, link), profile })),
  };
}

async function mentionsOf(path: string, state: Document, readContent: ReadContent) {
  const { labels } = (await readLabels(path, state, readContent)) ?? {};
  const content = labels?.persons.length && state.text && (await readContent(path, "text", state.text.content));
  return labels && content ? mentionsIn(content.text, labels).map((mention) => rowOf(path, mention)) : [];
}

function pointersIn(changes: readonly NodeChange<PersonDecision, DecisionEvent>[]) {
  return changes.flatMap(({ path, body, events: [made], authorship }) =>
    (body?.content.mentions ?? []).map(({ document, offset }, side) => ({
      decision: idOf(path),
      side,
      kind: body?.content.kind,
      position: `${made?.position}`,
      made_by: authorship.createdBy,
      made_at: authorship.createdAt,
      document,
      start: offset,
    })),
  );
}

/** SQL for whether one of a mention's spans holds an offset. */
export const covers = (mention: string, offset: string): string =>
  `exists (select from jsonb_array_elements(${mention}.spans) as span where ${offset} >= (span->>0)::int and ${offset} < (span->>1)::int)`;

const LISTED = "any (array(select json_array_elements_text($1::json)))";

const DROP_KEYS = `delete from heddle.person_keys where profile = any (array(
  select own_profile from (select distinct own_profile from heddle.person_mentions where document = ${LISTED}) as dropped
  where (select true from heddle.person_mentions as other
    where other.own_profile = dropped.own_profile and other.document <> all (array(select json_array_elements_text($1::json))) limit 1) is null))`;

const FIND_POINTED = `update heddle.person_pointers as pointer set mention = (
    select min(id) from heddle.person_mentions as mention where mention.document = pointer.document and ${covers("mention", "pointer.start")})
  where document = ${LISTED}`;

/** A mention that was split off has the bare profile of its name, which no evidence joins. */
const APPLY_SPLITS = `update heddle.person_mentions as mention set profile = case
    when exists (select from heddle.person_pointers as pointer where pointer.document = mention.document and pointer.mention = mention.id and kind = 'split')
    then regexp_replace(own_profile, '[^/]*$', '') else own_profile end
  where document = ${LISTED}
    and (profile <> own_profile or exists (select from heddle.person_pointers as pointer where pointer.document = mention.document offset 0))`;

const COPY_PROFILES = `update heddle.person_pointers as pointer
  set profile = (select profile from heddle.person_mentions where id = pointer.mention) where document = ${LISTED}`;

/** Each person of each document with the evidence about them, and the merges and splits that point at them. */
export const persons: Projection = {
  tables: [
    `create table heddle.person_mentions (
      id text collate "C" primary key, document text collate "C" not null, name text not null, role text not null,
      spans jsonb not null, identity jsonb not null, facts jsonb not null,
      profile text collate "C" not null, own_profile text collate "C" not null)`,
    "create index on heddle.person_mentions (document)",
    "create index on heddle.person_mentions (profile, id)",
    "create index on heddle.person_mentions (own_profile)",
    `create table heddle.person_keys (key text collate "C", profile text collate "C", primary key (key, profile))`,
    "create index on heddle.person_keys (profile)",
    `create table heddle.person_pointers (
      decision text collate "C", side int, kind text not null, position bigint not null, made_by text not null, made_at text not null,
      document text collate "C" not null, start int not null, mention text collate "C", profile text collate "C",
      primary key (decision, side))`,
    "create index on heddle.person_pointers (document)",
    "create index on heddle.person_pointers (profile)",
  ],

  async project(all, readStored) {
    const changes = changesTo(document, all).filter((change) => LABEL_CHANGES.some((type) => happened(change, type)));
    const found: ReturnType<typeof rowOf>[][] = [];
    // A relabelling commits little content, so a batch may span more text than fits in memory.
    for (const { path, body } of changes)
      if (body) found.push(await mentionsOf(path, body.content, typedContent(readStored)));
    const mentions = new Map(found.flat().map(({ row }) => [row.id, row]));
    const decisions = changesTo(personDecision, all);
    const undone = decisions.flatMap(({ path, body }) => (body ? [] : [idOf(path)]));
    const changed = changes.map(({ path }) => path);
    const pointedAt = [
      ...changed,
      ...decisions.flatMap(({ events }) =>
        events.flatMap(({ event }) => event.mentions.map(({ document }) => document)),
      ),
    ];
    return [
      ...withRows(changed, DROP_KEYS),
      ...dropRows(changes, "heddle.person_mentions", "document", ...LABEL_CHANGES),
      ...insertRows("heddle.person_mentions", [...mentions.values()]),
      ...withRows(
        found.flat().flatMap(({ keys }) => keys),
        "insert into heddle.person_keys select * from jsonb_populate_recordset(null::heddle.person_keys, $1::jsonb) on conflict do nothing",
      ),
      ...withRows(undone, `delete from heddle.person_pointers where decision = ${LISTED}`),
      ...insertRows("heddle.person_pointers", pointersIn(decisions)),
      ...[FIND_POINTED, APPLY_SPLITS, COPY_PROFILES].flatMap((text) => withRows(pointedAt, text)),
    ];
  },
};
