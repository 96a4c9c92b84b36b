import { isWithin } from "../path.ts";

export const NODE_FIELDS = [
  "path",
  "id",
  "namespace",
  "mainNode",
  "nodeType",
  "name",
  "description",
  "category",
  "icon",
  "order",
  "state",
  "version",
  "revision",
  "createdBy",
  "createdAt",
  "modifiedBy",
  "modifiedAt",
] as const;

export type NodeField = (typeof NODE_FIELDS)[number];

/** A field that every node has, or a list of keys into its content. An empty list stands for the whole content. */
export type Field = NodeField | readonly string[];

export type Test =
  | Readonly<{ is: "empty" }>
  | Readonly<{ is: "=" | "<" | "<=" | ">" | ">=" | "prefix" | "suffix" | "infix"; value: string }>;

/** Holds if the field passes any of the tests. */
export type Filter = Readonly<{ field: Field; anyOf: readonly Test[]; negated: boolean }>;

export type Phrase = Readonly<{ text: string; negated: boolean }>;

/** The nodes around some anchors. The empty anchor is the root, above all partitions. */
export type Place = Readonly<{
  anchors: readonly string[];
  self: boolean;
  ancestors: boolean;
  below: "nothing" | "children" | "nextLevel" | "descendants";
}>;

export type Sort = Readonly<{ field: Field; through?: "length" | "lower" | "upper" | undefined; descending: boolean }>;

/** A node matches if all of the parts hold. */
export type Query = Readonly<{
  places: readonly Place[];
  filters: readonly Filter[];
  phrases: readonly Phrase[];
  sorts: readonly Sort[];
  limit?: number | undefined;
  select?: readonly Field[] | undefined;
  is?: "main" | undefined;
  context?: "search" | "create" | undefined;
  source?: "activity" | "accessed" | undefined;
  /** The type of a typed query. It is compared case-sensitively. */
  nodeType?: string | undefined;
}>;

export const isContent = (field: Field): field is readonly string[] => typeof field !== "string";

/** Whether a query value is compared numerically with a field that holds a number. */
export const isNumeric = (value: string): boolean => /^[-+]?\d{1,40}(\.\d{1,40})?(e[-+]?\d{1,3})?$/i.test(value);

export const isAnything = (test: Test): boolean => test.is === "infix" && test.value === "";

/** Text terms search these fields and the content. */
export const SEARCHED_FIELDS = ["id", "name", "description", "category"] as const;

/** Text is sorted by this many leading characters, which keeps a page's `next` short. */
export const SORTED_LENGTH_MAX = 500;

const isNear = (path: string, anchor: string): boolean =>
  anchor === "" || isWithin(path, anchor) || isWithin(anchor, path);

/** This compares only ASCII, for which the database's case folding is certain to be the same. */
const differs = (a: string, b: string): boolean => /^[ -~]*$/.test(a + b) && a.toLowerCase() !== b.toLowerCase();

export const excludesType = ({ field, anyOf, negated }: Filter, nodeType: string): boolean =>
  field === "nodeType" && !negated && anyOf.every((test) => test.is === "=" && differs(test.value, nodeType));

/** The only types that a query can find, if it names them. */
export function typesNamedBy({ nodeType, filters }: Query): readonly string[] | undefined {
  if (nodeType !== undefined) return [nodeType];
  const naming = filters.find(
    ({ field, anyOf, negated }) => field === "nodeType" && !negated && anyOf.every(({ is }) => is === "="),
  );
  return naming?.anyOf.flatMap((test) => (test.is === "=" ? [test.value] : []));
}

export const mayFindType = (query: Query, nodeType: string): boolean =>
  nodeType === (query.nodeType ?? nodeType) && !query.filters.some((filter) => excludesType(filter, nodeType));

/** False only if a change to this node cannot alter the query's result. Its type is unknown if it was deleted. */
export function mayAlter(query: Query, path: string, nodeType: string | undefined): boolean {
  if (query.source === "accessed" && path.includes("/_UserActivity/")) return true;
  if (query.source === "activity" && path.includes("/_Activity/")) return true;
  if (!query.places.every(({ anchors }) => anchors.some((anchor) => isNear(path, anchor)))) return false;
  // A node of any type hides what is below it from the next level.
  if (nodeType === undefined || query.places.some(({ below }) => below === "nextLevel")) return true;
  return mayFindType(query, nodeType);
}
