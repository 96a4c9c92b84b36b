import {
  defineActivityType,
  defineJob,
  defineNodeType,
  FinalError,
  WebhookDelivery,
  z,
} from "../../../adapters/sdk/index.ts";
import { eventTypesOf, install, LOGS } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Valve = defineNodeType("Valve", z.object({ isOpen: z.boolean() }));

const audit = defineActivityType({
  name: "audit",
  input: z.enum(["info", "warning", "error", "throw", "wait"]),
  async run({ log, job }, what) {
    if (what === "throw") throw new FinalError("No ledger.");
    if (what === "wait") await job.sleep("long", 3_600_000);
    else await log(what, "Looked at the ledger.");
    return 42;
  },
});

test("an activity's final status is the worse of what its work reports and what its log shows", async () => {
  const { activities } = await (await install({ database: "unused" })).open({ activityTypes: [audit] });
  const ended = async (what) => activities.ended(await activities.start("default/ledger", audit, what));
  expect(await Promise.all(["info", "warning", "error", "throw"].map(ended))).toMatchObject([
    { status: "Succeeded", result: 42, messages: [{ level: "info", text: "Looked at the ledger." }] },
    { status: "Warning" },
    { status: "Failed" },
    { status: "Failed", failure: { message: "No ledger." } },
  ]);
});

test("nobody can forge an activity's status, and a reader cannot cancel it", async () => {
  const mesh = await (await install({ database: "unused" })).open({ activityTypes: [audit] });
  await mesh.access.createUser("ana");
  await mesh.access.grant("default", "ana", "Viewer");
  const path = await mesh.activities.start("default/ledger", audit, "wait");
  await expect(mesh.node(path).update(() => ({ status: "Succeeded" }))).rejects.toThrow(/built-in/);
  await expect(mesh.activities.request(path, "Succeeded")).rejects.toMatchObject({ code: "InvalidArgument" });
  await expect(mesh.as("ana").activities.request(path, "Cancelled")).rejects.toMatchObject({ code: "AccessDenied" });
  expect((await mesh.as("ana").activities.get(path)).status).toBe("Running");
});

describe.each(LOGS)("on %s", (log) => {
  test("a cancel requested twice while no host ran jobs takes effect once, and the activity can start again", async () => {
    const heddle = await install({ log, database: "unused" });
    const writer = await heddle.open({ activityTypes: [audit], runJobs: false });
    const path = await writer.activities.start("default/ledger", audit, "wait");
    for (const _ of [1, 2]) await writer.activities.request(path, "Cancelled");
    await writer.close();
    const mesh = await heddle.open({ activityTypes: [audit] });
    const { status, requestedStatus } = await mesh.activities.ended(path);
    expect([status, requestedStatus]).toEqual(["Cancelled", undefined]);
    for (const _ of [1, 2]) await mesh.activities.request(path, "Running");
    expect(await eventTypesOf(mesh, path)).toEqual([
      "ActivityStarted",
      "ActivityCancelRequested",
      "ActivityEnded",
      "ActivityStarted",
    ]);
  });

  test("a subscription fires for a change made during downtime, or at its time", async () => {
    const heddle = await install({ log, database: "unused" });
    const first = await heddle.open();
    const nodes = [{ node: "default/valve", matches: { isOpen: true } }];
    const path = await first.activities.subscribe("default/guard", { nodes });
    expect(await first.activities.subscription(path)).toEqual({ status: "Pending" });
    await first.close();
    const writer = await heddle.open({ runJobs: false });
    await writer.node(Valve, "default/valve").create({ isOpen: true });
    await writer.close();

    const { activities } = await heddle.open();
    const timed = await activities.subscribe("default/guard", { at: new Date().toISOString() });
    await Promise.all([activities.ended(path), activities.ended(timed)]);
    expect([await activities.subscription(path), await activities.subscription(timed)]).toEqual([
      { status: "Fired", firedBy: "default/valve" },
      { status: "Fired", firedBy: "time" },
    ]);
  });
});

test("a webhook reaches its consumer verbatim, without credentials, and only for a listed target that exists", async () => {
  const seen = [];
  const consume = defineJob("consume")
    .input(z.string())
    .on(WebhookDelivery.created(), ({ path }) => path)
    .run(async (job, path) => void seen.push((await job.mesh.node(path).get()).content));
  const mesh = await (await install({ database: "unused" })).open({
    jobs: [consume],
    webhookTargets: ["default/valve", "default/absent"],
  });
  for (const path of ["default/valve", "default/unlisted"]) await mesh.node(Valve, path).create({ isOpen: false });
  const body = ' {"a":\r\n 1}';
  const delivery = { headers: { Authorization: "Bearer x", Cookie: "y", "X-Hub-Signature-256": "sha256=z" }, body };
  for (const target of ["default/absent", "default/unlisted"]) {
    await expect(mesh.webhooks.deliver(target, delivery)).rejects.toMatchObject({ code: "NodeNotFound" });
  }
  const huge = { headers: {}, body: "x".repeat(600_000) };
  await expect(mesh.webhooks.deliver("default/valve", huge)).rejects.toMatchObject({ code: "TooLarge" });
  expect(await mesh.webhooks.deliver("default/valve", delivery)).toMatch(/^default\/valve\/_Inbox\//);
  await until(() => seen.length > 0);
  expect(seen).toEqual([{ headers: { "x-hub-signature-256": "sha256=z" }, body }]);
});
