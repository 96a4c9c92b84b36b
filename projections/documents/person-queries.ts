import type { Pointer } from "../../domain/documents/persons/decision.ts";
import type { Fact } from "../../domain/documents/persons/facts.ts";
import type { Profile } from "../../domain/documents/persons/mention.ts";
import type { Window } from "../kernel/page.ts";
import { bindings, endOf, json, opaque, type Sql } from "../kernel/sql.ts";
import { type AccessPredicates, predicatesOf } from "./access-filter.ts";
import { dateOf } from "./document-filters.ts";
import { type Locations, locationsOf, type Reader } from "./document-queries.ts";
import { covers } from "./persons.ts";

/** A mention's id, and its profile's. */
export type Placed = Readonly<{ id: string; profile: string }>;

/** The mentions of one person: all those of some profiles, and some single ones. */
export type Members = Readonly<{ profiles: readonly string[]; mentions: readonly string[] }>;

export type DecisionRow = Readonly<{
  id: string;
  kind: "merge" | "split";
  by: string;
  at: string;
  mentions: readonly (Placed & Readonly<{ document: string }>)[];
  /** Whether a later split of one of its mentions has ended it. */
  isOverridden: boolean;
}>;

export type Totals = Readonly<{
  id: string;
  names: readonly string[];
  roles: readonly string[];
  documents: number;
  /** The documents that were counted, if the reader has a read record. */
  reads: readonly string[] | null;
}>;

export type MentionRow = Locations &
  Readonly<{
    path: string;
    document: string;
    name: string;
    role: string;
    facts: readonly Fact[];
    date: Readonly<{ day: string }>;
  }>;

const each = (parameter: string, name: string): string =>
  `(select json_array_elements_text(${parameter}::json) collate "C" as ${name}) as given`;

/** Reads mentions for one caller. Every query leaves out the documents that are hidden from them, or gone. */
export class PersonQueries {
  readonly #sql: Sql;
  readonly #reader: Reader;

  constructor(sql: Sql, reader: Reader) {
    this.#sql = sql;
    this.#reader = reader;
  }

  /** `visible` follows a `where` on `heddle.person_mentions as mention`. */
  #query<Row>(values: readonly string[], write: (visible: string, sees: AccessPredicates) => string) {
    const bound = bindings(...values);
    const sees = predicatesOf(this.#reader.accessFilter, bound.bind);
    return this.#sql.query<Row>({
      text: write(opaque([sees.present("mention.document")]), sees),
      values: bound.values,
    });
  }

  /** The mention that an id points at, even if it has been labelled with other spans since. */
  async find(id: string): Promise<(Placed & Pointer) | undefined> {
    const [, document, offset] = /^([0-9a-f]{20}-)(\d{1,9})$/.exec(id) ?? [];
    if (!document || !offset) return undefined;
    const rows = await this.#query<Placed & Pointer>(
      [document, endOf(document), offset],
      (
        visible,
      ) => `select id, profile, document, split_part(id, '-', 2)::int as offset from heddle.person_mentions as mention
        where id > $1 and id < $2 and ${covers("mention", "$3::int")} and ${visible} order by id limit 1`,
    );
    return rows[0];
  }

  /** All partitions with documents, in list order. They only narrow other queries, and are not for the caller's eyes. */
  async partitions(): Promise<readonly string[]> {
    const text = "select partition from heddle.content_partitions order by partition || '/'";
    return (await this.#sql.query<{ partition: string }>({ text })).map(({ partition }) => partition);
  }

  inDocument(document: string): Promise<readonly Placed[]> {
    return this.#query(
      [document],
      (visible) => `select id, profile from heddle.person_mentions as mention where document = $1 and ${visible}`,
    );
  }

  /** The first mention of each of the next profiles that start with a prefix. The index skips the other mentions. */
  firsts(prefix: string, { after, limit }: Window): Promise<readonly Placed[]> {
    const first = (range: string, visible: string) => `select id, profile from heddle.person_mentions as mention
      where ${range} and profile < $3 and ${visible} order by profile, id limit 1`;
    return this.#query(
      [after, prefix, endOf(prefix), `${limit}`],
      (visible) => `with recursive found as (
        (${first("profile > $1 and profile >= $2", visible)})
        union all select next.* from found, lateral (${first("profile > found.profile", visible)}) as next)
        select * from found limit $4::int`,
    );
  }

  ofProfile(profile: string, { after, limit }: Window): Promise<readonly Placed[]> {
    return this.#query(
      [profile, after, `${limit}`],
      (visible) => `select id, profile from heddle.person_mentions as mention
        where (profile, id) > ($1, $2) and profile <= $1 and ${visible} order by profile, id limit (select $3::int)`,
    );
  }

  /** The profiles with these ids or with one of these links, each with its first mention. */
  profiles(ids: readonly string[], linkKeys: readonly string[]): Promise<readonly (Placed & Profile)[]> {
    return this.#query(
      [json(ids), json(linkKeys)],
      (visible) => `select first.* from (
          select profile from ${each("$1", "profile")}
          union select linked.profile from ${each("$2", "key")},
            lateral (select profile from heddle.person_keys where key = given.key offset 0) as linked) as wanted,
        lateral (select id, profile, identity, facts from heddle.person_mentions as mention
          where profile = wanted.profile and ${visible} order by profile, id limit 1) as first`,
    );
  }

  /** Those of the pieces of evidence that at least so many different names have. */
  async common(evidenceKeys: readonly string[], names: number): Promise<readonly string[]> {
    const next = (after: string, visible: string) => `(select key from heddle.person_keys as link
      where key > ${after} and key < given.evidence || 'g' and (select true from heddle.person_mentions as mention
        where mention.profile = link.profile and ${visible} limit 1) is true order by key limit 1)`;
    const rows = await this.#query<{ evidence: string }>(
      [json(evidenceKeys), `${names}`],
      (visible) => `select evidence from ${each("$1", "evidence")} where $2::int = (
        with recursive found (key, count) as (
          select ${next("given.evidence", visible)}, 1
          union all select ${next("found.key", visible)}, count + 1 from found where key is not null and count < $2::int)
        select count(key) from found)`,
    );
    return rows.map(({ evidence }) => evidence);
  }

  /** The decisions about these profiles, oldest first. One is left out unless all its mentions are visible. */
  decisions(profiles: readonly string[]): Promise<readonly DecisionRow[]> {
    return this.#decisionsAmong(
      profiles,
      `select distinct pointer.decision from ${each("$1", "profile")},
        lateral (select decision from heddle.person_pointers where profile = given.profile offset 0) as pointer`,
    );
  }

  async decision(id: string): Promise<DecisionRow | undefined> {
    return (await this.#decisionsAmong([id], `select decision from ${each("$1", "decision")}`))[0];
  }

  #decisionsAmong(values: readonly string[], chosen: string): Promise<readonly DecisionRow[]> {
    return this.#query(
      [json(values)],
      (visible) => `select decision as id, kind, made_by as by, made_at as at,
          jsonb_agg(jsonb_build_object('id', mention.mention, 'profile', profile, 'document', document) order by side) as mentions,
          bool_or(exists (select from heddle.person_pointers as later where later.document = mention.document
            and later.mention = mention.mention and later.kind = 'split' and later.position > mention.position)) as "isOverridden"
        from heddle.person_pointers as mention where decision = any (array(${chosen}))
        group by decision, kind, made_by, made_at, position
        having bool_and(profile is not null and ${visible}) order by position`,
    );
  }

  /** For each of the persons, in their order. Names and roles come with the most frequent first. */
  totals(persons: readonly Members[]): Promise<readonly Totals[]> {
    const ranked = (column: string) => `to_jsonb(array(
      select ${column} from counted where ${column} is not null order by count desc, ${column} collate "C" limit 20))`;
    return this.#query(
      [json(persons)],
      (
        visible,
      ) => `select totals.* from jsonb_array_elements($1::jsonb) with ordinality as person (members, place), lateral (
        with own as (${mentionsOf("person.members", visible)}),
          counted as (select name, role, count(*) from own group by grouping sets ((name), (role)))
        select min(id) as id, count(distinct document)::int as documents, ${ranked("name")} as names, ${ranked("role")} as roles,
          ${this.#reader.isRecorded ? "jsonb_agg(distinct document)" : "null"} as reads
        from own) as totals order by place`,
    );
  }

  mentions(person: Members, { after, limit }: Window): Promise<readonly MentionRow[]> {
    const page = "id > $2";
    return this.#query(
      [json(person), after, `${limit}`],
      (visible, sees) => `select id as path, document, name, role, facts, ${dateOf("own.document")} as date,
          ${locationsOf("own.document", sees, this.#reader.isRecorded)}
        from (select * from (${mentionsOf("$1::jsonb", `${page} and ${visible}`, "order by profile, id limit (select $3::int)")}) as candidates
          order by id limit $3::int) as own order by id`,
    );
  }
}

/** SQL for the rows of `Members`. `cut` applies to each profile's rows. */
function mentionsOf(members: string, condition: string, cut = "offset 0"): string {
  const by = (
    list: string,
    column: string,
  ) => `select found.* from jsonb_array_elements_text(${members}->'${list}') as wanted (value),
    lateral (select id, document, name, role, facts from heddle.person_mentions as mention
      where ${column} = wanted.value collate "C" and ${condition} ${cut}) as found`;
  return `${by("profiles", "profile")} union all ${by("mentions", "id")}`;
}
