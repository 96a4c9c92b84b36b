import { jest } from "@jest/globals";

const asked = process.env.HEDDLE_TEST_SEEDS;

// A run with many seeds may take hours.
if (asked) jest.setTimeout(6 * 3_600_000);

/** The seeds for a generative test: a few by default. HEDDLE_TEST_SEEDS sets a count (`1000`) or a range (`17-19`). */
export function seeds(quickCount: number): number[] {
  const [, first = "1", last] = /^(?:(\d+)-)?(\d+)$/.exec(asked || String(quickCount)) ?? [];
  const count = Number(last) - Number(first) + 1;
  if (!(count > 0)) throw new Error(`HEDDLE_TEST_SEEDS must be a count or a range such as 17-19, and not ${asked}.`);
  return Array.from({ length: count }, (_, index) => Number(first) + index);
}
