import fc from "fast-check";
import { document } from "../../../domain/documents/document/document.ts";
import { jobLog } from "../../../domain/kernel/job/job-log.ts";
import { cutParts, PART_SIZES, partCount } from "../../../domain/kernel/text-parts.ts";
import { specOf } from "../../support/given.ts";

const partsOf = (text: string, sizes = PART_SIZES) =>
  cutParts({ text, offset: 0 }, sizes, 0, partCount(text.length, sizes));

test("parts overlap, cover the text, and split no character", () => {
  const spans = (length: number) => partsOf("x".repeat(length)).map(({ start, text }) => [start, text.length]);
  expect([spans(0), spans(1000), spans(1001)]).toEqual([
    [],
    [[0, 1000]],
    [
      [0, 1000],
      [850, 151],
    ],
  ]);
  const texts = fc.string({ unit: fc.constantFrom("a", "😀"), minLength: 1, maxLength: 60, size: "max" });
  const covers = fc.property(texts, (whole) => {
    const parts = partsOf(whole, { length: 10, overlap: 3 });
    expect(parts.reduce((joined, { start, text }) => joined.slice(0, start) + text, "")).toBe(whole);
    expect(parts.every(({ text }) => text.isWellFormed())).toBe(true);
  });
  fc.assert(covers, { seed: 1 });
});

describe("a log", () => {
  const given = specOf(jobLog, "acme/_Job/1/_Log");
  const append = (text: string, offset?: number, epoch = 1) => ({ type: "Append", epoch, text, offset }) as const;
  const held = { type: "TextLogged", epoch: 1, text: "abc" } as const;

  test("has the parts of its whole text, however it was appended, resent, sealed and reopened", () => {
    const length = fc.oneof(fc.nat(3_000), fc.constantFrom(999, 1000, 1001, 1849, 1850, 1851));
    const step = fc.record({ length: fc.nat(1_200), resent: fc.nat(50), isRetried: fc.boolean() });
    const same = fc.property(length, fc.constantFrom("abc", "😀", "a😀"), fc.array(step), (units, unit, steps) => {
      const whole = unit.repeat(units).slice(0, units).toWellFormed();
      const events = [];
      let [at, epoch] = [0, 1];
      for (const { length, resent, isRetried } of [...steps, { length: units, resent: 0, isRetried: true }]) {
        const from = Math.max(0, at - resent);
        at = Math.min(units, at + length);
        events.push(...given(...events).when(append(whole.slice(from, at), from, epoch)));
        if (isRetried) events.push(...given(...events).when({ type: "Seal", epoch: epoch++ }));
      }
      const parts = [];
      for (const part of events.flatMap(({ completes = [] }) => completes)) parts[part.index] = part;
      expect(parts).toEqual(partsOf(whole));
    });
    fc.assert(same, { seed: 1, numRuns: 500 });
  });

  test("skips text that it holds, and refuses a gap", () => {
    expect(given(held).when(append("bcd", 1))).toEqual([{ ...held, text: "d" }]);
    expect(given(held).when(append("ab", 0))).toEqual([]);
    expect(given(held).when(append("e", 4))).toBe("Conflict");
  });

  test("once sealed, takes text only from a later run of its job", () => {
    const sealed = { type: "LogSealed", epoch: 1 } as const;
    expect(given(held, sealed).when(append("d"))).toBe("StaleLease");
    expect(given(held, sealed).when(append("d", 3, 2))).toEqual([{ ...held, epoch: 2, text: "d" }]);
    expect(given(held, { ...held, epoch: 2 }).when({ type: "Seal", epoch: 1 })).toEqual([]);
  });
});

test("a document has one model's vectors only when all its batches have, and a batch is recorded once", () => {
  const content = { from: 0, count: 1, bytes: 1, hash: "h" };
  const batch = (batch: number, model: string) => ({ type: "DocumentBatchIndexed", batch, model, content, epoch: 1 });
  const chunked = [
    { type: "DocumentClaimed", job: "job", run: 1 },
    { type: "DocumentChunked", ...PART_SIZES, count: 3, perBatch: 2, epoch: 1 },
  ];
  const after = (...events) => [...chunked, ...events].reduce(document.evolve, null);
  expect(after(batch(0, "a"))).toMatchObject({ status: "chunked" });
  expect(after(batch(0, "a"), batch(1, "a"))).toMatchObject({ status: "indexed", vectors: { model: "a" } });
  expect(after(batch(0, "a"), batch(1, "a"), batch(0, "b")).vectors).toEqual({ model: undefined });
  const again = { type: "Record", lease: { job: "job", epoch: 2 }, progress: batch(0, "a") };
  expect(specOf(document, "d")(...chunked, batch(0, "a")).when(again)).toEqual([]);
});
