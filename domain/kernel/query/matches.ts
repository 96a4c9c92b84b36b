import type { MeshNode } from "../node/node.ts";
import { conform, type NodeType } from "../node/node-type.ts";
import type { Doubt } from "./doubt.ts";
import { contentMatches, orderOf, sortKeysOf } from "./judge.ts";
import { isContent, type Query } from "./query.ts";

/** Up to `limit` matches of a query, after the one that had these keys. */
export type Slice = Readonly<{
  query: Query;
  limit: number;
  after?: readonly string[] | undefined;
  /** Doubtful nodes pass the terms on the fields in doubt. */
  doubts?: readonly Doubt[] | undefined;
  /** Default: both. The doubtful ones alone come without regard to `sort:`, and without its keys. */
  takes?: "certain" | "doubtful" | undefined;
}>;

export type Match = Readonly<{
  /** As a read gives it, or as it is stored if it has a fault. */
  node: MeshNode;
  /** Its place in the query's order. */
  keys: readonly string[];
  isDoubtful: boolean;
  /** Why its content does not fit its type. */
  fault?: string | undefined;
}>;

/** Answers each slice from the database, all from one moment of the data. */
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

/** All that a slice would give without its limit, in growing batches, of which the first is at hand. */
async function* batchesOf(fetch: Fetch, slice: Slice, first: readonly Match[]): AsyncGenerator<readonly Match[]> {
  yield first;
  for (let [batch, limit] = [first, slice.limit]; batch.length === limit; yield batch) {
    limit = Math.min(Math.max(BATCH_MIN, limit * 2), BATCH_MAX);
    [batch = []] = await fetch([{ ...slice, limit, after: batch.at(-1)?.keys }]);
  }
}

/** The order does not depend on content, so doubtful nodes come in their places, and need only be sifted. */
async function sifted(fetch: Fetch, slice: Slice, first: readonly Match[]): Promise<readonly Match[]> {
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

/** Any doubtful node may come first, so all are read, and the foremost are merged with the certain matches. */
async function merged(fetch: Fetch, slice: Slice, firstCertain: readonly Match[], firstDoubtful: readonly Match[]) {
  const { query, after, limit } = slice;
  const [certainSlice, doubtfulSlice] = apart(slice);
  const order = orderOf(query);
  const foremost = (matches: readonly Match[]) => matches.toSorted((a, b) => order(a.keys, b.keys)).slice(0, limit);
  let judged: readonly Match[] = [];
  for await (const batch of batchesOf(fetch, doubtfulSlice, firstDoubtful)) {
    const matching = batch
      .filter(({ node }) => contentMatches(node, query))
      .map((match) => ({ ...match, keys: [...sortKeysOf(match.node, query), ...match.keys] }));
    judged = foremost(judged.concat(matching.filter(({ keys }) => !after || order(keys, after) > 0)));
  }
  // A write between two batches may have made a node certain before its turn came.
  const [certain = []] = firstDoubtful.length < doubtfulSlice.limit ? [firstCertain] : await fetch([certainSlice]);
  const paths = new Set(certain.map(({ node }) => node.path));
  return foremost([...certain, ...judged.filter(({ node }) => !paths.has(node.path))]);
}

const isOrderInDoubt = ({ query, doubts = [] }: Slice): boolean =>
  doubts.length > 0 && query.sorts.some(({ field }) => isContent(field));

/** The matches of each slice, by the content that a read gives. Unless many nodes are doubtful, it fetches once. */
export async function matchesOf(fetch: Fetch, slices: readonly Slice[]): Promise<readonly (readonly Match[])[]> {
  const answers = [...(await fetch(slices.flatMap((slice) => (isOrderInDoubt(slice) ? apart(slice) : [slice]))))];
  const next = () => answers.shift() ?? [];
  return Promise.all(
    slices.map((slice) =>
      isOrderInDoubt(slice) ? merged(fetch, slice, next(), next()) : sifted(fetch, slice, next()),
    ),
  );
}
