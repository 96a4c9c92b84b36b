import { jest } from "@jest/globals";

const asked = process.env.HEDDLE_TEST_SEEDS;

// A long run takes as long as it takes.
if (asked) jest.setTimeout(6 * 3_600_000);

/** The seeds of a generative check: a few by default. HEDDLE_TEST_SEEDS asks for more, as `1000`, or for some, as `17-19`. */
export function seeds(quickCount: number): number[] {
  const [, first = "1", last] = /^(?:(\d+)-)?(\d+)$/.exec(asked || String(quickCount)) ?? [];
  const count = Number(last) - Number(first) + 1;
  if (!(count > 0)) throw new Error(`HEDDLE_TEST_SEEDS must be a count or a range such as 17-19, and not ${asked}.`);
  return Array.from({ length: count }, (_, index) => Number(first) + index);
}
