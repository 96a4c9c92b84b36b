import { HeddleError } from "../errors.ts";
import { isObject, type Json, matches } from "../json.ts";

// A newer program may have stored fields that this program's type does not know. `known` is the content without them.

/** Returns only the unknown fields, as a pattern for `matches`, or undefined if there are none. */
function unknownIn(value: unknown, known: unknown): Json | undefined {
  if (Array.isArray(value) && Array.isArray(known)) {
    const items = value.map((item, index) => unknownIn(item, known[index]));
    if (items.every((item) => item === undefined)) return undefined;
    return items.map((item, index) => item ?? (isObject(value[index]) ? {} : value[index]));
  }
  if (!isObject(value) || !isObject(known)) return undefined;
  const members = Object.entries(value)
    .map(([key, member]) => [key, Object.hasOwn(known, key) ? unknownIn(member, known[key]) : member])
    .filter(([, member]) => member !== undefined);
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

/** Returns the indexes of the objects and arrays in `list` that are not in `other`. */
function placesOfOthers(list: readonly unknown[], other: readonly unknown[]): readonly number[] {
  const moved = [...list.keys()].filter((place) => typeof list[place] === "object" && list[place] !== other[place]);
  const held = new Set(moved.length > 0 ? other : []);
  return moved.filter((place) => !held.has(list[place]));
}

/** List items have no ids, so when a recipe rebuilds several at once, old and new items cannot be matched up. */
function keepingInList(before: readonly unknown[], known: readonly unknown[], after: readonly unknown[]): unknown {
  const gone = placesOfOthers(before, after);
  const come = gone.length > 0 ? placesOfOthers(after, before) : [];
  const [place] = come;
  if (place === undefined) return after;
  if (gone.length === 1 && come.length === 1 && gone[0] === place) {
    return after.with(place, keepingUnknown(before[place], known[place], after[place]));
  }
  for (const from of gone) {
    const unknown = unknownIn(before[from], known[from]);
    if (unknown === undefined || matches(after[from], unknown) || come.some((to) => matches(after[to], unknown)))
      continue;
    throw new HeddleError(
      "ValidationFailed",
      "The recipe rebuilds a list whose items have fields that this type does not know, and would drop them. " +
        "Change the items in place, or remove and add items in separate updates.",
    );
  }
  return after;
}

/** Restores the unknown fields that a recipe dropped. It visits only what the recipe changed. */
export function keepingUnknown(before: unknown, known: unknown, after: unknown): unknown {
  if (before === after) return after;
  if (Array.isArray(before) && Array.isArray(known) && Array.isArray(after)) return keepingInList(before, known, after);
  if (!isObject(before) || !isObject(known) || !isObject(after)) return after;
  let kept = after;
  for (const key of Object.keys(before)) {
    const isDropped = !Object.hasOwn(known, key) && !Object.hasOwn(after, key);
    const member = isDropped ? before[key] : keepingUnknown(before[key], known[key], after[key]);
    if (member === after[key]) continue;
    if (kept === after) kept = { ...after };
    kept[key] = member;
  }
  return kept;
}
