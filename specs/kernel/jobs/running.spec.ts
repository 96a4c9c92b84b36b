import { once } from "node:events";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { defineJob, defineNodeType, FinalError, z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, historyOf, install, LOGS } from "../../support/installation.ts";
import { gate, range, until } from "../../support/scratch.ts";

const parked = (handle) => until(async () => (await handle.get()).status === "parked");

describe.each(LOGS)("a job on %s", (log) => {
  test("runs its steps, spawns children and returns its result", async () => {
    const square = defineJob("square")
      .input(z.number())
      .run((_, n) => n * n);
    const sum = defineJob("sum")
      .input(z.array(z.number()))
      .run(async (job, numbers) => {
        const children = await Promise.all(numbers.map((n) => job.spawn(`square ${n}`, square, n)));
        const squares = await Promise.all(children.map((child) => child.result()));
        return job.step("add", () => squares.reduce((a, b) => a + b));
      });
    const heddle = await install({ log });
    const mesh = await heddle.open({ jobs: [square, sum] });
    const handle = await mesh.jobs.enqueue(sum, [1, 2, 3]);
    expect(await handle.result()).toBe(14);

    const { items: children } = await mesh.jobs.list({ jobType: "square" });
    expect(children.map(({ status, parent }) => [status, parent])).toEqual(
      range(3).map(() => ["succeeded", handle.path]),
    );
    const [[parentEnqueued], [childEnqueued]] = [
      await historyOf(mesh, handle.path),
      await historyOf(mesh, children[0].path),
    ];
    expect(childEnqueued).toMatchObject({ cause: `${handle.path}@1`, correlation: parentEnqueued.correlation });
    expect(heddle.warnings).toEqual([]);
  });

  test("is adopted after a crash, and repeats only the interrupted step, with the same idempotency key", async () => {
    const heddle = await install({ log });
    const { stdout: key } = await heddle.start(packageFile("specs/kernel/jobs/crashing-host.js"), []).ended;
    const transfer = defineJob("transfer").run(async (job) => [
      await job.step("added in a deploy", () => "new"),
      await job.step("debit", () => "debited again"),
      await job.step("credit", ({ idempotencyKey }) => idempotencyKey),
    ]);
    const mesh = await heddle.open({ jobs: [transfer] });
    const handle = mesh.jobs.at("default/_Job/1");
    expect(await handle.result()).toEqual(["new", "debited before the crash", key]);
    expect(await handle.get()).toMatchObject({ epoch: 2, attempt: 2 });
  });

  test("finishes its running step when its host closes, and is requeued without losing an attempt", async () => {
    const [begun, isClosing] = [gate(), gate()];
    const patient = defineJob("patient").run(async (job) => {
      const first = await job.step("first", async ({ signal }) => {
        begun.open();
        await isClosing.opened;
        return { epoch: job.epoch, isAborted: signal.aborted };
      });
      return [first, await job.step("second", () => ({ epoch: job.epoch, attempt: job.attempt }))];
    });
    const heddle = await install({ log });
    const closing = await heddle.open({ jobs: [patient], stopGraceMs: 60_000 });
    const { path } = await closing.jobs.enqueue(patient);
    await begun.opened;
    const closed = closing.close();
    isClosing.open();
    await closed;
    expect(await (await heddle.open({ jobs: [patient] })).jobs.at(path).result()).toEqual([
      { epoch: 1, isAborted: false },
      { epoch: 2, attempt: 1 },
    ]);
  });

  test("stays parked across a restart, and resumes for events that happened while no host ran jobs", async () => {
    const Light = defineNodeType("Light", z.object({ colour: z.string() }));
    const driver = defineJob("driver").run((job) =>
      job.waitForAny("green", [{ node: "acme/light", matches: { colour: "green" } }]),
    );
    const heddle = await install({ log });
    const first = await heddle.open({ jobs: [driver] });
    const handle = await first.jobs.enqueue(driver);
    await parked(handle);
    // Enough events for the host to leave a checkpoint when it closes.
    await Promise.all(range(150).map((n) => first.node(Light, `acme/other/${n}`).create({ colour: "green" })));
    await first.node(Light, "acme/light").create({ colour: "red" });
    await first.close();

    const idle = await heddle.open({ runJobs: false });
    expect(await eventTypesOf(idle, handle.path)).toEqual(["JobEnqueued", "JobStarted", "ReadsRecorded", "JobParked"]);
    await idle.node(Light, "acme/light").update(() => ({ colour: "green" }));
    await idle.close();
    expect(await (await heddle.open({ jobs: [driver] })).jobs.at(handle.path).result()).toEqual({ index: 0 });
  });
});

test("two hosts run each job once, and jobs with one key in order", async () => {
  const ran: number[] = [];
  const keyed: number[] = [];
  const plain = defineJob("plain")
    .input(z.number())
    .run((_, n) => void ran.push(n));
  const inTurn = defineJob("in-turn")
    .input(z.number())
    .concurrencyKey(() => "one")
    .run(async (job, n) => {
      await job.sleep("nap", 10 - n);
      await job.step("note", () => void keyed.push(n));
    });
  const heddle = await install({ log: "EventStoreDB" });
  const options = { jobs: [plain, inTurn], capacity: { slots: 4 } };
  const meshes = [await heddle.open(options), await heddle.openAnother(options)];
  const handles = await Promise.all(range(100).map((n) => meshes[n % 2].jobs.enqueue(plain, n)));
  for (const n of range(10)) handles.push(await meshes[n % 2].jobs.enqueue(inTurn, n));
  await Promise.all(handles.map((handle) => handle.result()));
  expect(ran.sort((a, b) => a - b)).toEqual(range(100));
  expect(keyed).toEqual(range(10));
});

test("a failing job uses up its attempts, and a manual retry succeeds without repeating its steps", async () => {
  let isMended = false;
  let prepared = 0;
  const flaky = defineJob("flaky")
    .retries({ firstDelayMs: 1 })
    .run(async (job) => {
      await job.step("prepare", () => ++prepared);
      if (!isMended) throw new Error("the printer is on fire");
      return "printed";
    });
  const mesh = await (await install()).open({ jobs: [flaky] });
  const handle = await mesh.jobs.enqueue(flaky);
  await expect(handle.result()).rejects.toMatchObject({
    code: "JobFailed",
    message: expect.stringContaining("on fire"),
  });
  expect(await handle.get()).toMatchObject({ status: "failed", attempt: 5 });
  isMended = true;
  await handle.retry();
  expect(await handle.result()).toBe("printed");
  expect(await handle.get()).toMatchObject({ attempt: 1, retries: 1 });
  expect(prepared).toBe(1);
});

test.each([
  ["throws a FinalError", () => Promise.reject(new FinalError("hopeless")), /hopeless/],
  ["repeats a step's name", (job) => job.step("a", () => 1).then(() => job.step("a", () => 2)), /"a" is used twice/],
  ["returns a Date from a step", (job) => job.step("a", () => new Date()), /step "a" must be plain JSON/],
  ["returns too much from a step", (job) => job.step("a", () => "x".repeat(2e6)), /the limit is/],
  ["returns too much", () => "x".repeat(2e6), /the limit is/],
])("a job that %s fails at once, and says why", async (_, handler, message) => {
  const broken = defineJob("broken").run(handler);
  const handle = await (await (await install()).open({ jobs: [broken] })).jobs.enqueue(broken);
  await expect(handle.result()).rejects.toThrow(message);
  expect((await handle.get()).attempt).toBe(1);
});

test("an enqueue is refused for wrong input, or if nothing would run it, and is safe to resend with an id", async () => {
  let runs = 0;
  const count = defineJob("count")
    .input(z.number())
    .run(() => ++runs);
  const mesh = await (await install()).open({ jobs: [count] });
  await expect(mesh.jobs.enqueue(count, "1")).rejects.toMatchObject({ code: "ValidationFailed" });
  await expect(mesh.jobs.enqueue(defineJob("unknown").run(() => 1))).rejects.toThrow(/Pass it to openMesh/);
  const handles = await Promise.all(range(20).map(() => mesh.jobs.enqueue(count, 1, { id: "same" })));
  expect(await handles[19].result()).toBe(1);
  expect(await (await mesh.jobs.enqueue(count, 1, { id: "same" })).result()).toBe(1);
});

test("a parked job holds no slot, lets its running steps finish, and no catch can swallow the park", async () => {
  let slowRuns = 0;
  const waiter = defineJob("waiter").run(async (job) => {
    try {
      const slow = job.step("slow", () => new Promise((resolve) => setTimeout(resolve, 20, ++slowRuns)));
      return await Promise.all([job.waitForAny("go", [{ signal: "go" }]), slow]);
    } catch {
      return "swallowed";
    }
  });
  const mesh = await (await install()).open({ jobs: [waiter], capacity: { slots: 1 } });
  const handles = [await mesh.jobs.enqueue(waiter), await mesh.jobs.enqueue(waiter)];
  await Promise.all(handles.map(parked));
  await handles[0].signal("go", "now");
  expect(await handles[0].result()).toEqual([{ index: 0, value: "now" }, 1]);
  expect((await handles[1].get()).status).toBe("parked");
});

test("a job that runs too long is aborted, and cancelling a job cancels its children", async () => {
  let aborted = 0;
  const endless = async (job) => {
    await once(job.signal, "abort");
    aborted++;
  };
  const slow = defineJob("slow").timeout(10).retries({ attemptsMax: 1 }).run(endless);
  const child = defineJob("child").run(endless);
  const parent = defineJob("parent").run(async (job) => (await job.spawn("only", child, undefined)).result());
  const mesh = await (await install()).open({ jobs: [slow, child, parent] });
  await expect((await mesh.jobs.enqueue(slow)).result()).rejects.toThrow(/still running after 10 ms/);

  const handle = await mesh.jobs.enqueue(parent);
  await parked(handle);
  await until(async () => (await mesh.jobs.list({ statuses: ["running"] })).items.length === 1);
  await handle.cancel();
  await until(() => aborted === 2);
  expect((await mesh.jobs.list({ statuses: ["cancelled"] })).items).toHaveLength(2);
});
