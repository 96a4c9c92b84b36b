import { defineLogonAction, defineNodeType, LogonActionNode, UserProfile, z } from "../../../adapters/sdk/index.ts";
import { fastClock } from "../../support/fast-clock.ts";
import { all, historyOf, install } from "../../support/installation.ts";
import { gate } from "../../support/scratch.ts";

const Page = defineNodeType("Page", z.object({}));
const FIVE_MINUTES_MS = 300_000;

const clock = fastClock(1);
const ran: string[] = [];
const noting = (id: string, schedule = {}) =>
  defineLogonAction(id, { ...schedule, run: ({ user }) => void ran.push(`${user} ${id}`) });
const faulty = defineLogonAction("faulty", {
  order: 2,
  run({ user }) {
    if (user === "cy") throw new Error("not for cy");
  },
});
let mesh;

beforeAll(async () => {
  const logonActions = [noting("late", { order: 3 }), faulty, noting("daily", { mode: "always" })];
  mesh = await (await install()).open({ clock, logonActions });
});

async function newUser(id: string) {
  await mesh.access.createUser(id);
  const hers = mesh.as(id);
  return {
    hers,
    profile: hers.node(UserProfile, `${id}/_Profile`),
    ranFor: () => ran.filter((one) => one.startsWith(`${id} `)).map((one) => one.split(" ")[1]),
    logonLater() {
      clock.skip(FIVE_MINUTES_MS);
      return hers.logon();
    },
  };
}

test("actions run in order, once or every time, and at most every five minutes", async () => {
  const { hers, profile, ranFor, logonLater } = await newUser("ana");
  expect((await hers.logon()).status).toBe("finished");
  expect(await hers.logon()).toEqual({ status: "throttled", actions: [] });
  await logonLater();
  expect(ranFor()).toEqual(["daily", "late", "daily"]);
  expect(await profile.get()).toMatchObject({ createdBy: "ana" });
  expect(Object.keys((await profile.get()).content.logonActions)).toEqual(["faulty", "late"]);
});

test("a failing action does not stop the others, and is not recorded as run", async () => {
  const { hers, profile } = await newUser("cy");
  expect((await hers.logon()).actions.slice(2)).toEqual([
    { id: "faulty", outcome: "failed", error: "not for cy" },
    { id: "late", outcome: "done" },
  ]);
  expect(Object.keys((await profile.get()).content.logonActions)).toEqual(["late"]);
});

test("a profile that cannot be read is left alone", async () => {
  const { hers, ranFor } = await newUser("di");
  await hers.node(defineNodeType("UserProfile", z.object({ pinned: z.number() })), "di/_Profile").create({ pinned: 7 });
  await hers.logon();
  expect(ranFor()).toEqual(["daily"]);
  expect(await historyOf(hers, "di/_Profile")).toHaveLength(1);
});

test("a missing grant on the user's own partition is restored, and a denial is respected", async () => {
  const [lost, denied] = [await newUser("ed"), await newUser("flo")];
  await lost.hers.access.grant("ed", "flo", "Admin");
  await denied.hers.access.grant("flo", "ed", "Admin");
  await lost.hers.access.revoke("ed", "ed", "Admin");
  await denied.hers.access.deny("flo", "flo", "Admin");
  await Promise.all([lost.hers.logon(), denied.hers.logon()]);
  expect(await lost.hers.access.permissions("ed")).toContain("Delete");
  expect(await denied.hers.access.permissions("flo")).toEqual([]);
});

test("only users have logon actions", async () => {
  for (const id of ["Anonymous", "service:ingest", "nobody"]) {
    expect(await mesh.as(id).logon()).toEqual({ status: "not a user", actions: [] });
  }
});

test("a stored action pins only what the user can read, in the same write that records it as run", async () => {
  const { hers, profile, logonLater } = await newUser("gil");
  await profile.create({ pinned: ["default/gone", "gil/own"] });
  for (const path of ["default/handbook", "default/secret"]) await mesh.node(Page, path).create({});
  await mesh.access.grant("default/handbook", "Public", "Viewer");
  const pin = ["default/handbook", "default/secret", "default/handbook/missing"];
  await mesh.node(LogonActionNode, "Admin/_LogonAction/welcome").create({ order: 9, pin, unpin: ["default/gone"] });
  await mesh.node(LogonActionNode, "Admin/_LogonAction/off").create({ enabled: false, unpin: ["gil/own"] });
  await hers.logon();
  expect((await profile.get()).content.pinned).toEqual(["gil/own", "default/handbook"]);
  const { changes } = (await hers.audit.changes("gil/_Profile")).items.at(-1);
  expect(changes.map(({ at }) => at.split("/")[2])).toEqual(expect.arrayContaining(["pinned", "logonActions"]));

  await profile.update((draft) => void draft.pinned.pop());
  await logonLater();
  expect((await profile.get()).content.pinned).toEqual(["gil/own"]);
});

test("when two hosts run an action at the same time, only one changes the profile", async () => {
  const { open, opened } = gate();
  let arrived = 0;
  const greet = defineLogonAction("greet", {
    async run() {
      if (++arrived === 2) open();
      await opened;
      return (profile) => void profile.pinned.push("greeting");
    },
  });
  const heddle = await install({ log: "EventStoreDB" });
  const hosts = [await heddle.open({ logonActions: [greet] }), await heddle.openAnother({ logonActions: [greet] })];
  const reports = await Promise.all(hosts.map((host) => host.logon()));
  expect(reports.map(({ actions }) => actions[1].outcome).sort()).toEqual(["done", "done before"]);
  expect((await hosts[0].node(UserProfile, "owner/_Profile").get()).content.pinned).toEqual(["greeting"]);
});

test("an action that hangs is abandoned after 30 s, and later actions do not start", async () => {
  const timers = new Map();
  const steered = {
    ...clock,
    after: (delayMs, callback) => {
      timers.set(delayMs, callback);
      return clock.after(delayMs, callback);
    },
  };
  const hangs = defineLogonAction("hangs", { run: () => new Promise(() => timers.get(30_000)()) });
  const logonActions = [hangs, noting("after", { order: 1 })];
  const own = await (await install()).open({ clock: steered, logonActions });
  expect(await own.logon()).toEqual({
    status: "cut short",
    actions: [{ id: "heddle.own-partition", outcome: "done" }],
  });
  expect(ran).not.toContain("owner after");
});

test("what was done on someone's behalf counts as theirs", async () => {
  const mesh = await (await install({ database: "unused" })).open();
  await mesh.logon();
  expect((await all((after) => mesh.audit.byActor("owner", { after }))).at(-1)).toMatchObject({
    type: "PartitionCreated",
    actor: "system",
    onBehalfOf: "owner",
  });
});
