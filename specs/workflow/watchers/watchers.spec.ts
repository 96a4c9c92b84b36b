import {
  defineNodeType,
  FinalError,
  requestedStatus,
  watchControlPlane,
  watchSubmission,
  z,
} from "../../../adapters/sdk/index.ts";
import { eventTypesOf, historyOf, inLogFile, install, LOGS } from "../../support/installation.ts";
import { gate, range, until } from "../../support/scratch.ts";

const Order = defineNodeType("Order", z.object({ wanted: z.number().default(0), done: z.number().default(0) }));
const Report = defineNodeType("Report", z.object({ requestedStatus }));

const fulfil = (dispatch, more = {}) =>
  watchSubmission({
    name: "fulfil",
    type: Order,
    fingerprint: ({ content }) => content.wanted,
    needsDispatch: ({ content }) => content.wanted > content.done,
    dispatch,
    ...more,
  });

const markDone = ({ path, content }, job) => job.mesh.node(Order, path).mergePatch({ done: content.wanted });

const workOn = (handle, name, status) =>
  until(async () => {
    const work = (await handle.get())?.work?.[name];
    return work?.status === status && work;
  });

test("a node created with a request has its work done without being read, and nodes without a request get no job", async () => {
  const heddle = await install({ database: "unused" });
  const mesh = await heddle.open({ watchers: [fulfil(markDone)] });
  await Promise.all(range(50).map((n) => mesh.node(Order, `default/inert/${n}`).create({})));
  await mesh.node(Order, "default/orders/1").create({ wanted: 3 });
  const count = (type) => inLogFile(heddle.store.data, `select data from records where type = '${type}'`);
  await until(() => count("JobSucceeded").length > 0);
  expect(count("NodePatched").map(({ data }) => JSON.parse(data).patch)).toEqual([
    [{ op: "replace", path: "/done", value: 3 }],
  ]);
  expect(count("JobEnqueued")).toHaveLength(1);
});

describe.each(LOGS)("a watcher on %s", (log) => {
  test("serves a request made while no host ran jobs, as the node's creator", async () => {
    const heddle = await install({ log, database: "unused" });
    const watchers = [fulfil(markDone)];
    const writer = await heddle.open({ watchers, runJobs: false });
    await writer.access.createUser("ana");
    await writer.access.grant("default/orders", "ana", "Editor");
    await writer.as("ana").node(Order, "default/orders/1").create({});
    await writer.node(Order, "default/orders/1").mergePatch({ wanted: 1 });
    await writer.close();

    const mesh = await heddle.open({ watchers });
    await workOn(mesh.node(Order, "default/orders/1"), "fulfil", "Succeeded");
    const patches = (await historyOf(mesh, "default/orders/1")).filter(({ type }) => type === "NodePatched");
    expect(patches.map(({ actor }) => actor)).toEqual(["owner", "ana"]);
    expect(heddle.warnings).toEqual([]);
  });

  test("runs one dispatch at a time for a node, and skips requests that were replaced meanwhile", async () => {
    const heddle = await install({ log, database: "unused" });
    const { open, opened } = gate();
    const seen = [];
    const watchers = [
      fulfil(async ({ content }) => {
        seen.push(`begin ${content.wanted}`);
        await opened;
        seen.push(`end ${content.wanted}`);
      }),
    ];
    const mesh = await heddle.open({ watchers });
    if (log === "EventStoreDB") await heddle.openAnother({ watchers });
    const order = mesh.node(Order, "default/orders/1");
    await order.create({ wanted: 1 });
    await until(() => seen.length > 0);
    for (const wanted of [2, 3, 4]) await order.mergePatch({ wanted: wanted });
    open();
    await until(() => seen.includes("end 4"));
    await workOn(order, "fulfil", "Succeeded");
    expect(seen).toEqual(["begin 1", "end 1", "begin 4", "end 4"]);
  });

  test("starts, retries from its last step and cancels as requestedStatus says, and clears the request", async () => {
    const heddle = await install({ log, database: "unused" });
    let [fetches, mode] = [0, "fail"];
    const dispatch = async (_, job) => {
      await job.step("fetch", () => ++fetches);
      if (mode === "fail") throw new FinalError("The printer is out of paper.");
      if (mode === "wait") await job.sleep("for ever", 3_600_000);
    };
    const mesh = await heddle.open({ watchers: [watchControlPlane({ name: "print", type: Report, dispatch })] });
    const report = mesh.node(Report, "default/reports/1");
    const request = (status) => report.mergePatch({ requestedStatus: status });

    await report.create({ requestedStatus: "Running" });
    const failed = await workOn(report, "print", "Failed");
    expect([failed.failure.message, (await report.get()).content]).toEqual(["The printer is out of paper.", {}]);

    mode = "succeed";
    await request("Running");
    expect(await workOn(report, "print", "Succeeded")).toMatchObject({ job: failed.job, retries: 1 });
    expect(fetches).toBe(1);

    mode = "wait";
    await request("Running");
    const { job } = await workOn(report, "print", "Running");
    await until(() => fetches === 2);
    await request("Running");
    await until(async () => !(await report.get()).content.requestedStatus);
    await request("Cancelled");
    await until(async () => (await mesh.jobs.at(job).get()).status === "cancelled");
    expect([(await workOn(report, "print", "Cancelled")).job, fetches]).toEqual([job, 2]);
    expect(heddle.warnings).toEqual([]);
  });
});

describe("a failure is published on the node", () => {
  async function failureOf(watcher, prepare = async (mesh) => mesh) {
    const mesh = await (await install({ database: "unused" })).open({ watchers: [watcher] });
    await (await prepare(mesh)).node(Order, "default/orders/1").create({ wanted: 1 });
    return (await workOn(mesh.node(Order, "default/orders/1"), "fulfil", "Failed")).failure;
  }

  test("when the dispatch never ends", async () => {
    const hanging = fulfil(() => new Promise(() => {}), { timeoutMs: 50, retries: { attemptsMax: 1 } });
    expect((await failureOf(hanging)).message).toMatch(/still running after 50 ms/);
  });

  test("when the dispatch is denied something", async () => {
    const denied = fulfil((_, job) => job.mesh.node("ana/diary").get());
    const failure = await failureOf(denied, (mesh) => mesh.access.createUser("ana").then(() => mesh));
    expect(failure).toMatchObject({ code: "AccessDenied", message: "owner lacks the permission Read on ana/diary." });
  });

  test("when the predicate throws", async () => {
    const throwing = fulfil(markDone, { needsDispatch: () => JSON.parse("\0") });
    expect((await failureOf(throwing)).message).toMatch(/JSON/);
  });

  test("when its creator may not execute it", async () => {
    const failure = await failureOf(fulfil(markDone), async (mesh) => {
      await mesh.access.createUser("ana");
      await mesh.access.defineRole("default", "Filer", ["Create", "Read"]);
      await mesh.access.grant("default", "ana", "Filer");
      return mesh.as("ana");
    });
    expect(failure).toMatchObject({
      code: "AccessDenied",
      message: "ana lacks the permission Execute on default/orders/1.",
    });
  });
});

test("moving a node does not repeat finished work, and later requests still run", async () => {
  const seen = [];
  const mesh = await (await install()).open({
    watchers: [fulfil(({ id, content }) => seen.push([id, content.wanted]))],
  });
  const [source, target] = [mesh.node(Order, "default/a"), mesh.node(Order, "default/b")];
  await source.create({});
  for (const done of [-1, -2, -3, 0]) await source.mergePatch({ done, wanted: done });
  await source.mergePatch({ wanted: 1 });
  await workOn(source, "fulfil", "Succeeded");
  await source.moveTo(target.path);
  await target.mergePatch({ wanted: 2 });
  await until(async () => (await eventTypesOf(mesh, target.path)).length === 4);
  expect(seen).toEqual([
    ["a", 1],
    ["b", 2],
  ]);
});

test("deleting a node cancels its parked work, which does not block or resume on a new node at that path", async () => {
  const watcher = fulfil((node, job) => (node.content.wanted === 1 ? job.sleep("nap", 1e9) : markDone(node, job)));
  const mesh = await (await install()).open({ watchers: [watcher] });
  const order = mesh.node(Order, "default/1");
  await order.create({ wanted: 1 });
  const { job } = await workOn(order, "fulfil", "Running");
  await order.delete();
  await expect(mesh.jobs.at(job).result()).rejects.toThrow("was cancelled");
  await order.create({ wanted: 2 });
  await workOn(order, "fulfil", "Succeeded");
});

test("work that deletes its own node runs to its end", async () => {
  const jobs = [];
  const watcher = fulfil(async ({ path }, job) => {
    jobs.push(job.path);
    await job.mesh.node(path).delete();
    // The next node's work shows that the watcher has seen the deletion.
    if (path === "default/1") await job.mesh.node(Order, "default/2").create({ wanted: 1 });
    await until(() => jobs.length === 2);
  });
  const mesh = await (await install()).open({ watchers: [watcher] });
  await mesh.node(Order, "default/1").create({ wanted: 1 });
  await mesh.jobs.at(await until(() => jobs[0])).result();
});
