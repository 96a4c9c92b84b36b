import { align } from "../diff/align.ts";
import { isObject, type Json, keysOfBoth, memberOf, pointerTo } from "../json.ts";

/** `before` is absent for what was added, and `after` for what was removed. */
export type Change = Readonly<{
  /** A JSON Pointer into the node, such as `/content/balance`. */
  at: string;
  before?: Json | undefined;
  after?: Json | undefined;
}>;

/** A moved item is reported as removed and added, so that each pointer is valid when its change is applied. */
function changesToList(before: readonly unknown[], after: readonly unknown[], at: string): readonly Change[] {
  const { removed, added, moved, changed } = align(before, after);
  const displaced = [...moved, ...changed.filter(([from, to]) => from !== to)];
  const gone = [...removed, ...displaced.map(([from]) => from)].sort((a, b) => b - a);
  const come = [...added, ...displaced.map(([, to]) => to)].sort((a, b) => a - b);
  return [
    ...gone.flatMap((from) => changesBetween(before[from], undefined, pointerTo(at, from))),
    ...come.flatMap((to) => changesBetween(undefined, after[to], pointerTo(at, to))),
    ...changed.flatMap(([from, to]) => (from === to ? changesBetween(before[to], after[to], pointerTo(at, to)) : [])),
  ];
}

/** Returns the changes that turn `before` into `after` when applied in order. */
export function changesBetween(before: unknown, after: unknown, at = ""): readonly Change[] {
  if (before === after) return [];
  if (Array.isArray(before) && Array.isArray(after)) return changesToList(before, after, at);
  if (isObject(before) && isObject(after)) {
    return keysOfBoth(before, after).flatMap((key) =>
      changesBetween(memberOf(before, key), memberOf(after, key), pointerTo(at, key)),
    );
  }
  return [
    {
      at,
      ...(before !== undefined && { before: before as Json }),
      ...(after !== undefined && { after: structuredClone(after) as Json }),
    },
  ];
}
