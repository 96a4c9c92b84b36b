import fc from "fast-check";
import jsonPatch from "fast-json-patch";
import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { patchBetween, patched } from "../../../domain/kernel/diff/patch.ts";
import { seeds } from "../../generative/seeds.ts";
import { type Served, served } from "../../http/support.ts";
import { historyOf } from "../../support/installation.ts";
import { range } from "../../support/scratch.ts";

const List = defineNodeType("List", z.object({ items: z.array(z.any()) }));

const LISTS = {
  numbers: range(20_000),
  repeats: range(20_000).map((index) => index % 3),
  objects: range(3_000).map((id) => ({ id, tags: ["a", "b"], note: `Item ${id}` })),
};

const EDITS = {
  shift: (items) => items.slice(1),
  unshift: (items) => ["new", ...items],
  rotate: (items) => [...items.slice(1), items[0]],
  window: (items) => [...items.slice(2), "x", "y"],
  scatter: (items) => items.toSpliced(2_500, 1).toSpliced(1_000, 0, "new").toSpliced(5, 1),
  swap: (items) => items.with(1, items.at(-3)).with(-3, items[1]),
};

let host: Served;
beforeAll(async () => {
  host = await served({ database: "unused" });
});

describe.each(["embedded", "remote"])("through the %s mesh", (variant) => {
  test.each(Object.keys(LISTS))("a small edit to a long list of %s gives a small patch", async (kind) => {
    const node = (variant === "remote" ? await host.connect() : host.mesh).node(List, `default/${variant}/${kind}`);
    let items = LISTS[kind];
    await node.create({ items });
    for (const edit of Object.values(EDITS)) {
      items = edit(items);
      expect((await node.mergePatch({ items })).content).toEqual({ items });
    }
    await node.update((draft) => void draft.items.shift());
    const [, ...events] = await historyOf(host.mesh, node.path);
    expect(events.map(({ data }) => JSON.stringify(data).length < 600)).toEqual(range(7).map(() => true));
  });
});

test("the patch for a completely rewritten list is about the size of the list", () => {
  const [before, after] = [{ items: LISTS.numbers }, { items: LISTS.numbers.toReversed() }];
  expect(patchBetween(before, after)).toEqual([{ op: "replace", path: "/items", value: after.items }]);
});

test.each(seeds(3))("any patch turns the one content into the other, by RFC 6902 too (seed %i)", (seed) => {
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(0, 1, "a", null, "long ".repeat(60)), tie("list"), tie("object")),
    list: fc.array(tie("value"), { maxLength: 8 }),
    object: fc.dictionary(fc.constantFrom("a", "b", "a/b", "~", "", "0"), tie("value"), { noNullPrototype: true }),
  }));
  const property = fc.property(object, object, (before, after) => {
    const copy = structuredClone(before);
    const patch = patchBetween(before, after);
    expect(jsonPatch.applyPatch(structuredClone(before), structuredClone(patch), true).newDocument).toEqual(after);
    expect([patched(before, patch), before]).toEqual([after, copy]);
  });
  fc.assert(property, { seed, numRuns: 200 });
});
