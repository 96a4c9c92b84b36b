import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { defineJob } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";

const render = defineJob("render")
  .requires({ architecture: "arm64", modules: { fonts: "2.10" } })
  .agents("reviewer")
  .run(() => "rendered");
const able = { name: "studio", architecture: "arm64", modules: { fonts: "2.10.1" }, agents: ["reviewer"] };
const parked = (handle) => until(async () => ((await handle.get()).status === "parked" ? handle.get() : undefined));

test("a job parks and lists what is missing until an instance fits it, and then records where it ran", async () => {
  const heddle = await install({ log: "EventStoreDB" });
  const control = await heddle.open({ jobs: [render], instance: { architecture: "arm64", modules: { fonts: "2.9" } } });
  const handle = await control.jobs.enqueue(render);
  expect((await parked(handle)).lacks).toEqual(["module fonts 2.10 or later", "agent reviewer"]);

  const studio = await heddle.openAnother({ jobs: [render], instance: able });
  expect(await handle.result()).toBe("rendered");
  expect((await handle.get()).routing).toMatchObject(able);
  await until(() => control.node("Admin/_Instance/studio").get());
  await studio.close();

  // While the instance is merely down, a job waits for it in its queue.
  await control.queues.resume({ name: "default" });
  const later = await control.jobs.enqueue(render);
  await control.queues.resume({ name: "default" });
  expect(await eventTypesOf(control, later.path)).toEqual(["JobEnqueued"]);
  await control.queues.retireInstance("studio");
  await parked(later);
});

test("a disposable instance gets only the jobs that ask for one", async () => {
  const ordinary = defineJob("ordinary").run(() => {});
  const risky = defineJob("risky")
    .target("disposable")
    .run(() => {});
  const heddle = await install({ log: "EventStoreDB" });
  const jobs = [ordinary, risky];
  const sandbox = await heddle.open({ jobs, instance: { name: "sandbox", disposable: true } });
  await heddle.openAnother({ jobs, instance: { name: "main" } });
  const handles = [await sandbox.jobs.enqueue(ordinary), await sandbox.jobs.enqueue(risky)];
  await Promise.all(handles.map((handle) => handle.result()));
  expect(await Promise.all(handles.map(async (handle) => (await handle.get()).routing.name))).toEqual([
    "main",
    "sandbox",
  ]);
});

test("each failed attempt uses the next model of the ladder, until the budget is spent", async () => {
  const models: string[] = [];
  const fix = defineJob("fix")
    .modelLadder("small", "large")
    .budget({ tokens: 250 })
    .retries({ firstDelayMs: 0 })
    .run((job) =>
      job.step("try", async () => {
        models.push(job.model);
        await job.spend({ tokens: 100 });
        throw new Error("not good enough");
      }),
    );
  const handle = await (await (await install()).open({ jobs: [fix] })).jobs.enqueue(fix);
  await expect(handle.result()).rejects.toThrow("tokens 300 of 250");
  expect(models).toEqual(["small", "large", "large"]);
});

test("a resume does not repeat log lines, and progress is throttled but ends at the last value", async () => {
  const chatty = defineJob("chatty").run(async (job) => {
    job.log("before");
    await job.sleep("nap", 1);
    job.log("after", "warning");
    for (const done of range(1_000)) job.progress({ done: done + 1, total: 1_000 });
  });
  const mesh = await (await install()).open({ jobs: [chatty] });
  const handle = await mesh.jobs.enqueue(chatty);
  await handle.result();
  expect((await handle.log()).items).toMatchObject([
    { level: "info", text: "before" },
    { level: "warning", text: "after" },
  ]);
  expect((await handle.get()).progress).toEqual({ done: 1_000, total: 1_000 });
  expect((await eventTypesOf(mesh, handle.path)).filter((type) => type === "JobProgressed")).toHaveLength(2);
});

test("a resume does not repeat log lines around steps that are named like internal waits", async () => {
  const deploy = defineJob("deploy").run(async (job) => {
    job.log("first");
    await job.step("deploy@2", () => {});
    job.log("second");
    await job.sleep("nap", 1);
    job.log("third");
  });
  const handle = await (await (await install()).open({ jobs: [deploy] })).jobs.enqueue(deploy);
  await handle.result();
  expect((await handle.log()).items.map(({ text }) => text)).toEqual(["first", "second", "third"]);
});

test("an invalid declaration is refused, and the error names the field", () => {
  expect(() =>
    defineJob("a")
      .retries({ attemptsMax: 0 })
      .run(() => {}),
  ).toThrow(/retryPolicy.attemptsMax/);
  expect(() =>
    defineJob("a")
      .requires({ platform: "new" })
      .run(() => {}),
  ).toThrow(/requires.platform/);
});

test("the CLI loads a user's module, runs its jobs, and shows, signals, cancels and retries them", async () => {
  const heddle = await install();
  const module = ["--module", packageFile("specs/kernel/jobs/user-module.ts")];
  await heddle.json("jobs", "enqueue", "greet", '"Ana"', "--id", "1", ...module);
  const worker = heddle.startCli(["work", ...module]);
  await until(() => existsSync(join(heddle.store.data, "host/address.json")));
  await until(async () => (await heddle.json("jobs", "show", "1")).status === "parked");
  expect((await heddle.cli("jobs", "list")).stdout).toBe(
    "parked    default/_Job/1  greet  Waits for the signal “go”.\n",
  );
  expect(await heddle.json("jobs", "cancel", "1")).toMatchObject({ status: "cancelled" });
  await heddle.json("jobs", "retry", "1");
  await heddle.json("jobs", "signal", "1", "go", '"Hello"');
  expect(await until(async () => (await heddle.json("jobs", "show", "1")).result)).toBe("Hello, Ana");
  expect((await heddle.json("jobs", "logs", "1"))[0]).toMatchObject({ text: "Waiting to greet Ana." });
  expect(await heddle.json("queues", "list")).toMatchObject([{ path: "default/_Queue/default" }]);
  worker.child.kill("SIGTERM");
  expect((await worker.ended).code).toBe(143);
});
