import { ManualClock } from "../../../adapters/kernel/manual-clock.ts";
import {
  BlockedError,
  defineGovernedActivity,
  defineJob,
  defineNodeType,
  FinalError,
  z,
} from "../../../adapters/sdk/index.ts";
import { openTestSystem } from "../../../adapters/sdk/testing.ts";
import { all, eventTypesOf, install } from "../../support/installation.ts";
import { afterwards, gate, range, until } from "../../support/scratch.ts";
import { codeOf, firstInInbox, inboxEmptied, inboxOf, parked, team } from "./support.ts";

const ANSWERS = {
  text: z.string(),
  even: z.int().refine((number) => number % 2 === 0, "It must be even."),
  code: z
    .string()
    .trim()
    .regex(/^ch\d+$/i),
  form: z.object({ days: z.int().min(1), urgent: z.boolean().default(false) }),
  date: z.date(),
};
const held = gate();
const Table = defineNodeType("Table", z.object({}));

const asking = defineJob("asking")
  .input(
    z.object({
      to: z.string(),
      kind: z.string().default("text"),
      timeoutMs: z.number().optional(),
      isBusy: z.boolean().optional(),
    }),
  )
  .run(async (job, { to, kind, timeoutMs, isBusy }) => {
    const asked = job.ask("it", { to, question: "Well?", answer: ANSWERS[kind], timeoutMs });
    const [answer] = await Promise.all([asked, isBusy && job.step("busy", () => held.opened)]);
    return answer ?? "no answer";
  });
const failing = defineJob("failing")
  .input(z.string())
  .run(async (job, table) => {
    await job.step("first", () => job.log("first"));
    if (!(await job.mesh.node(table).get())) throw new FinalError("No table.");
  });
const blocked = defineJob("blocked")
  .input(z.object({ blocker: z.any(), always: z.boolean().optional() }))
  .run((job, { blocker, always }) =>
    job.step("work", () => {
      if (always || job.epoch === 1) throw new BlockedError(blocker);
      return "done";
    }),
  );
const followUp = defineJob("follow-up")
  .input(z.object({ artifact: z.string() }))
  .run(async (job, { artifact }) => [job.origin.actor, (await job.nextEvent("event", artifact)).id]);
const owning = defineJob("owning")
  .input(z.object({ events: z.int(), hasSuccessor: z.boolean().optional() }))
  .retries({ attemptsMax: 1 })
  .run(async (job, { events, hasSuccessor }) => {
    await job.own("pr", { successor: hasSuccessor ? followUp : undefined });
    const ids = [];
    for (const index of range(events)) ids.push((await job.nextEvent(`event ${index}`, "pr")).id);
    return ids;
  });
const nod = defineGovernedActivity("nod", {
  input: z.string(),
  signerNeeds: (path) => ({ permission: "All", path }),
  preview: () => "Nod.",
  execute: () => undefined,
});

const clock = new ManualClock();
let heddle;
let mesh;
beforeAll(async () => {
  heddle = await install();
  mesh = await heddle.open({ clock, jobs: [asking, failing, blocked, owning, followUp], governedActivities: [nod] });
});
afterEach(() => expect(heddle.warnings).toEqual([]));

async function cast() {
  const people = await team(mesh, { ana: undefined, lena: "Editor", vic: "Viewer" });
  const { partition, lena } = people;
  return {
    ...people,
    launch: (definition, input, person = lena) => person.jobs.enqueue(definition, input, { partition }),
    publish: (id, person = lena) => person.correlations.publish("pr", { id, type: "finding" }, { partition }),
  };
}

describe("ask-and-await", () => {
  test("only the addressee can read and answer a question, and needs no access to the job's partition", async () => {
    const { ana, lena, launch } = await cast();
    const job = await launch(asking, { to: ana.id, kind: "form" });
    const { path } = await firstInInbox(ana);
    expect(await codeOf(ana.jobs.at(job.path).get())).toBe("AccessDenied");
    for (const stranger of [lena, mesh]) {
      expect(await codeOf(stranger.node(path).get())).toBe("AccessDenied");
      expect(await codeOf(stranger.inbox.answer(path, { days: 1 }))).toBe("AccessDenied");
    }
    await expect(ana.inbox.answer(path, { days: 0 })).rejects.toThrow("at days");
    await ana.inbox.answer(path, { days: 2 });
    expect(await job.result()).toEqual({ days: 2, urgent: false });
  });

  test("a question to the owner is closed to other global admins", async () => {
    const { ana, launch } = await cast();
    await mesh.access.grant("Admin", ana.id, "Admin");
    const job = await launch(asking, { to: "owner" });
    const { path } = await firstInInbox(mesh);
    expect(await codeOf(ana.node(path).get())).toBe("AccessDenied");
    await mesh.inbox.answer(path, "yes");
    expect(await job.result()).toBe("yes");
  });

  test("an answer that arrives before the job parks still wakes it", async () => {
    const { ana, launch } = await cast();
    const job = await launch(asking, { to: ana.id, isBusy: true });
    await ana.inbox.answer((await firstInInbox(ana)).path, "early");
    expect((await job.get()).status).toBe("running");
    held.open();
    expect([await job.result(), (await job.get()).attempt]).toEqual(["early", 1]);
  });

  test("an answer that only the job's own code rejects sends the question back to the inbox, with the reason", async () => {
    const { ana, launch } = await cast();
    const job = await launch(asking, { to: ana.id, kind: "even" });
    const { path } = await firstInInbox(ana);
    await ana.inbox.answer(path, 3);
    expect(await firstInInbox(ana)).toMatchObject({ path, fault: expect.stringContaining("It must be even.") });
    await ana.inbox.answer(path, 4);
    expect(await job.result()).toBe(4);
  });

  test("an answer that the job's schema accepts is not refused by the stored JSON Schema", async () => {
    const { ana, launch } = await cast();
    const job = await launch(asking, { to: ana.id, kind: "code" });
    await ana.inbox.answer((await firstInInbox(ana)).path, " CH93 ");
    expect(await job.result()).toBe("CH93");
  });

  test("at its deadline the job goes on without an answer, and the question is gone", async () => {
    const { ana, launch } = await cast();
    const job = await launch(asking, { to: ana.id, timeoutMs: 5_000 });
    const { path } = await firstInInbox(ana);
    await clock.advance(5_000);
    expect([await job.result(), await inboxOf(ana), await codeOf(ana.inbox.answer(path, "late"))]).toEqual([
      "no answer",
      [],
      "Conflict",
    ]);
  });

  test("a question leaves the inbox when its job ends, and returns when the job is retried", async () => {
    const { ana, launch } = await cast();
    const job = await launch(asking, { to: ana.id });
    const { path } = await firstInInbox(ana);
    await job.cancel();
    expect([await inboxOf(ana), await codeOf(ana.inbox.answer(path, "late"))]).toEqual([[], "Conflict"]);
    await job.retry();
    expect(await inboxOf(ana)).toMatchObject([{ path }]);
  });

  test("a question that nobody could answer fails its job, and says why", async () => {
    const { ana, launch } = await cast();
    await expect((await launch(asking, { to: "nobody" })).result()).rejects.toThrow("There is no user nobody");
    await expect((await launch(asking, { to: ana.id, kind: "date" })).result()).rejects.toThrow("JSON Schema");
  });

  test("the inbox is paged", async () => {
    const { ana, launch } = await cast();
    for (const job of await Promise.all(range(5).map(() => launch(asking, { to: ana.id })))) await parked(job);
    expect((await ana.inbox.list({ limit: 2 })).items).toHaveLength(2);
    expect(new Set((await all((after) => ana.inbox.list({ after, limit: 2 }))).map(({ path }) => path)).size).toBe(5);
  });

  test("the command line validates and stores an answer without a host or the job's code", async () => {
    const alone = await install();
    const first = await alone.open({ jobs: [asking] });
    const job = await first.jobs.enqueue(asking, { to: "owner", kind: "form" });
    const question = (await parked(job)).waits[0].any[0].node;
    await first.close();
    expect(await alone.cli("answer", question, "soon")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("expected object"),
    });
    await alone.json("answer", question, '{"days": 3}');
    expect(await (await alone.open({ jobs: [asking] })).jobs.at(job.path).result()).toEqual({ days: 3, urgent: false });
  });
});

describe("flags and triage", () => {
  test("a launcher who may not retry a job sees its flag, and can only dismiss it", async () => {
    const { partition, vic, lena, launch } = await cast();
    const job = await launch(failing, `${partition}/table`, vic);
    expect(await firstInInbox(vic)).toMatchObject({ path: job.path, trouble: "failed", offers: ["dismiss"] });
    expect((await heddle.cli("inbox", "--as", vic.id)).stdout).toBe(
      `failed  ${job.path}\n  | No table.\n  you can    heddle dismiss\n`,
    );
    expect(await codeOf(lena.inbox.dismiss(job.path))).toBe("NodeNotFound");
    await vic.inbox.dismiss(job.path);
    expect(await inboxOf(vic)).toEqual([]);
  });

  test("a flag is not shown to a launcher who can no longer read the job", async () => {
    const { partition, lena, launch } = await cast();
    await launch(failing, `${partition}/table`);
    await firstInInbox(lena);
    await mesh.access.revoke(partition, lena.id, "Editor");
    expect(await inboxOf(lena)).toEqual([]);
  });

  test("a person can name a failed job's blocker, and the job resumes from its checkpoint once that is resolved", async () => {
    const { partition, lena, vic, launch } = await cast();
    const blocker = { kind: "content-table", table: `${partition}/table` };
    const job = await launch(failing, blocker.table);
    await firstInInbox(lena);
    expect(await codeOf(vic.jobs.at(job.path).triage(blocker))).toBe("AccessDenied");
    expect(await codeOf(job.triage({ kind: "bad luck" }))).toBe("InvalidArgument");
    await job.triage(blocker);
    await until(async () => (await inboxOf(lena))[0]?.trouble === "blocked");
    await lena.node(Table, blocker.table).create({});
    await job.result();
    expect((await job.log()).items).toHaveLength(1);
    await inboxEmptied(lena);
  });

  test("a job that is blocked by a pending approval goes on once that has run", async () => {
    const { partition, lena, launch } = await cast();
    const { path, hash } = await lena.approvals.request(nod, partition, { approvers: ["owner"] });
    const job = await launch(blocked, { blocker: { kind: "approval", approval: path } });
    await parked(job);
    await mesh.approvals.sign(path, hash);
    expect([await job.result(), (await job.get()).attempt]).toEqual(["done", 1]);
  });

  test("a job that reports an already resolved blocker fails instead of looping", async () => {
    const { partition, launch } = await cast();
    const job = await launch(blocked, { blocker: { kind: "content-table", table: partition }, always: true });
    await expect(job.result()).rejects.toThrow("content table");
    expect((await job.get()).epoch).toBe(6);
  });

  test("a job that needs a later platform version waits for it, and does not run on an earlier one", async () => {
    const system = await openTestSystem({ jobs: [blocked], instance: { platform: "2.0" } });
    afterwards(() => system.close());
    const { path } = await system.mesh.jobs.enqueue(blocked, {
      blocker: { kind: "platform-version", atLeast: "2.10" },
    });
    expect((await parked(system.mesh.jobs.at(path))).lacks).toEqual(["platform 2.10 or later"]);
    await system.restart({ platform: "2.9" });
    await system.settle();
    expect((await system.mesh.jobs.at(path).get()).epoch).toBe(1);
    await system.restart({ platform: "2.10" });
    expect(await system.mesh.jobs.at(path).result()).toBe("done");
  });
});

describe("correlation", () => {
  test("events reach their owner once and in order, including those from before it owned the artifact", async () => {
    const { ana, launch, publish } = await cast();
    expect(await codeOf(publish("forged", ana))).toBe("AccessDenied");
    await publish("0");
    const job = await launch(owning, { events: 20 });
    for (const index of range(20)) await Promise.all([publish(`${index}`), publish(`${index}`)]);
    expect(await job.result()).toEqual(range(20).map(String));
  });

  test("an artifact cannot be taken from an owner that has not ended", async () => {
    const { launch } = await cast();
    await parked(await launch(owning, { events: 1 }));
    await expect((await launch(owning, { events: 1 })).result()).rejects.toThrow("which has not ended");
  });

  test("an event after the owner has succeeded starts one successor, as the same launcher", async () => {
    const { partition, lena, launch, publish } = await cast();
    const job = await launch(owning, { events: 0, hasSuccessor: true });
    await job.result();
    await publish("late");
    const { path, owner } = await until(async () => {
      const link = await lena.correlations.get("pr", { partition });
      return !link.hasPending && link;
    });
    expect(await lena.jobs.at(owner.job).result()).toEqual([lena.id, "late"]);
    expect(await eventTypesOf(mesh, path)).toEqual([
      "ArtifactOwned",
      "ArtifactEventRecorded",
      "OwnerSucceeded",
      "ArtifactEventTaken",
    ]);
  });

  test("if an owner ends without taking an event, the responsible person is notified and the next owner gets it", async () => {
    const { lena, launch, publish } = await cast();
    await publish("first");
    await publish("second");
    expect(await (await launch(owning, { events: 1 })).result()).toEqual(["first"]);
    expect(await firstInInbox(lena)).toMatchObject({ trouble: "unheard" });
    expect(await (await launch(owning, { events: 1 })).result()).toEqual(["second"]);
    await inboxEmptied(lena);
  });
});
