import jsonPatch, { type Operation } from "fast-json-patch";
import { freeze } from "immer";
import { isObject, keysOfBoth, keysOfPointer, memberOf, pointerTo } from "../json.ts";
import { type Alignment, align } from "./align.ts";

/** In characters. A shorter patch is always kept, because it shows a reader of the history what changed. */
const LENGTH_WORTH_SAVING = 400;
const OPERATION_LENGTH_MIN = '{"op":"remove","path":""},'.length;

/** Copies the value, because the caller may change it later. */
const setting = (op: "add" | "replace", path: string, value: unknown): Operation => ({
  op,
  path,
  value: typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value,
});

/** Inserts each added or moved item directly after its predecessor in the new list. */
function placing({ removed, added, moved }: Alignment, after: readonly unknown[], path: string): readonly Operation[] {
  if (moved.length === 0) return added.map((to) => setting("add", pointerTo(path, to), after[to]));
  const targets = new Map(moved);
  const [isRemoved, isPlaced] = [new Set(removed), new Set([...added, ...targets.values()])];
  const staying = [...after.keys()].filter((to) => !isPlaced.has(to)).reverse();
  // The list after the operations so far. Each item is represented by its final index.
  const list: (number | undefined)[] = [];
  for (let from = 0; from < after.length - added.length + removed.length; from++) {
    if (!isRemoved.has(from)) list.push(targets.get(from) ?? staying.pop());
  }
  return [...isPlaced]
    .sort((a, b) => a - b)
    .map((to) => {
      const from = list.indexOf(to);
      if (from >= 0) list.splice(from, 1);
      const place = to === 0 ? 0 : list.indexOf(to - 1, to - 1) + 1;
      list.splice(place, 0, to);
      const at = pointerTo(path, place);
      return from < 0 ? setting("add", at, after[to]) : { op: "move", from: pointerTo(path, from), path: at };
    });
}

function ofLists(before: readonly unknown[], after: readonly unknown[], path: string): readonly Operation[] {
  const alignment = align(before, after);
  const { removed, added, moved, changed } = alignment;
  const count = removed.length + added.length + moved.length + changed.length;
  if (isWasteful(count * (OPERATION_LENGTH_MIN + path.length), after)) return [setting("replace", path, after)];
  return [
    ...removed.toReversed().map((from): Operation => ({ op: "remove", path: pointerTo(path, from) })),
    ...placing(alignment, after, path),
    ...changed.flatMap(([from, to]) => patchBetween(before[from], after[to], pointerTo(path, to))),
  ];
}

function ofObjects(before: Record<string, unknown>, after: Record<string, unknown>, path: string) {
  return keysOfBoth(before, after).flatMap((key): readonly Operation[] => {
    const [old, member] = [memberOf(before, key), memberOf(after, key)];
    if (old === member) return [];
    const at = pointerTo(path, key);
    if (member === undefined) return [{ op: "remove", path: at }];
    return old === undefined ? [setting("add", at, member)] : patchBetween(old, member, at);
  });
}

const isWasteful = (length: number, value: unknown): boolean =>
  length > LENGTH_WORTH_SAVING && length - LENGTH_WORTH_SAVING > JSON.stringify(value).length;

/** An RFC 6902 patch that is as small as the change, and never much larger than `after`. */
export function patchBetween(before: unknown, after: unknown, path = ""): readonly Operation[] {
  if (before === after) return [];
  let patch: readonly Operation[] | undefined;
  if (Array.isArray(before) && Array.isArray(after)) patch = ofLists(before, after, path);
  else if (isObject(before) && isObject(after)) patch = ofObjects(before, after, path);
  const isWorthKeeping = patch && (patch.length <= 1 || !isWasteful(JSON.stringify(patch).length, after));
  return patch && isWorthKeeping ? patch : [setting("replace", path, after)];
}

type Container = Record<string, unknown>;

/**
 * Applies a patch that is known to be valid. The result is frozen, and shares unchanged parts with the original. An
 * immer draft would be slow here: adding or removing an item triggers a proxy trap for every later item.
 */
export function patched(content: unknown, patch: readonly Operation[]): unknown {
  const copies = new Set<unknown>();
  function writable(value: unknown, [key, ...rest]: readonly string[]): unknown {
    if (key === undefined) return value;
    const copy = copies.has(value) ? value : Array.isArray(value) ? [...value] : { ...(value as Container) };
    copies.add(copy);
    if (rest.length > 0) (copy as Container)[key] = writable((copy as Container)[key], rest);
    return copy;
  }
  let result = content;
  for (const operation of patch) {
    // Heddle's own patches move an item only within its list.
    result = jsonPatch.applyOperation(writable(result, keysOfPointer(operation.path)), operation).newDocument;
  }
  return freeze(result, true);
}
