/** The indexes of one item in two lists. */
export type Pair = readonly [from: number, to: number];

const STEPS_PER_ITEM = 20;
const STEPS_MIN = 100_000;

/** The end of a path in Myers's algorithm, with the length of its final run of equal items. */
type Path = Readonly<{ from: number; to: number; run: number; earlier: Path | undefined }>;

function pairsOf(last: Path): readonly Pair[] {
  const pairs: Pair[] = [];
  for (let path: Path | undefined = last; path; path = path.earlier) {
    for (let back = 1; back <= path.run; back++) pairs.push([path.from - back, path.to - back]);
  }
  return pairs.reverse();
}

/** Myers's algorithm, which is exact. It gives up if the lists differ so much that it would exceed linear time. */
function byFewestEdits(before: readonly string[], after: readonly string[]): readonly Pair[] | undefined {
  let stepsLeft = STEPS_MIN + STEPS_PER_ITEM * (before.length + after.length);
  const follow = (from: number, to: number, earlier?: Path): Path => {
    let run = 0;
    while (from + run < before.length && before[from + run] === after[to + run]) run++;
    stepsLeft -= run + 1;
    return { from: from + run, to: to + run, run, earlier };
  };
  const further = (adding: Path | undefined, removing: Path | undefined): Path[] => {
    if (adding && (!removing || removing.from < adding.from)) return [follow(adding.from, adding.to + 1, adding)];
    return removing ? [follow(removing.from + 1, removing.to, removing)] : [];
  };
  // Keeps the furthest path on each diagonal. Each round allows one more edit.
  for (let paths = [follow(0, 0)]; stepsLeft > 0; ) {
    const finished = paths.find(({ from, to }) => from >= before.length && to >= after.length);
    if (finished) return pairsOf(finished);
    paths = [...paths, undefined].flatMap((adding, diagonal, all) => further(adding, all[diagonal - 1]));
  }
  return undefined;
}

/** Returns a function that hands out each key's indexes one at a time, in the given order. */
export function placesByKey(places: Iterable<number>, keys: readonly string[]): (key?: string) => number | undefined {
  const byKey = new Map<string | undefined, number[]>();
  for (const place of [...places].reverse()) {
    if (!byKey.get(keys[place])?.push(place)) byKey.set(keys[place], [place]);
  }
  return (key) => byKey.get(key)?.pop();
}

/** Pairs equal items, and keeps the longest chain of pairs that is in order. This is exact if no item is repeated. */
function byLongestChain(before: readonly string[], after: readonly string[]): readonly Pair[] {
  const take = placesByKey(before.keys(), before);
  const chainEnds: Path[] = [];
  for (const [to, key] of after.entries()) {
    const from = take(key);
    if (from === undefined) continue;
    let [low, high] = [0, chainEnds.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((chainEnds[middle]?.from ?? 0) <= from) low = middle + 1;
      else high = middle;
    }
    chainEnds[low] = { from: from + 1, to: to + 1, run: 1, earlier: chainEnds[low - 1] };
  }
  const longest = chainEnds.at(-1);
  return longest ? pairsOf(longest) : [];
}

/** Finds a long common subsequence of two lists in near-linear time. */
export const commonItems = (before: readonly string[], after: readonly string[]): readonly Pair[] =>
  before.length === 0 || after.length === 0 ? [] : (byFewestEdits(before, after) ?? byLongestChain(before, after));
