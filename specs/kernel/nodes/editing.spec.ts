import { setImmediate as nextTurn } from "node:timers/promises";
import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { gate, range, until } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ title: z.string(), lines: z.array(z.string()).default([]) }));
const Free = defineNodeType("Free", z.looseObject({}));

let mesh;
let count = 0;
const fresh = async (content, type = Free) => {
  const node = mesh.node(type, `acme/${count++}`);
  await node.create(content);
  return node;
};
const codeOf = (write: Promise<unknown>) =>
  write.then(
    () => "ok",
    ({ code }) => code,
  );

beforeAll(async () => {
  mesh = await (await install()).open({ types: [Note] });
  await mesh.access.createUser("ana");
});

test("a create is refused with a code that names the cause, and leaves nothing", async () => {
  await mesh.node(Note, "acme/taken").create({ title: "a" });
  const create = (change, as = mesh) =>
    codeOf(as.nodes.create({ path: "acme/new", nodeType: "Note", content: { title: "a" }, ...change }));
  expect(await create({ path: "acme/taken" })).toBe("NodeAlreadyExists");
  expect(await create({ path: "acme//x" })).toBe("InvalidPath");
  expect(await create({ nodeType: "Unheard" })).toBe("InvalidNodeType");
  expect(await create({}, mesh.as("ana"))).toBe("AccessDenied");
  for (const change of [
    { content: {} },
    { name: 1 },
    { name: "\0" },
    { order: Number.NaN },
    { state: "Deleted" },
    { colour: 1 },
  ])
    expect(await create(change)).toBe("ValidationFailed");
  const forged = mesh.node(Note, "acme/new").create({ title: "a" }, { createdBy: "ana" });
  expect(await codeOf(forged)).toBe("ValidationFailed");
  expect(await mesh.node("acme/new").state()).toBe("New");
});

test("a user's type cannot take the name of a built-in one", async () => {
  const Fake = defineNodeType("job", z.object({}));
  expect(await codeOf(mesh.node(Fake, "acme/fake").create({}))).toBe("InvalidNodeType");
  expect(await codeOf((await install()).open({ types: [Fake] }))).toBe("InvalidNodeType");
});

test("of many concurrent inserts, one creates the node and all return it", async () => {
  const node = mesh.node(Note, "acme/once");
  const outcomes = await Promise.all(range(5).map((n) => node.createIfAbsent({ title: `${n}` })));
  expect(outcomes.map(({ created }) => created)).toEqual([true, false, false, false, false]);
  expect(outcomes.map((outcome) => outcome.node.content.title)).toEqual(Array(5).fill("0"));
});

test("a write is stored even if nobody subscribes to it or awaits it", async () => {
  const note = await fresh({ title: "a" }, Note);
  note.update((draft) => void draft.lines.push("unawaited"));
  expect(await until(async () => (await note.get()).content.lines[0])).toBe("unawaited");
});

test.each([
  [{ a: "b" }, { a: "c" }, { a: "c" }],
  [{ a: "b", b: "c" }, { a: null }, { b: "c" }],
  [{ a: [{ b: "c" }] }, { a: [1] }, { a: [1] }],
  [{ a: { b: "c", e: 1 } }, { a: { b: "d", c: null } }, { a: { b: "d", e: 1 } }],
  [{ e: null }, { a: 1 }, { e: null, a: 1 }],
  [{ a: [1] }, { a: { bb: { ccc: null } } }, { a: { bb: {} } }],
])("merging into %j the patch %j gives %j", async (before, patch, after) => {
  expect((await (await fresh(before)).mergePatch(patch)).content).toEqual(after);
});

test("a JSON patch applies atomically, and concurrent appends by patch are all stored", async () => {
  const note = await fresh({ title: "a" }, Note);
  const append = (value) => ({ op: "add", path: "/lines/-", value });
  await Promise.all(range(20).map((n) => note.jsonPatch([append(`${n}`)])));
  const tryWith = (operation) => codeOf(note.jsonPatch([append("never"), operation]));
  expect(await tryWith({ op: "test", path: "/title", value: "b" })).toBe("Conflict");
  expect(await tryWith({ op: "remove", path: "/missing" })).toBe("InvalidArgument");
  expect(await tryWith({ op: "add", path: "/__proto__/x", value: 1 })).toBe("InvalidArgument");
  expect(await tryWith({ op: "remove", path: "/title" })).toBe("ValidationFailed");
  expect((await note.get()).content.lines).toEqual(range(20).map(String));
});

test("a write that expects a revision is refused once the node has changed", async () => {
  const note = await fresh({ title: "a" }, Note);
  const expectation = { ifRevision: 0 };
  const outcomes = [
    note.update((draft) => void draft.lines.push("first"), expectation),
    note.update((draft) => void draft.lines.push("second"), expectation),
    note.mergePatch({ title: "b" }, expectation),
    note.jsonPatch([], expectation),
    note.describe({ name: "b" }, expectation),
  ];
  expect(await Promise.all(outcomes.map(codeOf))).toEqual(["ok", "Conflict", "Conflict", "Conflict", "Conflict"]);
});

test("an async recipe is refused, whatever it does afterwards", async () => {
  const note = await fresh({ title: "a" }, Note);
  const ended = gate();
  const recipe = async (draft) => {
    draft.title = "early";
    await nextTurn();
    ended.open();
    draft.title = "late";
  };
  await expect(note.update(recipe)).rejects.toThrow(/must not be async/);
  await ended.opened;
  expect((await note.get()).version).toBe(1);
});

test("details can be changed individually, and the version increases only with a real change", async () => {
  const note = await fresh({ title: "a" }, Note);
  await note.describe({ name: "Plan", order: 0, state: "Transient" });
  const changed = await note.describe({ order: null, category: "Work", state: "Active" });
  expect(changed).toMatchObject({ name: "Plan", category: "Work", state: "Active", version: 3, mainNode: note.path });
  expect(changed).not.toHaveProperty("order");
  expect(await note.describe({ name: "Plan", icon: null })).toEqual(changed);
  expect(await note.mergePatch({ title: "a" })).toEqual(changed);
  expect(await codeOf(note.describe({ content: {} }))).toBe("ValidationFailed");
});

test("a satellite names its nearest owner", async () => {
  const path = "acme/doc/_Comment/1/_Comment/2";
  expect((await mesh.node(Free, path).create({})).mainNode).toBe("acme/doc/_Comment/1");
});

test("no kind of patch overwrites content that no longer fits", async () => {
  const { path } = await fresh({ title: 1 }, defineNodeType("Note", z.object({ title: z.number() })));
  const node = mesh.node(path);
  expect(await codeOf(node.mergePatch({ title: "a" }))).toBe("ValidationFailed");
  expect(await codeOf(node.jsonPatch([{ op: "replace", path: "", value: { title: "a" } }]))).toBe("ValidationFailed");
  expect(await eventTypesOf(mesh, path)).toEqual(["NodeCreated"]);
});

describe("fields that an older program's type does not know", () => {
  const Older = defineNodeType(
    "Free",
    z.object({
      title: z.string().optional(),
      to: z.object({ town: z.string() }),
      rows: z.array(z.object({ n: z.number() })),
    }),
  );
  const stored = {
    title: "a",
    new: 1,
    to: { town: "Bern", zip: 3000 },
    rows: [
      { n: 1, unit: "kg" },
      { n: 2, unit: "m" },
    ],
  };
  const after = async (recipe) => (await mesh.node(Older, (await fresh(stored)).path).update(recipe)).content;

  test("survive a recipe that replaces the content, while known fields that it omits are removed", async () => {
    expect(await after(({ rows }) => ({ to: { town: "Thun" }, rows: [rows[0], { n: 3 }] }))).toEqual({
      new: 1,
      to: { town: "Thun", zip: 3000 },
      rows: [
        { n: 1, unit: "kg" },
        { n: 3, unit: "m" },
      ],
    });
  });

  test("stay with their items when a list is changed in place, reordered or shortened", async () => {
    const reordered = await after(({ rows }) => {
      for (const row of rows.reverse()) row.n *= 10;
    });
    expect(reordered.rows).toEqual([
      { n: 20, unit: "m" },
      { n: 10, unit: "kg" },
    ]);
    expect((await after(({ rows }) => void rows.shift())).rows).toEqual([{ n: 2, unit: "m" }]);
  });

  test("make a recipe fail if it rebuilds their list without them", async () => {
    await expect(after((draft) => ({ ...draft, rows: draft.rows.map(({ n }) => ({ n })) }))).rejects.toThrow(
      /would drop/,
    );
  });
});

describe("an import", () => {
  const note = (path, content = { title: "a" }) => ({ path, nodeType: "Note", content });

  test("reports each node's outcome in order, and overwrites nothing", async () => {
    const outcomes = [];
    const nodes = [
      note("bulk/1"),
      note("bulk/1", { title: "b" }),
      note("bulk/2", {}),
      null,
      note("ana/1"),
      note("bulk/3"),
    ];
    const summary = await mesh.nodes.import(nodes, { onOutcome: (one) => outcomes.push(one.code ?? one.outcome) });
    expect(outcomes).toEqual(["created", "skipped", "ValidationFailed", "ValidationFailed", "AccessDenied", "created"]);
    expect(summary).toEqual({ created: 2, skipped: 1, refused: 3 });
    expect((await mesh.node("bulk/1").get()).content.title).toBe("a");
  });

  test("consumes its input no faster than it stores and reports the nodes", async () => {
    let reported = 0;
    let lead = 0;
    function* nodes() {
      for (const n of range(900)) {
        lead = Math.max(lead, n - reported);
        yield note(`bulk/many/${n}`);
      }
    }
    expect(await mesh.nodes.import(nodes(), { onOutcome: () => reported++ })).toMatchObject({ created: 900 });
    expect(lead).toBeLessThan(300);
  });
});
