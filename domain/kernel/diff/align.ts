import { isObject, isSame } from "../json.ts";
import { commonItems, type Pair, placesByKey } from "./common-items.ts";

/** How a list's items changed. Items that are not listed are unchanged and keep their order. */
export type Alignment = Readonly<{
  /** Indexes in the old list, ascending. */
  removed: readonly number[];
  /** Indexes in the new list, ascending. */
  added: readonly number[];
  /** Unchanged items that moved relative to the others. */
  moved: readonly Pair[];
  /** Changed items, which keep their order. */
  changed: readonly Pair[];
}>;

/** How many removed items are compared with a changed item to find its original. */
const CANDIDATES_MAX = 16;

/** Returns a key that is equal for equal values. */
function keyOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(keyOf)}]`;
  return isObject(value) ? `{${partsOf(value).sort()}}` : JSON.stringify(value);
}

function partsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(keyOf);
  const members = isObject(value) ? Object.entries(value).filter(([, member]) => member !== undefined) : [];
  return members.map(([key, member]) => `${JSON.stringify(key)}:${keyOf(member)}`);
}

type Side = Readonly<{ items: readonly unknown[]; places: readonly number[] }>;

/** Pairs each index of the shorter side, in order, with the index of the most similar item on the longer side. */
function pairAlike(shorter: Side, longer: Side): readonly Pair[] {
  let next = 0;
  const known: string[][] = [];
  const partsAt = (index: number) => (known[index] ??= partsOf(longer.items[longer.places[index] ?? 0]));
  return shorter.places.map((place, done) => {
    const spare = Math.min(longer.places.length - next - (shorter.places.length - done), CANDIDATES_MAX);
    if (spare > 0) {
      const parts = new Set(partsOf(shorter.items[place]));
      const likeness = Array.from({ length: spare + 1 }, (_, skipped) =>
        partsAt(next + skipped).reduce((sum, part) => sum + (parts.has(part) ? part.length : 0), 0),
      );
      next += likeness.indexOf(Math.max(...likeness));
    }
    return [place, longer.places[next++] ?? 0];
  });
}

const pairChanged = (gone: Side, come: Side): readonly Pair[] =>
  gone.places.length <= come.places.length
    ? pairAlike(gone, come)
    : pairAlike(come, gone).map(([to, from]) => [from, to]);

const between = (start: number, end: number): readonly number[] =>
  Array.from({ length: end - start }, (_, index) => start + index);

type Gap = Readonly<{ gone: readonly number[]; come: readonly number[] }>;

function gapsBetween(common: readonly Pair[], ends: Pair): readonly Gap[] {
  return [...common, ends].flatMap(([from, to], index) => {
    const [lastFrom, lastTo] = common[index - 1] ?? [-1, -1];
    const isGap = from > lastFrom + 1 || to > lastTo + 1;
    return isGap ? [{ gone: between(lastFrom + 1, from), come: between(lastTo + 1, to) }] : [];
  });
}

function alignUnlike(before: readonly unknown[], after: readonly unknown[]): Alignment {
  const [oldKeys, newKeys] = [before.map(keyOf), after.map(keyOf)];
  const gaps = gapsBetween(commonItems(oldKeys, newKeys), [before.length, after.length]);
  const removed = new Set(gaps.flatMap(({ gone }) => gone));
  const added = new Set(gaps.flatMap(({ come }) => come));
  const claim = ([from, to]: Pair) => removed.delete(from) && added.delete(to);
  const take = placesByKey(removed, oldKeys);
  const moved = [...added].flatMap((to): Pair[] => {
    const from = take(newKeys[to]);
    return from === undefined ? [] : [[from, to]];
  });
  moved.forEach(claim);
  const changed = gaps.flatMap(({ gone, come }) =>
    pairChanged(
      { items: before, places: gone.filter((place) => removed.has(place)) },
      { items: after, places: come.filter((place) => added.has(place)) },
    ),
  );
  changed.forEach(claim);
  return { removed: [...removed], added: [...added], moved, changed };
}

export function align(before: readonly unknown[], after: readonly unknown[]): Alignment {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && isSame(before[head], after[head])) head++;
  while (head + tail < shorter && isSame(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const [oldEnd, newEnd] = [before.length - tail, after.length - tail];
  // The commonest edits need no search.
  if (head === oldEnd || head === newEnd) {
    return { removed: between(head, oldEnd), added: between(head, newEnd), moved: [], changed: [] };
  }
  if (head + 1 === oldEnd && head + 1 === newEnd) return { removed: [], added: [], moved: [], changed: [[head, head]] };
  const { removed, added, moved, changed } = alignUnlike(before.slice(head, oldEnd), after.slice(head, newEnd));
  const shifted = ([from, to]: Pair): Pair => [head + from, head + to];
  return {
    removed: removed.map((place) => head + place),
    added: added.map((place) => head + place),
    moved: moved.map(shifted),
    changed: changed.map(shifted),
  };
}
