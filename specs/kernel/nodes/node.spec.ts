import fc from "fast-check";
import { firstValueFrom, toArray } from "rxjs";
import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, historyOf, install, LOGS } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ title: z.string(), lines: z.array(z.string()).default([]) }));
const Anything = defineNodeType("Anything", z.object({ value: z.unknown() }));

describe.each(LOGS)("a node on %s", (log) => {
  test("is created once, changed by a recipe, and there after a restart", async () => {
    const heddle = await install({ log });
    const first = await heddle.open();
    const note = first.node(Note, "acme/notes/1");
    expect(await note.get()).toBeNull();
    await note.create({ title: "Plan" }, { name: "The plan" });
    await expect(note.create({ title: "Other" })).rejects.toMatchObject({ code: "NodeAlreadyExists" });
    const updated = await note.update((draft) => void draft.lines.push("call back"));
    expect(updated).toMatchObject({
      id: "1",
      namespace: "acme/notes",
      name: "The plan",
      revision: 1,
      createdBy: "owner",
      content: { title: "Plan", lines: ["call back"] },
    });
    await first.close();

    expect(await (await heddle.open()).node(Note, "acme/notes/1").get()).toEqual(updated);
  });

  test("keeps every one of many concurrent appends, in order, through a snapshot and a restart", async () => {
    const heddle = await install({ log });
    const first = await heddle.open();
    const note = first.node(Note, "acme/notes/long");
    await note.create({ title: "Long" });
    const lines = range(1_200).map(String);
    await Promise.all(lines.map((line) => note.update((draft) => void draft.lines.push(line))));
    await first.close();

    const reopened = (await heddle.open()).node(Note, "acme/notes/long");
    const last = await reopened.update((draft) => void draft.lines.push("last"));
    expect(last.content.lines).toEqual([...lines, "last"]);
    expect(heddle.warnings).toEqual([]);
  });

  test("emits its current state and then each change, and completes when the mesh closes", async () => {
    const mesh = await (await install({ log })).open();
    const note = mesh.node(Note, "acme/notes/live");
    const seen: (string | undefined)[] = [];
    note.changes$.subscribe((node) => seen.push(node?.content.title));
    const ended = firstValueFrom(note.changes$.pipe(toArray()));
    await until(() => seen.length === 1);
    await note.create({ title: "a" });
    await Promise.all(["b", "c"].map((title) => note.update((draft) => ({ ...draft, title }))));
    await until(() => seen.length === 4);
    await mesh.close();
    expect(seen).toEqual([undefined, "a", "b", "c"]);
    expect(await ended).toHaveLength(4);
  });
});

test("two hosts that append to one list lose nothing, even when replies are lost", async () => {
  const heddle = await install({ log: "EventStoreDB" });
  const notes = [await heddle.open(), await heddle.openAnother()].map((mesh) => mesh.node(Note, "acme/notes/shared"));
  await notes[0].create({ title: "Shared" });
  heddle.faults?.loseReplies(5);
  await Promise.all(
    range(20).map(async (caller) => {
      for (const turn of range(10))
        await notes[caller % 2].update((draft) => void draft.lines.push(`${caller}.${turn}`));
    }),
  );
  const { lines } = (await notes[1].get()).content;
  expect(lines).toHaveLength(200);
  expect(new Set(lines).size).toBe(200);
});

test("a stale cache never makes a host treat a real change as no change", async () => {
  const heddle = await install({ log: "EventStoreDB" });
  const [here, there] = [await heddle.open(), await heddle.openAnother()].map((mesh) => mesh.node(Note, "acme/n"));
  await here.create({ title: "a" });
  await there.update((draft) => ({ ...draft, title: "b" }));
  await here.update((draft) => ({ ...draft, title: "a" }));
  expect((await there.get()).content.title).toBe("a");
});

test("each event says who wrote it and what came before, and a write that changes nothing adds none", async () => {
  const mesh = await (await install()).open();
  const note = mesh.node(Note, "acme/notes/1");
  await note.create({ title: "a" });
  await note.update(() => {});
  await note.update((draft) => ({ ...draft, title: "a" }));
  await note.update((draft) => ({ ...draft, title: "b" }));
  const envelope = {
    path: note.path,
    actor: "owner",
    at: expect.any(String),
    correlation: expect.any(String),
    schemaVersion: 1,
  };
  expect(await historyOf(mesh, note.path)).toEqual([
    { ...envelope, revision: 0, type: "NodeCreated", data: { nodeType: "Note", content: { title: "a", lines: [] } } },
    {
      ...envelope,
      revision: 1,
      type: "NodePatched",
      previous: expect.any(String),
      data: { nodeType: "Note", patch: [{ op: "replace", path: "/title", value: "b" }] },
    },
  ]);
});

test("a bad write is refused with its cause, and harms no write that shares its append", async () => {
  const mesh = await (await install()).open();
  const node = mesh.node(Anything, "acme/any");
  await node.create({ value: 0 });
  const set = (value: unknown) =>
    node
      .update(() => ({ value }))
      .then(
        () => "ok",
        ({ code, message }) => `${code} ${message}`,
      );
  const outcomes = await Promise.all([new Date(), Number.NaN, "a\0b", "x".repeat(600_000), 1].map(set));
  expect(outcomes).toEqual([
    expect.stringMatching(/ValidationFailed.*content.value is a Date/s),
    expect.stringMatching(/ValidationFailed.*NaN/s),
    expect.stringMatching(/ValidationFailed.*NUL/s),
    expect.stringMatching(/^TooLarge/),
    "ok",
  ]);
  expect(await eventTypesOf(mesh, node.path)).toEqual(["NodeCreated", "NodePatched"]);
});

test("content that no longer fits is reported and left alone, and fields that a program does not know survive it", async () => {
  const mesh = await (await install()).open();
  await mesh.node(Note, "acme/n").create({ title: "a", lines: ["kept"] });
  const stricter = mesh.node(defineNodeType("Note", z.object({ title: z.number() })), "acme/n");
  await expect(stricter.get()).rejects.toMatchObject({ code: "ValidationFailed" });
  await expect(stricter.update(() => ({ title: 1 }))).rejects.toMatchObject({ code: "ValidationFailed" });

  const older = mesh.node(defineNodeType("Note", z.object({ title: z.string() })), "acme/n");
  await older.update((draft) => {
    draft.title = "b";
  });
  expect((await mesh.node("acme/n").get()).content).toEqual({ title: "b", lines: ["kept"] });
});

test("paths are validated, and built-in nodes refuse generic writes", async () => {
  const mesh = await (await install()).open();
  for (const path of ["", "/a", "a/", "a//b", "a/../b", "a/\n", "a/ b"])
    expect(() => mesh.node(path)).toThrow(/not a node path/);
  await mesh.node(Note, "acme/Zoe\u0308 %2F").create({ title: "a" });
  expect((await mesh.node("acme/Zoë %2F").get()).id).toBe("Zoë %2F");
  await expect(mesh.node(Note, "acme/_Job/1").create({ title: "a" })).rejects.toMatchObject({
    code: "InvalidNodeType",
  });
});

test("replaying a node's patches reproduces any sequence of contents", async () => {
  const heddle = await install();
  const storable = fc.jsonValue({ maxDepth: 3 }).filter((value) => !/__proto__|\\u0000/.test(JSON.stringify(value)));
  const sequences = fc.sample(fc.array(storable, { minLength: 2, maxLength: 5 }), { seed: 1, numRuns: 200 });
  const writer = await heddle.open();
  await Promise.all(
    sequences.map(async ([first, ...rest], index) => {
      const node = writer.node(Anything, `acme/${index}`);
      await node.create({ value: first });
      for (const value of rest) await node.update(() => ({ value }));
    }),
  );
  await writer.close();

  const reader = await heddle.open();
  for (const [index, values] of sequences.entries()) {
    expect((await reader.node(`acme/${index}`).get()).content).toEqual(
      JSON.parse(JSON.stringify({ value: values.at(-1) })),
    );
  }
});
