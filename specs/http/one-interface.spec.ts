import { defineActivityType, defineNodeType, type MeshApi, z } from "../../adapters/sdk/index.ts";
import { range, until } from "../support/scratch.ts";
import { awaitGo, collect, double, List, refuse, type Served, served } from "./support.ts";

const greet = defineActivityType({ name: "greet", input: z.string(), run: async () => {} });

let host: Served;
beforeAll(async () => {
  host = await served({ mesh: { types: [List], activityTypes: [greet] } });
});

describe.each(["embedded", "remote"])("the %s mesh", (variant) => {
  let mesh: MeshApi;
  const as = async (user: string) =>
    variant === "remote" ? host.connect(await host.tokenOf(user)) : host.mesh.as(user);
  const at = (name: string) => `default/${variant}/${name}`;
  beforeAll(async () => {
    mesh = await as("owner");
  });

  test("creates, changes, moves and deletes a node, with a revision for each real change", async () => {
    const list = mesh.node(List, at("life"));
    expect(mesh.node(List, at("life"))).toBe(list);
    expect(await list.create({}, { name: "Life" })).toMatchObject({ content: { items: [] }, revision: 0 });
    expect(await list.createIfAbsent({ items: [9] })).toMatchObject({ created: false });
    await list.update((draft) => void draft.items.push(1));
    await list.update(() => {});
    await list.mergePatch({ note: "n" });
    await list.jsonPatch([{ op: "add", path: "/items/-", value: 2 }]);
    const described = await list.describe({ name: null });
    expect([described.content, described.revision, described.name]).toEqual([
      { items: [1, 2], note: "n" },
      4,
      undefined,
    ]);
    expect((await mesh.audit.stateAt(list.path, { revision: 1 }))?.content).toEqual({ items: [1] });
    expect(await list.moveTo(at("moved"))).toMatchObject({ nodes: 1 });
    await mesh.node(at("moved")).delete();
    expect([await list.get(), await list.state()]).toEqual([null, "Deleted"]);
  });

  test("refuses invalid calls with the same error codes", async () => {
    const list = mesh.node(List, at("refusals"));
    const codeOf = (work: Promise<unknown>) => work.then(String, (error) => error.code);
    expect(await codeOf(list.update(() => {}))).toBe("NodeNotFound");
    await list.create({});
    const codes = [
      list.create({}),
      list.mergePatch({ items: ["x"] } as any),
      list.mergePatch({ note: "late" }, { ifRevision: 7 }),
      list.jsonPatch([{ op: "test", path: "/items", value: [1] }]),
      mesh.node(defineNodeType("Other", z.object({})), list.path).get(),
      mesh.query("limit:none"),
      mesh.jobs.enqueue(double, "x" as any),
      mesh.jobs.enqueueNamed("heddle.ingest", {}),
      mesh.jobs.list({ limit: 0 }),
    ].map(codeOf);
    expect(await Promise.all(codes)).toEqual([
      "NodeAlreadyExists",
      "ValidationFailed",
      "Conflict",
      "Conflict",
      "InvalidNodeType",
      "InvalidQuery",
      "ValidationFailed",
      "InvalidArgument",
      "InvalidArgument",
    ]);
  });

  test("stores each of 200 concurrent updates from several callers once, and an update that throws fails alone", async () => {
    const path = at("appends");
    await mesh.node(List, path).create({});
    const seen = collect(mesh.node(List, path).changes$);
    await until(() => seen.values.length === 1);
    const callers = await Promise.all(range(8).map(() => as("owner")));
    const failing = callers[0].node(List, path).update(() => {
      throw new Error("mine");
    });
    const appends = range(200).map((n) => callers[n % 8].node(List, path).update((draft) => void draft.items.push(n)));
    await expect(failing).rejects.toThrow("mine");
    const answers = await Promise.all(appends);
    expect(answers.map(({ content }) => content.items.at(-1))).toEqual(range(200));
    await until(() => seen.values.length === 201);
    expect(seen.values.map(({ revision }) => revision)).toEqual(range(201));
    expect(seen.values[200].content.items.toSorted((a, b) => a - b)).toEqual(range(200));
  });

  test("accepts a type that the host has not loaded, and lists nodes that do not fit it apart from a query's items", async () => {
    const Note = defineNodeType("Note", z.object({ text: z.string() }));
    const Loose = defineNodeType("Note", z.object({ text: z.unknown() }));
    const synced = collect(mesh.syncedQuery(Note, `namespace:${at("notes")}`));
    await mesh.node(Note, at("notes/good")).create({ text: "a" });
    await mesh.node(Loose, at("notes/bad")).create({ text: 1 });
    const { items, misfits } = await mesh.query(Note, `namespace:${at("notes")}`);
    expect([items.map(({ content }) => content), misfits.map(({ path }) => path)]).toEqual([
      [{ text: "a" }],
      [at("notes/bad")],
    ]);
    await until(() => synced.values.at(-1)?.misfits.length === 1 && synced.values.at(-1).items.length === 1);
  });

  test("imports nodes, and reports on each in order", async () => {
    const outcomes: any[] = [];
    const nodes = range(600).map((n) => ({ path: at(`many/${n}`), nodeType: n === 550 ? "?" : "List", content: {} }));
    const summary = await mesh.nodes.import(nodes, { onOutcome: (outcome) => outcomes.push(outcome) });
    expect(summary).toEqual({ created: 599, skipped: 0, refused: 1 });
    expect(outcomes[550]).toMatchObject({ index: 550, outcome: "refused", code: "InvalidNodeType" });
  });

  test("runs, signals and lists jobs", async () => {
    const all = await mesh.jobs.enqueueAll(double, range(100));
    expect(await Promise.all(all.map((job) => job.result()))).toEqual(range(100).map((n) => 2 * n));
    const waiting = await mesh.jobs.enqueue(awaitGo, undefined, { id: variant });
    const seen = collect(waiting.changes$);
    await until(() => seen.values.at(-1)?.status === "parked");
    expect((await mesh.jobs.list({ statuses: ["parked"] })).items.map(({ path }) => path)).toEqual([waiting.path]);
    await waiting.signal("go", 5);
    await waiting.result();
    await until(() => seen.values.at(-1).status === "succeeded");
    expect(seen.values.at(-1)).toEqual(await waiting.get());
    await expect((await mesh.jobs.enqueue(refuse)).result()).rejects.toMatchObject({ code: "JobFailed" });
  });

  test("starts an activity, and waits for it to end", async () => {
    await mesh.node(List, at("host")).create({});
    const path = await mesh.activities.start(at("host"), greet, "hello");
    expect(await mesh.activities.ended(path)).toMatchObject({ status: "Succeeded", activityType: "greet" });
  });

  test("hands a durable stream's items to a consumer in order", async () => {
    await mesh.node(List, at("owner")).create({});
    const stream = mesh.durableStream<string>(at("owner"), "mail");
    await stream.append("a", { key: "k" });
    expect(await stream.append("a", { key: "k" })).toEqual({ sequence: 1, isRepeat: true });
    const handled: string[] = [];
    const consumer = stream.consume(({ value }) => handled.push(value));
    await stream.append("b");
    await until(() => handled.length === 2);
    await consumer.stop();
    expect([handled, (await stream.status()).last]).toEqual([["a", "b"], 2]);
    const later = collect(stream.items$(1));
    expect(await until(() => later.values[0])).toMatchObject({ sequence: 2, value: "b" });
  });

  test("writes as its caller, names a missing permission, and ends a subscription when its grant is revoked", async () => {
    const user = `ana-${variant}`;
    await mesh.access.createUser(user);
    await mesh.node(List, at("shared")).create({});
    const theirs = (await as(user)).node(List, at("shared"));
    await expect(theirs.get()).rejects.toMatchObject({ code: "AccessDenied", permission: "Read", path: at("shared") });
    await mesh.access.grant(at("shared"), user, "Editor");
    expect(await theirs.mergePatch({ note: "mine" })).toMatchObject({ modifiedBy: user });
    const seen = collect(theirs.changes$);
    await until(() => seen.values.length === 1);
    await mesh.access.revoke(at("shared"), user, "Editor");
    expect(await until(() => seen.error)).toMatchObject({ code: "AccessDenied" });
  });
});
