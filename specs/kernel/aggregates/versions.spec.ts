import { join } from "node:path";
import { z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, inLogFile, install } from "../../support/installation.ts";
import { range, scratchFolder } from "../../support/scratch.ts";
import { Account, accountWith, centsOf, codeOf, declaration, opened } from "./ledger.ts";

const deposit = (cents: number) => ({ type: "Deposit", cents });
const path = Account.pathOf("acme", "ana");
const ALL = "namespace:acme scope:descendants";

describe("a long stream", () => {
  const evolved = { count: 0 };
  // Every rate gives the same source text.
  const paying = (rate: number) =>
    accountWith({
      version: 1,
      evolve(account, event) {
        evolved.count++;
        return { isOpen: true, cents: account.cents + rate * (event.cents ?? 0) };
      },
    });

  test("is read from a snapshot with its keys, unless evolve has changed", async () => {
    const heddle = await install();
    const first = await heddle.open({ aggregates: [paying(1)] });
    const account = await opened(first, "acme", "ana");
    await Promise.all(range(1_500).map((key) => account.send(deposit(1), { key: `${key}` })));
    expect((await first.query(Account, ALL)).items).toMatchObject([{ content: { cents: 1_500 } }]);
    await first.close();
    expect(inLogFile(heddle.store.data, "select 1 from records where stream like 'snapshot-aggregate%'")).not.toEqual(
      [],
    );

    const same = await heddle.open({ aggregates: [paying(1)] });
    evolved.count = 0;
    expect(await centsOf(same.aggregate(Account, "acme", "ana"))).toBe(1_500);
    expect(evolved.count).toBeLessThan(800);
    for (const key of ["0", "700", "1499"]) await same.aggregates.send(path, deposit(1), { key });
    expect((await same.aggregates.get(path)).revision).toBe(1_500);
    await same.close();

    const changed = await heddle.open({ aggregates: [paying(2)] });
    expect(await centsOf(changed.aggregate(Account, "acme", "ana"))).toBe(3_000);
    expect((await changed.query(Account, `${ALL} cents:3000`)).items).toHaveLength(1);
  });
});

test("a forgotten version is noticed if the change affects the first events of a stream", async () => {
  const withBonus = (bonuses: Record<number, number>) =>
    accountWith({
      version: 1,
      evolve: ({ cents }, event) => ({ isOpen: true, cents: cents + (bonuses[event.cents] ?? 0) }),
    });
  const heddle = await install();
  const first = await heddle.open({ aggregates: [withBonus({ 33: 1 })] });
  const account = await opened(first, "acme", "ana");
  await Promise.all(range(600).map(() => account.send(deposit(33))));
  expect((await first.query(Account, ALL)).items).toMatchObject([{ content: { cents: 600 } }]);
  await first.close();

  const changed = await heddle.open({ aggregates: [withBonus({ 33: 2 })] });
  expect(await centsOf(changed.aggregate(Account, "acme", "ana"))).toBe(1_200);
  expect((await changed.query(Account, ALL)).items).toMatchObject([{ content: { cents: 1_200 } }]);
});

test("without a version, a changed helper of evolve leaves no stale snapshot or stored state", async () => {
  const withBonus = (bonuses: Record<number, number>) =>
    accountWith({ evolve: ({ cents }, event) => ({ isOpen: true, cents: cents + (bonuses[event.cents] ?? 0) }) });
  const heddle = await install();
  const first = await heddle.open({ aggregates: [withBonus({ 33: 1 })] });
  // The only event that the change affects is late in its stream, and its aggregate is in the middle of the paths.
  await Promise.all(range(15).flatMap((index) => [`aa${index}`, `zz${index}`].map((id) => opened(first, "acme", id))));
  const account = await opened(first, "acme", "ana");
  await Promise.all(range(600).map((index) => account.send(deposit(index === 400 ? 33 : 2))));
  expect((await first.query(Account, `${ALL} cents:1`)).items).toHaveLength(1);
  await first.close();

  const changed = await heddle.open({ aggregates: [withBonus({ 33: 2 })] });
  expect(await centsOf(changed.aggregate(Account, "acme", "ana"))).toBe(2);
  expect((await changed.query(Account, `${ALL} cents:2`)).items).toMatchObject([{ path }]);
});

test("an older event is upcast, and a host that lacks a version says so and stores nothing", async () => {
  const heddle = await install({ database: "unused" });
  const old = await heddle.open({ aggregates: [Account] });
  await opened(old, "acme", "ana", 3);
  await old.close();

  const events = { ...declaration.events, Deposited: z.object({ cents: z.int(), currency: z.string() }) };
  const decide = (_, { cents }) => [{ type: "Deposited", cents, currency: "EUR" }];
  const forgetful = await heddle.open({ aggregates: [accountWith({ events, decide })] });
  await expect(forgetful.aggregates.get(path)).rejects.toThrow("A stored event of Account is not a valid Deposited");
  await forgetful.close();

  const upcasts = { Deposited: [({ cents }) => ({ cents: cents * 100, currency: "CHF" })] };
  const newer = await heddle.open({ aggregates: [accountWith({ events, decide, upcasts })] });
  expect((await newer.aggregates.send(path, deposit(5))).state).toEqual({ isOpen: true, cents: 305 });
  await newer.close();

  const back = await heddle.open({ aggregates: [Account] });
  await expect(back.aggregates.get(path)).rejects.toThrow("does not know version 2 of the event Deposited");
  expect(await codeOf(back.aggregates.send(path, deposit(1)))).toBe("Unavailable");
  expect(await eventTypesOf(back, path)).toEqual(["Opened", "Deposited", "Deposited"]);
  expect((await back.audit.verify()).ok).toBe(true);
});

test("a host without the module keeps the history, and fails to read a state", async () => {
  const heddle = await install();
  const first = await heddle.open({ aggregates: [Account] });
  await (await opened(first, "acme", "ana")).send(deposit(5), { key: "k" });
  await first.query(Account, ALL);
  const { digest } = await first.audit.verify();
  await first.close();

  const bare = await heddle.open();
  const file = join(scratchFolder(), "log.jsonl");
  await bare.exportLog(file);
  expect(await bare.audit.verify(digest)).toMatchObject({ ok: true, digest });
  expect(await eventTypesOf(bare, path)).toEqual(["Opened", "Deposited"]);
  const reads = [
    bare.aggregates.get(path),
    bare.aggregates.send(path, deposit(1)),
    bare.node(path).get(),
    bare.audit.stateAt(path, { revision: 0 }),
    bare.query(`${ALL} nodeType:Account cents:5`),
  ];
  const lacks = { reason: { message: expect.stringContaining("does not know the aggregate Account") } };
  expect(await Promise.allSettled(reads)).toMatchObject(reads.map(() => lacks));
  await bare.rebuild();
  expect(await bare.query(Account, ALL)).toMatchObject({ items: [], misfits: [{ path }] });
  await bare.close();

  const again = await heddle.open({ aggregates: [Account] });
  expect((await again.query(Account, `${ALL} cents:5`)).items).toHaveLength(1);

  const copy = await install({ database: "unused" });
  const importer = await copy.open({ runJobs: false });
  await importer.importLog(file);
  await importer.close();
  const restored = await copy.open({ aggregates: [Account] });
  expect(await restored.aggregates.send(path, deposit(5), { key: "k" })).toMatchObject({ revision: 1 });
});

describe("faulty user code stores nothing, and the error names it", () => {
  const withField = (field) => ({ ...declaration.events, Opened: z.object({ field }) });
  const opening = (field) => () => [{ type: "Opened", field }];
  test.each([
    ["decide of Account, given Open, threw", { decide: () => JSON.parse("{") }],
    ["read only property", { decide: (account) => [Object.assign(account, { cents: 1 })] }],
    ["not async", { decide: async () => [] }],
    ["neither a list of events nor a refusal", { decide: () => ({ type: "Opened" }) }],
    ['has the type "Closed"', { decide: () => [{ type: "Closed" }] }],
    ["is not a valid Deposited", { decide: () => [{ type: "Deposited" }] }],
    ["Opened.field is a Date", { events: withField(z.date()), decide: opening(new Date()) }],
    ["changes its own output", { events: withField(z.number().transform((n) => n * 2)), decide: opening(1) }],
    ["evolve of Account, given Opened, threw", { evolve: (account) => Object.assign(account, { cents: 1 }) }],
    ["state.cents is NaN", { evolve: () => ({ cents: Number.NaN }) }],
    ["it is not an object", { evolve: () => {} }],
  ])("%s", async (message, changes) => {
    const mesh = await (await install({ database: "unused" })).open({ aggregates: [accountWith(changes)] });
    await expect(mesh.aggregates.send(path, { type: "Open" })).rejects.toThrow(message);
    expect(await mesh.aggregates.get(path)).toEqual({ path, revision: -1, state: declaration.initial });
  });
});

test.each([
  ["its name is not", { name: "My/Account" }],
  ['the unknown field "upcast"', { upcast: {} }],
  ["its version is not", { version: "2" }],
  ["it has no events", { events: {} }],
  ["is not a z.object", { commands: { Open: z.string() }, internal: [] }],
  ['has the field "type"', { events: { Opened: z.object({ type: z.string() }) } }],
  ["Heddle writes events of the type CommandRefused", { events: { CommandRefused: z.object({}) } }],
  ["it upcasts Closed", { upcasts: { Closed: [] } }],
  ["Close is listed as internal", { internal: ["Close"] }],
  ["initial.seen is a Set", { initial: { seen: new Set() } }],
])("an invalid definition is refused with: %s", (message, changes) => {
  expect(() => accountWith(changes)).toThrow(message);
});

test("a host refuses an aggregate whose name is taken", async () => {
  const heddle = await install({ database: "unused" });
  await expect(heddle.open({ aggregates: [Account, accountWith()] })).rejects.toThrow("Two aggregates are called");
  await expect(heddle.open({ aggregates: [accountWith({ name: "job" })] })).rejects.toThrow("built-in node type");
});
