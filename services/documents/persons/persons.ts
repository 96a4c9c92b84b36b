import type { Located } from "../../../domain/documents/document/location.ts";
import type { FactKind } from "../../../domain/documents/persons/facts.ts";
import { combined } from "../../../domain/documents/persons/joining.ts";
import { parseName } from "../../../domain/documents/persons/name.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { type DecisionRow, PersonQueries } from "../../../projections/documents/person-queries.ts";
import { type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { recordAskingForDocuments } from "../access/asking.ts";
import type { Caller as CallerOn, ContentHost } from "../host.ts";
import { getDocument } from "../reading/documents.ts";
import { locate, readerOf } from "../reading/locate.ts";
import { cursorOf, firstOf, parseCursor, personsAmong, personsWith, prefixesOf, START } from "./listing.ts";
import { type Resolved, Resolver } from "./resolver.ts";

export type Caller = CallerOn<ContentHost>;

/** A person, as far as the documents that the caller may read tell. */
export type PersonSummary = Readonly<{
  /** The id of one of their mentions. It may change as documents arrive, and the earlier one still finds the person. */
  id: string;
  partition: string;
  /** The fullest of `names`. */
  name: string;
  /** Up to 20 ways in which the name is written, the most frequent first. */
  names: readonly string[];
  /** Up to 20 roles, the most frequent first. */
  roles: readonly string[];
  documentCount: number;
}>;

/** One person in one document, with the evidence that this document gives about them. */
export type PersonMention = Located &
  Readonly<{
    id: string;
    name: string;
    role: string;
    day: string;
    evidence: readonly Readonly<{ kind: FactKind; value: string }>[];
  }>;

/** A merge or a split. `mentions` holds the ids of the mentions that it names. */
export type PersonDecisionView = Pick<DecisionRow, "id" | "kind" | "by" | "at"> &
  Readonly<{ mentions: readonly string[] }>;

/** A person with their first mentions, the merges and splits that concern them, and others who may be the same. */
export type PersonView = PersonSummary &
  Readonly<{
    /** The first 100. `mesh.persons.mentions` pages through them all. */
    mentions: readonly PersonMention[];
    decisions: readonly PersonDecisionView[];
    /** Up to 20 persons whose name fits, and whom nothing tells apart from this one. */
    suggestions: readonly PersonSummary[];
  }>;

/** Filters and paging for a list of persons. Give `name` or `document`, not both. */
export type PersonsRequest = PageRequest &
  Readonly<{ partition?: string | undefined; name?: string | undefined; document?: string | undefined }>;

const SUGGESTIONS_MAX = 20;
const NAMESAKES_COMPARED_MAX = 200;

type Reading = Readonly<{ queries: PersonQueries; resolver: Resolver }>;

export const reading = <Answer>(caller: Caller, read: (reading: Reading) => Promise<Answer>): Promise<Answer> =>
  caller.host.readModels.query(async (sql) => {
    const queries = new PersonQueries(sql, await readerOf(caller, sql));
    return read({ queries, resolver: new Resolver(queries) });
  });

/** Any document of a partition can change who is who there, so a job that asks has searched them all. */
export async function findPerson(caller: Caller, { queries, resolver }: Reading, id: string) {
  const mention = await queries.find(id);
  await recordAskingForDocuments(caller, mention && partitionOf(mention.document));
  if (!mention) throw new HeddleError("NodeNotFound", `No person that you can read has the id ${id}.`);
  await resolver.load([mention]);
  return { mention, person: resolver.personOf(mention) };
}

const membersOf = ({ profiles, mentions }: Resolved) => ({ profiles, mentions });

/** Between equally full names, the most frequent wins. */
function fullestOf(names: readonly string[]): string {
  const fullness = (name: string) => parseName(name)?.given.join("").length ?? 0;
  return names.toSorted((a, b) => fullness(b) - fullness(a))[0] ?? "";
}

async function summariesOf(
  { origin }: Caller,
  queries: PersonQueries,
  persons: readonly Resolved[],
): Promise<readonly PersonSummary[]> {
  const totals = await queries.totals(persons.map(membersOf));
  for (const { reads } of totals) origin.reads?.add(reads ?? []);
  return totals.map(({ id, names, roles, documents }, place) => ({
    id,
    partition: partitionOf(persons[place]?.firsts[0]?.profile ?? ""),
    name: fullestOf(names),
    names,
    roles,
    documentCount: documents,
  }));
}

async function prefixesFor(queries: PersonQueries, partition: string | undefined, written: string | undefined) {
  if (written === undefined) return [partition === undefined ? "" : `${partition}/`];
  const name = parseName(written);
  if (!name) throw new HeddleError("InvalidArgument", "The name must hold a surname.");
  return (partition === undefined ? await queries.partitions() : [partition]).flatMap((one) => prefixesOf(one, name));
}

export async function listPersons(caller: Caller, request: PersonsRequest): Promise<Page<PersonSummary>> {
  const { name, document } = request;
  const partition = request.partition === undefined ? undefined : parseSegment(request.partition, "partition");
  if (name !== undefined && document !== undefined) {
    throw new HeddleError("InvalidArgument", "Give a name or a document, not both.");
  }
  const node = document === undefined ? undefined : (await getDocument(caller, document)).node;
  const scope = partition ?? (node && partitionOf(node));
  await recordAskingForDocuments(caller, scope);
  return reading(caller, async ({ queries, resolver }) => {
    const { items, next } = await pageOf(request, async (window) => {
      const after = parseCursor(window.after);
      const mentions = node && partitionOf(node) === scope ? await queries.inDocument(node) : [];
      await resolver.load(mentions);
      const found = node
        ? personsAmong(resolver, mentions, after)
        : personsWith(queries, resolver, await prefixesFor(queries, partition, name), after, window.limit);
      return (await firstOf(found, window.limit)).map(({ person, at }) => ({ person, path: cursorOf(at) }));
    });
    return {
      items: await summariesOf(
        caller,
        queries,
        items.map(({ person }) => person),
      ),
      next,
    };
  });
}

async function pageOfMentions({ origin }: Caller, queries: PersonQueries, person: Resolved, request: PageRequest) {
  const { items, next } = await pageOf(request, (window) => queries.mentions(membersOf(person), window));
  const mentions = items.map(
    (row): PersonMention => ({
      id: row.path,
      name: row.name,
      role: row.role,
      ...locate(origin, row.document, row),
      day: row.date.day,
      evidence: row.facts.map(({ kind, value }) => ({ kind, value })),
    }),
  );
  return { items: mentions, next };
}

export const listMentions = (caller: Caller, id: string, request: PageRequest): Promise<Page<PersonMention>> =>
  reading(caller, async (read) =>
    pageOfMentions(caller, read.queries, (await findPerson(caller, read, id)).person, request),
  );

async function suggestionsFor({ queries, resolver }: Reading, partition: string, person: Resolved) {
  const prefixes = prefixesOf(partition, person.identity);
  const namesakes = personsWith(queries, resolver, prefixes, START, SUGGESTIONS_MAX);
  return (await firstOf(namesakes, NAMESAKES_COMPARED_MAX))
    .map(({ person: other }) => other)
    .filter((other) => other !== person && combined(person.identity, other.identity))
    .sort((a, b) => (b.identity.given[0]?.length ?? 0) - (a.identity.given[0]?.length ?? 0))
    .slice(0, SUGGESTIONS_MAX);
}

export const viewOfDecision = ({ id, kind, by, at, mentions }: DecisionRow): PersonDecisionView => ({
  id,
  kind,
  by,
  at,
  mentions: mentions.map((mention) => mention.id),
});

export const getPerson = (caller: Caller, id: string): Promise<PersonView> =>
  reading(caller, async (read) => {
    const { mention, person } = await findPerson(caller, read, id);
    const suggested = await suggestionsFor(read, partitionOf(mention.document), person);
    const [summary, ...suggestions] = await summariesOf(caller, read.queries, [person, ...suggested]);
    return {
      ...(summary as PersonSummary),
      mentions: (await pageOfMentions(caller, read.queries, person, {})).items,
      decisions: read.resolver.decisionsAbout(person).map(viewOfDecision),
      suggestions,
    };
  });
