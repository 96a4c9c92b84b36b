import { join } from "node:path";
import { defineJob, defineNodeType, defineProcess, enqueueJob, sendCommand, z } from "../../../adapters/sdk/index.ts";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { sendForProcess, targetAt } from "../../../services/kernel/aggregates/send.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { range, scratchFolder, until } from "../../support/scratch.ts";
import { Account, addUsers, centsOf, codeOf, opened, transfersWith } from "./ledger.ts";

const Order = defineNodeType("Order", z.object({ account: z.string(), cents: z.number() }));
const pay = (peer: string, cents: number, bank?: string) => ({ type: "Transfer", peer, cents, bank });

const echo = defineJob("echo")
  .input(z.any())
  .run((_, input) => input);

async function start(...processes) {
  const heddle = await install();
  const options = { aggregates: [Account], types: [Order], jobs: [echo], processes };
  const mesh = await heddle.open(options);
  await addUsers(mesh);
  return { heddle, mesh, options };
}

/** Waits until this many jobs of a type have ended, and returns them. */
const ended = (mesh, jobType: string, count: number): Promise<any[]> =>
  until(async () => {
    const { items } = await mesh.jobs.list({ jobType, statuses: ["succeeded", "failed"] });
    return (
      items.length >= count &&
      Promise.all(items.map(async ({ path }) => ({ path, ...(await mesh.jobs.at(path).get()) })))
    );
  });

const reactions = (mesh, name: string, count: number) => ended(mesh, `heddle.process.${name}`, count);

test("a transfer is credited once, and one that is refused is refunded, across a restart and a rebuild", async () => {
  const { heddle, mesh, options } = await start(transfersWith());
  await opened(mesh.as("ana"), "acme", "ana", 100);
  await opened(mesh.as("ana"), "acme", "cy");
  await mesh.close();

  const idle = await heddle.open({ ...options, runJobs: false });
  const from = idle.as("ana").aggregate(Account, "acme", "ana");
  for (const command of [pay("cy", 30), pay("nobody", 20), pay("no/such id", 10)]) await from.send(command);
  await idle.close();

  const running = await heddle.open(options);
  expect((await reactions(running, "transfers", 3)).map(({ status }) => status)).toEqual(
    range(3).map(() => "succeeded"),
  );
  await running.rebuild();
  await running.close();

  const last = await heddle.open(options);
  await last.as("ana").aggregate(Account, "acme", "ana").send(pay("cy", 1));
  await reactions(last, "transfers", 4);
  const { items } = await last.query(Account, "namespace:acme scope:descendants");
  expect(items.map(({ id, content }) => [id, content.cents])).toEqual([
    ["ana", 69],
    ["cy", 31],
  ]);
  const { items: causes } = await last.audit.why(Account.pathOf("acme", "cy"));
  expect([causes[0], causes.at(-1)]).toMatchObject([{ type: "Received", actor: "ana" }, { type: "Sent" }]);
});

test("a refusal that a process handles is recorded, and does not create the aggregate", async () => {
  const { mesh } = await start(transfersWith());
  await (await opened(mesh.as("ana"), "acme", "ana", 100)).send(pay("late", 20));
  await reactions(mesh, "transfers", 1);
  const late = mesh.aggregate(Account, "acme", "late");
  expect([await mesh.node(late.path).get(), await mesh.node(late.path).state()]).toEqual([null, "New"]);
  await late.send({ type: "Open" }, { ifRevision: -1 });
  expect(await eventTypesOf(mesh, late.path)).toEqual(["CommandRefused", "Opened"]);
  expect(await mesh.node(late.path).get()).toMatchObject({ createdBy: "owner", content: { cents: 0 } });
});

test("a process's command keeps its outcome when it is sent again, whatever has changed since", async () => {
  const { mesh } = await start();
  // A host resends like this when it resumes the process's job, or has lost its lease without noticing.
  const target = targetAt(hostOf(mesh), { actor: "ana" }, Account.pathOf("acme", "cy"));
  const receive = (key: string) => codeOf(sendForProcess(target, { type: "Receive", cents: 1 }, key, true));
  expect(await receive("early")).toBe("NotOpen");
  const account = await opened(mesh, "acme", "cy");
  expect([await receive("early"), await receive("in time")]).toEqual(["NotOpen", "accepted"]);
  await mesh.access.revoke("acme", "ana", "Editor");
  expect([await receive("in time"), await receive("late")]).toEqual(["accepted", "AccessDenied"]);
  expect(await centsOf(account)).toBe(1);
});

test("a process has the rights of the event's actor, and never leaves the event's partition", async () => {
  const { mesh } = await start(transfersWith());
  await mesh.access.grant("zeta", "ana", "Editor");
  await mesh.access.deny("acme/vault", "ana", "Editor");
  const targets = [await opened(mesh, "zeta", "ben"), await opened(mesh, "acme/vault", "gold")];
  const from = await opened(mesh.as("ana"), "acme", "ana", 100);
  await from.send(pay("ben", 1, "zeta"));
  await from.send(pay("gold", 2, "acme/vault"));
  await reactions(mesh, "transfers", 2);
  expect(await Promise.all([from, ...targets].map(centsOf))).toEqual([100, 0, 0]);
});

test("a process with runAs has the service's rights, fails without them, and continues after a grant", async () => {
  const { mesh } = await start(transfersWith({ runAs: "service:ledger" }));
  const service = await mesh.access.createService("ledger");
  await mesh.access.deny("acme/vault", "ana", "Editor");
  const gold = await opened(mesh, "acme/vault", "gold");
  await (await opened(mesh.as("ana"), "acme", "ana", 100)).send(pay("gold", 2, "acme/vault"));
  const [{ path, failure }] = await reactions(mesh, "transfers", 1);
  expect(failure).toMatchObject({ code: "AccessDenied" });

  await mesh.access.grant("acme", service, "Editor");
  await mesh.jobs.at(path).retry();
  await mesh.jobs.at(path).result();
  expect((await mesh.audit.history(gold.path)).items.at(-1)).toMatchObject({ actor: service, onBehalfOf: "ana" });
  expect(await mesh.as("ana").jobs.at(path).get()).toMatchObject({ isWithheld: true });
  expect(await codeOf(mesh.as("ben").jobs.at(path).get())).toBe("AccessDenied");
});

test("a handler that throws fails only its own job, which can be retried once the handler is fixed", async () => {
  const billing = (isBroken: boolean) =>
    defineProcess("billing").on(Order.created(), {
      react({ id, data: { account, cents } }) {
        if (isBroken && id === "1") throw new Error("Oops");
        return [sendCommand(Account, "acme", account, { type: "Deposit", cents }), enqueueJob(echo, id)];
      },
    });
  const { heddle, mesh, options } = await start(billing(true));
  const account = await opened(mesh, "acme", "ana");
  await mesh.node(Order, "acme/orders/1").create({ account: "ana", cents: 1 });
  await mesh.node(Order, "acme/orders/2").create({ account: "ana", cents: 20 });
  await mesh.node(Order, "acme/orders/3").create({ account: "closed", cents: 300 });
  const failed = (await reactions(mesh, "billing", 3)).filter(({ failure }) => failure);
  failed.sort((a, b) => a.input.path.localeCompare(b.input.path));
  expect(failed.map(({ failure }) => failure)).toMatchObject([
    { message: "The process billing threw: Oops" },
    { code: "NotOpen" },
  ]);
  expect(await centsOf(account)).toBe(20);
  await mesh.close();

  const mended = await heddle.open({ ...options, processes: [billing(false)] });
  const closed = await opened(mended, "acme", "closed");
  for (const { path } of failed) await mended.jobs.at(path).retry();
  expect((await ended(mended, "echo", 3)).map(({ result }) => result).sort()).toEqual(["1", "2", "3"]);
  expect([await centsOf(mended.aggregate(Account, "acme", "ana")), await centsOf(closed)]).toEqual([21, 300]);
});

describe("a process with a state", () => {
  const collector = defineProcess("collector", { initial: { seen: [] as string[] } })
    .on(Order.created(), {
      key: ({ data }) => data.account,
      react: ({ id }, { seen }) => ({ state: { seen: [...seen, id] }, effects: [] }),
    })
    .on(Account.events("Opened"), {
      key: ({ id }: any) => id,
      react: ({ path }: any, state) => ({ state, effects: [enqueueJob(echo, { path, ...state })] }),
    });
  const order = (mesh, path: string) => mesh.node(Order, path).create({ account: "a", cents: 1 });

  test("keeps a state for each key and partition, in the log's order, across an export", async () => {
    const { mesh, options } = await start(collector);
    const ids = range(20).map((index) => `${(index * 7) % 20}`);
    for (const id of ids) await order(mesh.as("ana"), `acme/${id}`);
    await order(mesh.as("ben"), "zeta/z");
    await reactions(mesh, "collector", 21);
    const file = join(scratchFolder(), "log.jsonl");
    await mesh.exportLog(file);

    const copy = await install();
    const importer = await copy.open({ runJobs: false });
    await importer.importLog(file);
    await importer.close();
    const restored = await copy.open(options);
    for (const partition of ["acme", "zeta"]) await opened(restored, partition, "a");
    const results = (await ended(restored, "echo", 2)).map(({ result }) => result);
    expect(results.sort((a, b) => a.path.localeCompare(b.path)).map(({ seen }) => seen)).toEqual([ids, ["z"]]);
  });

  test.each([
    { remedy: "fixed", seen: ["1", "2", "3"] },
    { remedy: "cancelled", seen: ["1", "3"] },
  ])("holds a key's later events back until a handler that throws is $remedy", async ({ remedy, seen }) => {
    let isBroken = true;
    const fragile = defineProcess("fragile", { initial: { seen: [] as string[] } }).on(Order.created(), {
      key: ({ data }) => data.account,
      react({ id }, state) {
        if (isBroken && id === "2") throw new Error("Oops");
        return { state: { seen: [...state.seen, id] }, effects: [enqueueJob(echo, [...state.seen, id])] };
      },
    });
    const { mesh } = await start(fragile);
    for (const id of ["1", "2", "3"]) await order(mesh, `acme/${id}`);
    await mesh.node(Order, "acme/other").create({ account: "b", cents: 1 });
    expect((await ended(mesh, "echo", 2)).map(({ result }) => result).sort()).toEqual([["1"], ["other"]]);
    const stuck = await until(async () => (await mesh.jobs.list()).items.find(({ failure }) => failure));
    expect(stuck.failure.message).toMatch(/Oops\nLater events with this key wait/);

    if (remedy === "fixed") isBroken = false;
    else await mesh.jobs.at(stuck.path).cancel();
    expect((await ended(mesh, "echo", seen.length + 1)).map(({ result }) => result)).toContainEqual(seen);
  });

  test("hides the state from anyone who cannot read every node that contributed to it", async () => {
    const { mesh } = await start(collector);
    await mesh.access.deny("acme/vault", "ana", "Editor");
    await order(mesh, "acme/vault/xylophone");
    await opened(mesh.as("ana"), "acme", "a");
    const jobs = await reactions(mesh, "collector", 2);
    expect(jobs.flatMap(({ failure }) => failure?.code ?? [])).toEqual(["AccessDenied"]);
    const shown = await Promise.all(jobs.map(({ path }) => mesh.as("ana").jobs.at(path).get()));
    expect(JSON.stringify(shown)).not.toContain("xylophone");
  });
});

test("a process that could never work is refused", async () => {
  const handler = { react: () => [] };
  const process = defineProcess("p");
  expect(() => defineProcess("p", { runAs: "system" })).toThrow("No process can act as the system");
  expect(() => process.on(Account, handler)).toThrow("A process follows events such as");
  expect(() => process.on(Account.events(), handler).on(Account.events("Sent"), handler)).toThrow("two handlers");
  expect(() => process.on(Account.events(), { react: async () => [] } as any)).toThrow("not async");
  expect(() => defineProcess("p", { initial: {} }).on(Account.events(), handler as any)).toThrow("The key of p");
  const heddle = await install({ database: "unused" });
  await expect(heddle.open({ processes: [process] })).rejects.toThrow("follows no event");
  await expect(heddle.open({ processes: [transfersWith()] })).rejects.toThrow("does not know the aggregate Account");
});
