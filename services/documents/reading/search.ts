import type { DocumentDate } from "../../../domain/documents/document/dates.ts";
import type { Located } from "../../../domain/documents/document/location.ts";
import { partPathOf } from "../../../domain/documents/document/parts.ts";
import { foldedText } from "../../../domain/documents/document/words.ts";
import { type Boost, cluesIn } from "../../../domain/documents/search/clues.ts";
import type { DocumentFilters } from "../../../domain/documents/search/filters.ts";
import { byPlace } from "../../../domain/documents/search/sketch.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { ancestorsOf, namespaceOf, parsePath, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { LOGS_SCHEMA } from "../../../projections/documents/logs.ts";
import { schemaOf } from "../../../projections/documents/parts.ts";
import { type Match, searchScope } from "../../../projections/documents/search.ts";
import { contentPartitions, type Scope } from "../../../projections/documents/search-scope.ts";
import { checkLimit } from "../../../projections/kernel/page.ts";
import { recordAskingForJobs } from "../../kernel/access/asking.ts";
import { recordAskingForDocuments } from "../access/asking.ts";
import type { Caller, SearchHost } from "../host.ts";
import { refuseUnsuitedConditions } from "./field-filters.ts";
import { locate } from "./locate.ts";
import { type Snippet, snippetOf } from "./snippet.ts";
import { wordEvidenceFor } from "./word-evidence.ts";

type Limited = Readonly<{ limit?: number | undefined }>;

/** Filters for a search. `limit` defaults to 10, and `partition` to every partition that the caller can read. */
export type SearchOptions = DocumentFilters & Limited & Readonly<{ partition?: string | undefined }>;

export type PartSearchOptions = DocumentFilters &
  Limited &
  Readonly<{
    /** Search at this node and at its ancestors, which covers its whole partition. */
    node?: string | undefined;
    /** Search at this path, to the extent that `scope` sets. It takes precedence over `node`. */
    namespace?: string | undefined;
    /** How much to search around `namespace`. Default: `subtree`. */
    scope?: "subtree" | "exact" | "ancestors" | undefined;
  }>;

/** `namespace` is a partition or a job. Default: every log that the caller can read. */
export type LogSearchOptions = Limited & Readonly<{ namespace?: string | undefined }>;

type Found = Snippet & Readonly<{ score: number; page?: number | undefined }>;

/** `part` is the node of the part that matched, and `index` its number. */
type InPart = Readonly<{ part: string; index: number }>;

/** A matching document, with a snippet from its best part. A higher `score` is a better match. */
export type SearchHit = Located & Found & InPart & Readonly<{ date: DocumentDate }>;

/** A matching part of a document. `rank` counts from 1. */
export type PartHit = SearchHit & Readonly<{ collection: string; rank: number }>;

export type PartHits = Readonly<{ hits: readonly PartHit[]; hint?: string }>;

/** A matching part of a job's log. `job` and `log` are the paths of their nodes. */
export type LogHit = Found & InPart & Readonly<{ job: string; log: string }>;

type Search = Pick<Scope, "finds" | "root" | "filters"> & Readonly<{ limit: number }>;

const QUERY_LENGTH_MAX = 2_000;

/** A smaller boost only breaks ties, so the snippet shows the passage nearest in meaning instead of the clue. */
const DECISIVE_BONUS = 0.1;

const meaningInLogs = async ({ embedsLogs, models: { local } }: SearchHost, query: string) =>
  embedsLogs ? [{ vector: await local.embedQuery(query), model: local.embeddingModel }] : [];

async function search({ host, origin }: Caller<SearchHost>, query: string, { finds, root, filters, limit }: Search) {
  checkLimit(limit);
  if (query.trim() === "" || query.length > QUERY_LENGTH_MAX) {
    throw new HeddleError("InvalidArgument", `A query must have from 1 to ${QUERY_LENGTH_MAX} characters.`);
  }
  const { models, readModels, access, documentAccess, sketches } = host;
  const [words, clues] = [foldedText(query), cluesIn(query)];
  const meaningsIn = finds === "logs" ? () => meaningInLogs(host, query) : models.meaningsOf(query);
  const { matches, boosts, forms } = await readModels.query(async (sql) => {
    const [viewer, accessFilter] = [await access.viewer(origin, sql), await documentAccess.accessFilter(origin, sql)];
    const partitions = finds === "logs" ? [] : await contentPartitions(sql, accessFilter);
    const searched = partitions.filter(({ partition }) => partition === partitionOf(root ?? partition));
    const places = searched.map((one) => ({ ...one, schema: schemaOf(one.partition) }));
    const scopes = (finds === "logs" ? [{ schema: LOGS_SCHEMA, isOpen: false }] : places).map((place) => {
      // A partition's schema holds nothing from outside it.
      const isWhole = finds !== "logs" && root === partitionOf(root ?? "");
      return {
        ...place,
        finds,
        root: isWhole ? undefined : root,
        viewer,
        accessFilter,
        isRecorded: origin.reads !== undefined,
        filters,
      };
    });
    // The model works on the query, and the host scans the sketches, while the database looks for the words.
    const meanings = meaningsIn(searched.map(({ partition }) => partition));
    const found = scopes.map(async (scope, at) => {
      const [nearest, { [at]: meaning }] = await Promise.all([sketches.in(sql, scope), meanings]);
      const isOwn = ({ document }: Boost) => finds === "logs" || schemaOf(partitionOf(document)) === scope.schema;
      const evidence = () => weighing.then((all) => ({ ...all, boosts: all.boosts.filter(isOwn) }));
      return searchScope(sql, scope, { meaning, nearest, words, evidence, limit });
    });
    const weighing = wordEvidenceFor(sql, scopes, query);
    const [evidence, matches] = await Promise.all([weighing, Promise.all(found), meanings]);
    return { matches: matches.flat(), ...evidence };
  });
  await (finds === "logs" ? recordAskingForJobs : recordAskingForDocuments)({ host, origin }, root);
  return matches
    .sort((a, b) => b.score - a.score || byPlace(a, b))
    .slice(0, limit)
    .map((match) => {
      const boost = boosts.find(({ document, part }) => document === match.document && part === match.part);
      const decisive = boost && boost.bonus >= DECISIVE_BONUS ? boost.clue : undefined;
      const { offset, ...snippet } = snippetOf(match, { words, clues, forms, decisive });
      const place = { part: partPathOf(match.document, match.part), index: match.part, page: pageOf(match, offset) };
      return { match, found: { ...place, ...snippet, score: Math.round(match.score * 1e4) / 1e4 } };
    });
}

const pageOf = ({ page, pageStarts }: Match, offset: number): number | undefined =>
  page === null ? undefined : page + (pageStarts ?? []).filter((start) => start <= offset).length;

const hitOf = (
  { origin }: Caller<SearchHost>,
  { match, found }: Readonly<{ match: Match; found: Found & InPart }>,
): SearchHit => ({
  ...locate(origin, match.document, match),
  date: match.date,
  ...found,
});

export async function searchDocuments(caller: Caller<SearchHost>, query: string, options: SearchOptions) {
  const { limit = 10, partition, ...filters } = options;
  const root = partition === undefined ? undefined : parseSegment(partition, "partition");
  const found = await search(caller, query, { finds: "documents", root, filters, limit });
  if (found.length === 0) await refuseUnsuitedConditions(caller, root, filters);
  return found.map((one) => hitOf(caller, one));
}

/** A document counts as being at its own node, at its collection, and at the partition that owns the collection. */
function rootOf(path: string, scope: PartSearchOptions["scope"]): string | undefined {
  if (scope === "ancestors") return partitionOf(path);
  return scope === "exact" && ancestorsOf(path).length === 1 ? undefined : path;
}

export async function searchParts(
  caller: Caller<SearchHost>,
  query: string,
  options: PartSearchOptions,
): Promise<PartHits> {
  const { limit = 20, node, namespace, scope = "subtree", ...filters } = options;
  const anchor = namespace ?? node;
  if (anchor === undefined) return { hits: [], hint: "Say where to look: give a node, or a namespace." };
  const root = rootOf(parsePath(anchor), namespace === undefined ? "ancestors" : scope);
  const found = root === undefined ? [] : await search(caller, query, { finds: "parts", root, filters, limit });
  return {
    hits: found.map((one, at) => ({
      ...hitOf(caller, one),
      collection: namespaceOf(one.match.document),
      rank: at + 1,
    })),
  };
}

export async function searchLogs(
  caller: Caller<SearchHost>,
  query: string,
  options: LogSearchOptions,
): Promise<readonly LogHit[]> {
  const { limit = 20, namespace } = options;
  const root = namespace === undefined ? undefined : parsePath(namespace);
  const hits = await search(caller, query, { finds: "logs", root, filters: {}, limit });
  const admitted = await Promise.all(
    hits.map(({ match }) => caller.host.access.records.admits(caller.origin, match.document)),
  );
  return hits
    .filter((_, at) => admitted[at])
    .map(({ match: { document: log }, found }) => ({ job: namespaceOf(log), log, ...found }));
}
