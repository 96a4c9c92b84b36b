import type { MeshNode } from "../node/node.ts";
import { conform, type NodeType } from "../node/node-type.ts";
import type { Doubt } from "./doubt.ts";
import { contentMatches, orderOf, sortKeysOf } from "./judge.ts";
import { isContent, type Query } from "./query.ts";

/** A request for up to `limit` matches of a query, starting after the match with the sort keys `after`. */
export type Slice = Readonly<{
  query: Query;
  limit: number;
  after?: readonly string[] | undefined;
  /** Doubtful nodes are not filtered by the terms on the fields in doubt. */
  doubts?: readonly Doubt[] | undefined;
  /** Which nodes to return. Default: both. With "doubtful", `sort:` is ignored and its keys are left out. */
  takes?: "certain" | "doubtful" | undefined;
}>;

export type Match = Readonly<{
  /** The node as a read returns it, or as it is stored if it has a fault. */
  node: MeshNode;
  /** The sort keys, which give its position in the query's order. */
  keys: readonly string[];
  isDoubtful: boolean;
  /** Why its content does not fit its type. */
  fault?: string | undefined;
}>;

/** Fetches each slice from the database, all from the same snapshot. */
export type Fetch = (slices: readonly Slice[]) => Promise<readonly (readonly Match[])[]>;

export function readAs(type: NodeType | undefined, match: Match): Match {
  const { node, fault } = match;
  if (!type || node.content === undefined || fault !== undefined) return match;
  const read = conform(type, node.content);
  if ("fault" in read) return { ...match, ...read };
  return read.content === node.content ? match : { ...match, node: { ...node, content: read.content } };
}

const BATCH_MIN = 250;
const BATCH_MAX = 4_000;

/** Yields all matches of a slice, ignoring its limit, in growing batches. The first batch is already fetched. */
async function* batchesOf(fetch: Fetch, slice: Slice, first: readonly Match[]): AsyncGenerator<readonly Match[]> {
  yield first;
  for (let [batch, limit] = [first, slice.limit]; batch.length === limit; yield batch) {
    limit = Math.min(Math.max(BATCH_MIN, limit * 2), BATCH_MAX);
    [batch = []] = await fetch([{ ...slice, limit, after: batch.at(-1)?.keys }]);
  }
}

/** For an order that does not depend on content. Doubtful nodes arrive in the right order, and only need filtering. */
async function filtered(fetch: Fetch, slice: Slice, first: readonly Match[]): Promise<readonly Match[]> {
  let found: readonly Match[] = [];
  for await (const batch of batchesOf(fetch, slice, first)) {
    found = found.concat(batch.filter(({ node, isDoubtful }) => !isDoubtful || contentMatches(node, slice.query)));
    if (found.length >= slice.limit) break;
  }
  return found.slice(0, slice.limit);
}

const apart = (slice: Slice): readonly [certain: Slice, doubtful: Slice] => [
  { ...slice, takes: "certain" },
  { ...slice, takes: "doubtful", after: undefined, limit: BATCH_MIN },
];

/**
 * For an order that depends on content. Any doubtful node may sort first, so this reads them all and merges the first
 * ones with the certain matches.
 */
async function merged(fetch: Fetch, slice: Slice, firstCertain: readonly Match[], firstDoubtful: readonly Match[]) {
  const { query, after, limit } = slice;
  const [certainSlice, doubtfulSlice] = apart(slice);
  const order = orderOf(query);
  const firstInOrder = (matches: readonly Match[]) => matches.toSorted((a, b) => order(a.keys, b.keys)).slice(0, limit);
  let judged: readonly Match[] = [];
  for await (const batch of batchesOf(fetch, doubtfulSlice, firstDoubtful)) {
    const matching = batch
      .filter(({ node }) => contentMatches(node, query))
      .map((match) => ({ ...match, keys: [...sortKeysOf(match.node, query), ...match.keys] }));
    judged = firstInOrder(judged.concat(matching.filter(({ keys }) => !after || order(keys, after) > 0)));
  }
  // A write between two batches may have made a doubtful node certain before its batch was read.
  const [certain = []] = firstDoubtful.length < doubtfulSlice.limit ? [firstCertain] : await fetch([certainSlice]);
  const paths = new Set(certain.map(({ node }) => node.path));
  return firstInOrder([...certain, ...judged.filter(({ node }) => !paths.has(node.path))]);
}

const isOrderInDoubt = ({ query, doubts = [] }: Slice): boolean =>
  doubts.length > 0 && query.sorts.some(({ field }) => isContent(field));

/**
 * Finds the matches of each slice by their content after the schema. It fetches once, unless many nodes are doubtful.
 */
export async function matchesOf(fetch: Fetch, slices: readonly Slice[]): Promise<readonly (readonly Match[])[]> {
  const answers = [...(await fetch(slices.flatMap((slice) => (isOrderInDoubt(slice) ? apart(slice) : [slice]))))];
  const next = () => answers.shift() ?? [];
  return Promise.all(
    slices.map((slice) =>
      isOrderInDoubt(slice) ? merged(fetch, slice, next(), next()) : filtered(fetch, slice, next()),
    ),
  );
}
