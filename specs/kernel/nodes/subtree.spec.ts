import { jest } from "@jest/globals";
import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { Streams } from "../../../services/kernel/streams/streams.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { range } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ lines: z.array(z.string()) }));
const idle = defineJob("idle").run(async () => {});
const TREE = ["", "/_Comment/1", "/a", "/gap/secret"];

let mesh;
let count = 0;

/** A small tree that ana may read, except for its secret. Everyone may read what lies around it. */
async function plant() {
  const [source, target] = [`acme/${count}/source`, `acme/${count++}/target`];
  for (const rest of TREE) await mesh.node(Note, source + rest).create({ lines: [rest] }, { name: `at ${rest}` });
  await mesh.access.grant(source, "ana", "Editor");
  await mesh.access.deny(`${source}/gap/secret`, "ana", "Editor");
  await mesh.access.deny(`${source}/gap/secret`, "Public", "Viewer");
  return { source, target };
}

const linesWithin = async (root: string, as = mesh) =>
  Object.fromEntries(
    (await as.query(Note, `path:${root} scope:subtree`)).items.map((node) => [
      node.path.slice(root.length),
      node.content.lines,
    ]),
  );
const PLANTED = Object.fromEntries(TREE.map((rest) => [rest, [rest]]));
const codeOf = (write: Promise<unknown>) =>
  write.then(
    () => "ok",
    ({ code }) => code,
  );
const mayEdit = async (path: string) => (await mesh.access.permissions(path, "ana")).includes("Update");

const execute = Streams.prototype.execute;

/** Runs before each write, with its number. What it writes itself is not counted. */
function beforeWrites(interfere: (number: number, path: string, command) => unknown) {
  let number = 0;
  let isInterfering = false;
  return jest.spyOn(Streams.prototype, "execute").mockImplementation(async function (...given) {
    if (!isInterfering) {
      const interference = interfere(number++, given[1], given[2]);
      if (interference) {
        isInterfering = true;
        await interference();
        isInterfering = false;
      }
    }
    return execute.apply(this, given);
  });
}

function once(path: string, type: string, interference: () => unknown) {
  let hasHappened = false;
  beforeWrites((_, written, command) => {
    if (hasHappened || written !== path || command.type !== type) return undefined;
    hasHappened = true;
    return interference;
  });
}

/** Runs the operation with every write from the given one onwards failing, and returns whether it finished. */
async function cutShort(writes: number, operation: () => Promise<unknown>) {
  const spy = beforeWrites((number) => {
    if (number >= writes) throw Object.assign(new Error("The host died."), { code: "died" });
  });
  const outcome = await codeOf(operation());
  spy.mockRestore();
  expect(["ok", "died"]).toContain(outcome);
  return outcome === "ok";
}

beforeAll(async () => {
  mesh = await (await install()).open({ types: [Note], jobs: [idle] });
  await mesh.access.createUser("ana");
  await mesh.access.grant("acme", "Public", "Viewer");
});
afterEach(() => jest.restoreAllMocks());

describe("deleting", () => {
  test("also removes satellites, descendants and grants, so that a new node at that path starts clean", async () => {
    const { source } = await plant();
    await mesh.node(Note, `${source}-neighbour`).create({ lines: [] });
    expect(await mesh.node(source).delete()).toEqual({ nodes: 4, restrictedScopes: [`${source}/gap/secret`] });
    expect(await mesh.node(source).state()).toBe("Deleted");
    expect(await codeOf(mesh.node(source).delete())).toBe("NodeNotFound");
    expect(await codeOf(mesh.node(Note, `${source}/_Comment/late`).create({ lines: [] }))).toBe("NodeNotFound");

    await mesh.node(Note, source).create({ lines: ["new"] });
    expect(await linesWithin(source)).toEqual({ "": ["new"] });
    expect(await mayEdit(source)).toBe(false);
    expect(await mesh.node(`${source}-neighbour`).state()).toBe("Active");
    expect(await eventTypesOf(mesh, source)).toEqual(["NodeCreated", "NodeDeleted", "NodeCreated"]);
    expect(await codeOf(mesh.as("ana").audit.history(`${source}/gap/secret`))).toBe("AccessDenied");
  });

  test("also removes a node that is created below it meanwhile", async () => {
    const { source } = await plant();
    once(`${source}/a`, "Delete", () => mesh.node(Note, `${source}/late`).create({ lines: [] }));
    expect(await mesh.node(source).delete()).toMatchObject({ nodes: 5 });
    expect(await linesWithin(source)).toEqual({});
  });

  test("can be interrupted at any point and finished later, and removes the root last", async () => {
    for (let writes = 0; ; writes++) {
      const { source } = await plant();
      if (await cutShort(writes, () => mesh.node(source).delete())) return expect(writes).toBe(5);
      expect(await mesh.node(source).state()).toBe("Active");
      await mesh.node(source).delete();
      expect([await linesWithin(source), await mayEdit(source)]).toEqual([{}, false]);
    }
  });

  test("changes nothing if one node may not be deleted, or if the revision does not match", async () => {
    const { source } = await plant();
    await mesh.access.grant(source, "ana", "Admin");
    await mesh.access.deny(`${source}/gap/secret`, "ana", "Admin");
    const refusal = await mesh
      .as("ana")
      .node(source)
      .delete()
      .catch((error) => error);
    expect(refusal).toMatchObject({ code: "AccessDenied", message: expect.not.stringContaining("secret") });
    expect(await codeOf(mesh.node(source).delete({ ifRevision: 3 }))).toBe("Conflict");
    expect(await linesWithin(source)).toEqual(PLANTED);
  });

  test("refuses built-in nodes, as moving does, while copying skips them", async () => {
    const job = await mesh.jobs.enqueue(idle);
    const jobs = job.path.slice(0, job.path.lastIndexOf("/"));
    await expect(mesh.node(jobs).delete()).rejects.toThrow(/a built-in Job/);
    await expect(mesh.node(jobs).moveTo("acme/jobs")).rejects.toThrow(/a built-in Job/);
    await expect(mesh.node("acme").delete()).rejects.toThrow(/a built-in Partition/);
    expect(await mesh.node(jobs).copyTo("acme/jobs")).toEqual({ copied: 0, skipped: 0, builtIn: 1 });
  });
});

describe("moving", () => {
  test("moves the subtree and its rules, and records where the history is", async () => {
    const { source, target } = await plant();
    expect(await mesh.node(source).moveTo(target)).toMatchObject({ nodes: 4 });
    expect([await linesWithin(source), await linesWithin(target)]).toEqual([{}, PLANTED]);
    expect(await mesh.node(`${target}/_Comment/1`).get()).toMatchObject({
      name: "at /_Comment/1",
      mainNode: target,
      movedFrom: `${source}/_Comment/1@0`,
    });
    expect(await linesWithin(target, mesh.as("ana"))).not.toHaveProperty(["/gap/secret"]);
    expect([await mayEdit(source), await mayEdit(target)]).toEqual([false, true]);
    await mesh.node(target).moveTo(source);
    expect([await linesWithin(source), await linesWithin(target)]).toEqual([PLANTED, {}]);
  });

  test("can be interrupted at any point without losing or exposing anything, and finished after further writes", async () => {
    for (let writes = 0; ; writes++) {
      const { source, target } = await plant();
      if (await cutShort(writes, () => mesh.node(source).moveTo(target))) return expect(writes).toBe(12);
      expect({ ...(await linesWithin(source)), ...(await linesWithin(target)) }).toEqual(PLANTED);
      for (const root of [source, target])
        expect(await linesWithin(root, mesh.as("ana"))).not.toHaveProperty(["/gap/secret"]);
      await mesh.node(Note, source).update(({ lines }) => void lines.push("later"));
      await mesh.node(source).moveTo(target);
      expect([await linesWithin(source), await linesWithin(target)]).toEqual([{}, { ...PLANTED, "": ["", "later"] }]);
      expect([await mayEdit(source), await mayEdit(target)]).toEqual([false, true]);
    }
  });

  test("includes a write made between a node's copy and its deletion", async () => {
    const { source, target } = await plant();
    once(source, "Delete", () => mesh.node(Note, source).update(({ lines }) => void lines.push("between")));
    await mesh.node(source).moveTo(target);
    expect(await linesWithin(target)).toEqual({ ...PLANTED, "": ["", "between"] });
  });

  test("does not restore a node that is deleted during the move", async () => {
    const { source, target } = await plant();
    once(source, "Delete", () => mesh.node(source).delete());
    await mesh.node(source).moveTo(target);
    expect(await mesh.node(target).get()).toBeNull();
  });

  test("keeps both nodes if the source and the target are both written to", async () => {
    const { source, target } = await plant();
    once(source, "Delete", () =>
      Promise.all([source, target].map((path) => mesh.node(path).mergePatch({ lines: [path] }))),
    );
    await expect(mesh.node(source).moveTo(target)).rejects.toThrow(/have both changed/);
    for (const path of [source, target]) expect((await linesWithin(path))[""]).toEqual([path]);
  });

  test("never overwrites a node, not even one that came from the same path before", async () => {
    const { source, target } = await plant();
    await mesh.node(source).moveTo(target);
    await mesh.node(Note, source).create({ lines: ["second"] });
    expect(await codeOf(mesh.node(source).moveTo(target))).toBe("NodeAlreadyExists");
    expect(await codeOf(mesh.node(source).moveTo(`${source}/inside`))).toBe("InvalidPath");
    expect([await linesWithin(source), await linesWithin(target)]).toEqual([{ "": ["second"] }, PLANTED]);
  });

  test("needs Delete at the source and Create at the target, and never extends a grant to other nodes", async () => {
    const { source, target } = await plant();
    expect(await codeOf(mesh.as("ana").node(`${source}/a`).moveTo("ana/a"))).toBe("AccessDenied");
    expect(await codeOf(mesh.node(`${source}/a`).moveTo("ana/a"))).toBe("AccessDenied");
    await mesh.node(Note, `${target}/resident`).create({ lines: [] });
    expect(await codeOf(mesh.node(source).moveTo(target))).toBe("NodeAlreadyExists");
    expect([await linesWithin(source), await mayEdit(target)]).toEqual([PLANTED, false]);
  });
});

describe("copying", () => {
  test("skips existing nodes unless forced, and copies restrictions but not grants", async () => {
    const { source, target } = await plant();
    await mesh.node(Note, `${target}/a`).create({ lines: ["own"] });
    expect(await mesh.node(source).copyTo(target)).toEqual({ copied: 3, skipped: 1, builtIn: 0 });
    expect(await linesWithin(target)).toEqual({ ...PLANTED, "/a": ["own"] });
    expect(await linesWithin(target, mesh.as("ana"))).not.toHaveProperty(["/gap/secret"]);
    expect(await mayEdit(target)).toBe(false);

    await mesh.node(source).copyTo(target, { force: true });
    expect([await linesWithin(source), await linesWithin(target)]).toEqual([PLANTED, PLANTED]);
    expect(await eventTypesOf(mesh, target)).toEqual(["NodeCreated"]);
  });

  test("copies only what the caller can read", async () => {
    const { source } = await plant();
    const ana = mesh.as("ana");
    await ana.node(source).copyTo("ana/copy");
    expect(Object.keys(await linesWithin("ana/copy", ana))).toEqual(["", "/_Comment/1", "/a"]);
  });

  test("does not overwrite content that no longer fits, even when forced", async () => {
    const { source, target } = await plant();
    await mesh.node(defineNodeType("Note", z.object({ lines: z.number() })), target).create({ lines: 1 });
    expect(await codeOf(mesh.node(`${source}/a`).copyTo(target, { force: true }))).toBe("ValidationFailed");
  });
});

test("a move includes what another host wrote a moment before", async () => {
  const heddle = await install({ log: "EventStoreDB" });
  const [here, there] = [await heddle.open(), await heddle.openAnother()];
  await here.node(Note, "acme/a").create({ lines: [] });
  await here.query("path:acme");
  await Promise.all(range(5).map((n) => there.node(Note, `acme/a/${n}`).create({ lines: [] })));
  expect(await here.node("acme/a").moveTo("acme/b")).toMatchObject({ nodes: 6 });
});
