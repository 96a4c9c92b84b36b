import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { defineGovernedActivity, defineJob, defineNodeType, FinalError, z } from "../../../adapters/sdk/index.ts";
import {
  asJUnit,
  asTable,
  defineAction,
  defineCheck,
  openTestSystem,
  readScenario,
  recordJob,
  runScenario,
} from "../../../adapters/sdk/testing.ts";
import { install, LOGS } from "../../support/installation.ts";
import { afterwards, scratchFolder, until } from "../../support/scratch.ts";
import { parked } from "../../workflow/flows/support.ts";

const STEPS = "F0 A1 A2 A3 A4 A5 A6 B1 B2 B3 B4 B5 C1 C2 C3 C4 D1 D2".split(" ");
const stepOf = (id, script, needs = []) => ({ id, title: `Step ${id}`, missing: `part ${id}`, needs, script });
const fileOf = (scenario) => join(scratchFolder({ "scenario.jsonc": JSON.stringify(scenario) }), "scenario.jsonc");

test.each(LOGS)("complex-flows passes on %s, as a routed job that leaves the user's own jobs alone", async (log) => {
  const heddle = await install({ log });
  const module = packageFile("dist/bundle/extensions/spec-kit/complex-flows.js");
  const idle = await heddle.open({ runJobs: false });
  const own = await idle.jobs.enqueue(defineJob("pay-invoice").run(() => {}));
  await idle.close();

  const { code, stdout } = await heddle.cli("spec", "run", "complex-flows", "--json", "--module", module);
  expect(JSON.parse(stdout)).toEqual(STEPS.map((step) => ({ step, title: expect.any(String), status: "passed" })));
  expect(code).toBe(0);

  const mesh = await heddle.open({ runJobs: false });
  expect((await mesh.jobs.at(own.path).get()).status).toBe("queued");
  expect((await mesh.access.identities()).map(({ id }) => id)).not.toContain("ana");
});

test("a failed step reports what is missing, and the steps that need it are blocked without running", async () => {
  const heddle = await install();
  const flows = readScenario("complex-flows");
  const steps = flows.steps.filter(({ id }) => /^(F0|A|C)/.test(id));
  steps[1].script[0].type = "no-such-job";
  const junit = join(scratchFolder(), "rows.xml");
  // If a blocked step waited for its checks, this timeout would make the test time out.
  const { code, stdout } = await heddle.cli(
    "spec",
    "run",
    fileOf({ ...flows, steps, patienceMs: 600_000 }),
    "--junit",
    junit,
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^A1 {2}failed .*\n +MISSING queues and jobs: enqueue: This host has no job type no-such-job/m,
  );
  expect(stdout.match(/BLOCKED by A1/g)).toHaveLength(5);
  expect(readFileSync(junit, "utf8")).toContain('tests="11" failures="6"');
  const run = /5 of 11 steps passed. The run is (\S+)\./.exec(stdout)[1];
  const { content } = await (await heddle.open({ runJobs: false })).node(run).get();
  expect(content.rows[6]).toMatchObject({ step: "A6", status: "blocked", blockedBy: ["A1"] });
});

test("a run fails if no host meets its requirements, and says what is missing", async () => {
  const steps = [stepOf("1", [{ expect: "routed" }]), stepOf("2", [{ do: "settle" }], ["1"])];
  const { code, stdout } = await (await install()).cli(
    "spec",
    "run",
    fileOf({ name: "future", requires: { platform: "99" }, steps }),
    "--json",
  );
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    [{ reason: "No instance has platform 99 or later." }, { status: "blocked" }],
  ]);
});

test("an invalid scenario is refused with the reason", () => {
  const settle = [{ do: "settle" }];
  expect(() => readScenario("no-such")).toThrow("one of: bug-fix, complex-flows, ingestion");
  expect(() => readScenario(fileOf({ name: "x", steps: [stepOf("1", settle, ["2"])] }))).toThrow(
    "1 needs 2, which is not an earlier step",
  );
  expect(() => readScenario(fileOf({ name: "x", steps: [stepOf("1", settle), stepOf("1", settle)] }))).toThrow(
    "Two steps",
  );
  const both = [{ do: "settle", expect: "routed" }];
  expect(() => readScenario(fileOf({ name: "x", steps: [stepOf("1", both)] }))).toThrow("in separate calls");
});

test("a scenario can add actions and checks, and an unknown call, bad argument or wrong outcome fails its step", async () => {
  let total = 0;
  const rows = await runScenario(
    {
      name: "words",
      patienceMs: 0,
      steps: [
        stepOf("own", [
          { do: "add", amount: 2 },
          { expect: "total", is: 2 },
        ]),
        stepOf("untrue", [{ expect: "total", is: 3 }]),
        stepOf("unknown", [{ do: "teleport" }]),
        stepOf("misspelt", [{ do: "add", amount: 1, twice: true }]),
        stepOf("unrefused", [{ do: "add", amount: 1, refused: "AccessDenied" }]),
      ],
    },
    {
      actions: { add: defineAction({ amount: z.number() }, (_, { amount }) => (total += amount)) },
      checks: { total: defineCheck({ is: z.number() }, (_, { is }) => expect(total).toBe(is)) },
    },
  );
  expect(rows.map(({ status }) => status)).toEqual(["passed", "failed", "failed", "failed", "failed"]);
  expect(rows.slice(2).map(({ reason }) => reason)).toEqual([
    'The vocabulary has no action "teleport".',
    expect.stringContaining('"twice"'),
    "add: It was accepted, and not refused with AccessDenied.",
  ]);
});

test("a row's text stays text in XML and in the table", () => {
  const rows = [{ step: "1", title: 'a <b> & "c"\nd', status: "failed", missing: "m", reason: "\u001b[31m</failure>" }];
  expect(asJUnit("s", rows)).not.toMatch(/<b>|\p{Control}\[31m|"[^"\n]*<\/failure>/u);
  expect(asTable(rows).split("\n")).toHaveLength(3);
});

test("a recorded history replays without running any step, and fails where the code now behaves differently", async () => {
  let payments = 0;
  const settling = (describe, extra = () => {}) =>
    defineJob("settle")
      .input(z.number())
      .run(async (job, amount) => {
        const account = await job.ask("account", { to: "ana", question: "Which?", answer: z.string() });
        await job.sleep("cool off", 86_400_000);
        const { value: note } = await job.waitForAny("go", [{ signal: "go" }]);
        await extra(job);
        const receipt = await job.step("pay", () => ++payments);
        return describe([amount, account, note, receipt]);
      });
  const settle = settling((parts) => parts.join(" "));
  const system = await openTestSystem({ jobs: [settle] });
  afterwards(() => system.close());
  const { mesh, clock } = system;
  await mesh.access.createUser("ana");
  const job = await mesh.as("ana").jobs.enqueue(settle, 5, { partition: "ana" });
  await mesh.as("ana").inbox.answer((await parked(job)).waits[0].any[0].node, "CH93");
  await until(async () => (await parked(job)).waits[0].name === "cool off");
  await clock.advance(86_400_000);
  await job.signal("go", "thanks");
  expect(await job.result()).toBe("5 CH93 thanks 1");

  const scenario = await recordJob(mesh.as("ana"), job.path);
  const redRows = async (definition) =>
    (await runScenario(scenario, { jobs: [definition] })).filter(({ status }) => status === "failed");
  expect(scenario.steps).toHaveLength(6);
  expect(await redRows(settle)).toEqual([]);
  expect(await redRows(settling((parts) => parts.join()))).toMatchObject([
    { title: "It succeeds with the same result" },
  ]);
  expect(await redRows(settling(String, (job) => job.step("tip", () => ++payments)))).toMatchObject([
    { reason: expect.stringContaining('"tip" is not in the recording') },
  ]);
  expect(payments).toBe(1);
});

test("a replay gives the recorded outcomes of children, waits on nodes, approvals and events, and runs none", async () => {
  const effects: string[] = [];
  const Gate = defineNodeType("Gate", z.object({ isOpen: z.boolean() }));
  const double = defineJob("double")
    .input(z.number())
    .run((job, number) => job.step("double", () => effects.push("child") && 2 * number));
  const purge = defineGovernedActivity("purge", {
    input: z.null(),
    signerNeeds: () => ({ permission: "Delete", path: "default" }),
    preview: () => "Purge it.",
    execute: (job) => job.step("purge", () => effects.push("activity") && "purged"),
  });
  const whole = defineJob("whole").run(async (job) => {
    const children = [await job.spawn("one", double, 1), await job.spawn("two", double, 2, { id: "two" })];
    await job.spawnAll("more", double, [3]);
    const { failed } = await job.awaitChildren("all");
    const doubles = await Promise.all(children.map((child) => child.result()));
    const { index } = await job.waitForAny("gate", [
      { signal: "no" },
      { node: "default/gate", matches: { isOpen: true } },
    ]);
    await job.own("ticket");
    const { data } = await job.nextEvent("news", "ticket");
    return [doubles, failed, index, data, await job.govern("purge", purge, null, { id: "purge", approvers: ["ben"] })];
  });
  const module = { types: [Gate], jobs: [whole, double], governedActivities: [purge] };
  const system = await openTestSystem(module);
  afterwards(() => system.close());
  const { mesh } = system;
  await mesh.access.createUser("ben");
  await mesh.access.grant("default", "ben", "Admin");
  await mesh.node(Gate, "default/gate").create({ isOpen: true });
  await mesh.correlations.publish("ticket", { id: "1", type: "news", data: "mended" });
  const job = await mesh.jobs.enqueue(whole);
  const request = await until(async () => (await job.get()).steps.find(({ name }) => name === "purge: request"));
  await mesh.as("ben").approvals.sign(request.result, (await mesh.approvals.get(request.result)).hash);
  expect(await job.result()).toEqual([[2, 4], 0, 1, "mended", "purged"]);

  const rows = await runScenario(await recordJob(mesh, job.path), module);
  expect(rows.filter(({ status }) => status !== "passed")).toEqual([]);
  expect(rows.at(-1).title).toBe("It succeeds with the same result");
  expect(effects).toEqual(["child", "child", "child", "activity"]);
});

test("a replay throws the errors that the job has caught, in their order", async () => {
  let tries = 0;
  const doomed = defineJob("doomed").run(() => Promise.reject(new FinalError("Out of stock.")));
  const order = defineJob("order").run(async (job) => {
    const charge = () =>
      job.step("charge", () =>
        ++tries < 3 ? Promise.reject(Object.assign(new Error("No."), { code: tries })) : "paid",
      );
    const seen = [];
    for (let nth = 0; nth < 3; nth++) seen.push(await charge().catch(({ code }) => code));
    const child = await job.spawn("ship", doomed, undefined);
    return [...seen, await child.result().catch(({ code }) => code)];
  });
  const system = await openTestSystem({ jobs: [order, doomed] });
  afterwards(() => system.close());
  const job = await system.mesh.jobs.enqueue(order);
  expect(await job.result()).toEqual([1, 2, "paid", "JobFailed"]);

  const rows = await runScenario(await recordJob(system.mesh, job.path), { jobs: [order, doomed] });
  expect([rows.map(({ status }) => status), tries]).toEqual([["passed", "passed", "passed"], 3]);
});
