import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { fastClock } from "../../support/fast-clock.ts";
import { all, historyOf, install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Account = defineNodeType("Account", z.object({ balance: z.number(), notes: z.array(z.string()).optional() }));

const book = defineJob("book").run(async (job) => {
  await job.step("book", async () => void (await job.mesh.node(Account, "default/books/1").create({ balance: 1 })));
});
const approve = defineJob("approve").run(async (job) => {
  await job.waitForAny("funded", [{ node: "default/bank/fund", matches: { balance: 5 } }]);
  await job.spawn("booking", book, undefined);
});

const clock = fastClock(1);
const HOUR_MS = 3_600_000;
let heddle;
let mesh;

beforeAll(async () => {
  heddle = await install();
  mesh = await heddle.open({ clock, jobs: [approve, book] });
  for (const user of ["ana", "bo"]) await mesh.access.createUser(user);
  await mesh.access.grant("default/bank", "ana", "Editor");
  await mesh.access.grant("default/books", "bo", "Viewer");
  await mesh.access.grant("default/bank/a", "bo", "Viewer");

  const account = mesh.as("ana").node(Account, "default/bank/a");
  await account.create({ balance: 100, notes: ["opened"] });
  clock.skip(HOUR_MS);
  await account.update((draft) => ({ ...draft, balance: 250 }));
  clock.skip(HOUR_MS);
  await account.update(() => ({ balance: 250 }));

  const approval = await mesh.jobs.enqueue(approve, undefined, { id: "1" });
  await until(async () => (await approval.get()).status === "parked");
  await mesh.as("ana").node(Account, "default/bank/fund").create({ balance: 5 });
  await until(() => mesh.node("default/books/1").get());
});

test("each event shows the values before and after it, on every page", async () => {
  const entries = await all((after) => mesh.audit.changes("default/bank/a", { after, limit: 1 }));
  expect(entries.map(({ changes }) => changes)).toEqual([
    [
      { at: "/nodeType", after: "Account" },
      { at: "/content", after: { balance: 100, notes: ["opened"] } },
    ],
    [{ at: "/content/balance", before: 100, after: 250 }],
    [{ at: "/content/notes", before: ["opened"] }],
  ]);
  expect((await heddle.cli("history", "default/bank/a")).stdout).toContain("~ /content/balance: 100 → 250");
});

test("a node's state can be read at any revision or time", async () => {
  const stateAt = (moment) => mesh.audit.stateAt("default/bank/a", moment);
  const [created, raised] = await historyOf(mesh, "default/bank/a");
  const justBefore = ({ at }) => ({ time: new Date(Date.parse(at) - 1).toISOString() });
  expect(await stateAt({ revision: 2 })).toEqual(await mesh.node("default/bank/a").get());
  expect(await stateAt({ time: raised.at })).toMatchObject({ revision: 1, content: { balance: 250 } });
  expect(await stateAt(justBefore(raised))).toMatchObject({ revision: 0, content: { balance: 100 } });
  expect(await stateAt(justBefore(created))).toBeNull();
  await expect(stateAt({ revision: 3 })).rejects.toMatchObject({ code: "NodeNotFound" });
  await expect(stateAt({ time: "2026-03-01 09:30" })).rejects.toMatchObject({ code: "InvalidArgument" });
  expect(await heddle.json("audit", "state", "default/bank/a", "--revision", "0")).toMatchObject({ revision: 0 });
});

test("causes lead from a job's write, through its parent job, to the user who started it", async () => {
  const chain = await all((after) => mesh.audit.why("default/books/1", { after, limit: 2 }));
  expect(chain.map(({ type }) => type)).toEqual([
    "NodeCreated",
    "JobStarted",
    "JobEnqueued",
    "JobStarted",
    expect.stringContaining("Wait"),
    "NodeCreated",
  ]);
  expect(chain.at(-1)).toMatchObject({ path: "default/bank/fund", actor: "ana" });
  expect(await heddle.json("audit", "why", "default/books/1")).toEqual(chain);
});

test("an actor's events are listed in order, a page at a time", async () => {
  const done = await all((after) => mesh.audit.byActor("ana", { after, limit: 3 }));
  expect(done.map(({ path, revision }) => `${path}@${revision}`)).toEqual([
    "default/bank/a@0",
    "default/bank/a@1",
    "default/bank/a@2",
    "default/bank/fund@0",
  ]);
  expect(await heddle.json("audit", "actor", "ana")).toEqual(done);
});

test("every answer holds only what the caller may read", async () => {
  const { audit } = mesh.as("bo");
  expect(new Set((await audit.byActor("ana")).items.map(({ path }) => path))).toEqual(new Set(["default/bank/a"]));
  expect(await audit.why("default/books/1")).toMatchObject({ items: [{ path: "default/books/1" }], isWithheld: true });
  const [entry] = (await audit.history("default/books/1")).items;
  expect([entry.cause, entry.isCauseWithheld]).toEqual([undefined, true]);
  const secret = "default/bank/fund";
  for (const ask of [
    () => audit.changes(secret),
    () => audit.stateAt(secret, { revision: 0 }),
    () => audit.stateAt(secret, { time: "2000-01-01T00:00:00Z" }),
    () => audit.why(secret),
    () => audit.why("default/books/1", { after: `${secret}@0` }),
  ]) {
    await expect(ask()).rejects.toMatchObject({ code: "AccessDenied" });
  }
  expect("exportLog" in mesh.as("bo")).toBe(false);
});
