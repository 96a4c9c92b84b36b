// This is compiled against the built package, and never run. The compiler fails if a marked line has no error.
import {
  call,
  defineAggregate,
  defineJob,
  defineModule,
  defineNodeType,
  defineProcess,
  defineProjection,
  enqueueJob,
  openMesh,
  sendCommand,
  sql,
  z,
} from "heddle";
import { approvalsModule, type Caller, documentsModule, type Kernel } from "heddle/module";

const Claim = defineNodeType("Claim", z.object({ amount: z.number(), notes: z.array(z.string()).default([]) }));
const settle = defineJob("settle")
  .input(z.object({ claim: z.string() }))
  .run(async (_, { claim }) => claim.length);

const mesh = await openMesh({ types: [Claim], jobs: [settle] });
const claim = mesh.node(Claim, "acme/claims/1");

await claim.create({ amount: 1 });
// @ts-expect-error: the amount is a number.
await claim.create({ amount: "1" });
// @ts-expect-error: the amount is missing.
await claim.createIfAbsent({});
// @ts-expect-error: there is no such detail.
await claim.create({ amount: 1 }, { title: "Roof" });

await claim.update((draft) => void draft.notes.push("called back"));
// @ts-expect-error: notes are strings.
await claim.update((draft) => void draft.notes.push(1));
// @ts-expect-error: a recipe is not async.
await claim.update(async (draft) => void draft.notes.push("later"));

await claim.mergePatch({ amount: 2, notes: null });
// @ts-expect-error: there is no such field.
await claim.mergePatch({ amuont: 2 });

for (const { content } of (await mesh.query(Claim, `namespace:${claim.path}`)).items) content.amount.toFixed();
// @ts-expect-error: content may have been left out.
for (const { content } of (await mesh.query(Claim, "select:name")).items) content.amount.toFixed();
const united = mesh.syncedQuery(Claim, ["amount:1", "select:name"]);
// @ts-expect-error: one of the queries may leave content out.
united.subscribe(({ items }) => items.map(({ content }) => content.amount));

await mesh.jobs.enqueue(settle, { claim: claim.path });
// @ts-expect-error: the claim is a path.
await mesh.jobs.enqueue(settle, { claim: 1 });
// @ts-expect-error: the input is missing.
await mesh.jobs.enqueue(settle);

const Counter = defineAggregate({
  name: "Counter",
  commands: { Add: z.object({ amount: z.number() }), Reset: z.object({}) },
  events: { Added: z.object({ amount: z.number() }), WasReset: z.object({}) },
  initial: { total: 0 },
  // @ts-expect-error: Added has an amount.
  decide: (_, command) => (command.type === "Add" ? [{ type: "Added" }] : [{ type: "WasReset" }]),
  evolve: (state, event) => ({ total: event.type === "Added" ? state.total + event.amount : 0 }),
});
const counter = mesh.aggregate(Counter, "acme", "1");
(await counter.send({ type: "Reset" })).state.total.toFixed();
// @ts-expect-error: there is no such command.
await counter.send({ type: "Subtract", amount: 1 });
// @ts-expect-error: the amount is a number.
await counter.send({ type: "Add", amount: "1" });
// @ts-expect-error: there is no such event.
Counter.events("Add");

defineProcess("mirror")
  .on(Counter.events("Added"), {
    react: ({ scope, data }) => [sendCommand(Counter, scope, "2", { type: "Add", amount: data.amount })],
  })
  // @ts-expect-error: WasReset has no amount.
  .on(Counter.events("WasReset"), { react: ({ data }) => [enqueueJob(settle, { claim: data.amount.toFixed() })] })
  // @ts-expect-error: the claim is a path.
  .on(Claim.created(), { react: ({ data }) => [enqueueJob(settle, { claim: data.amount })] });

const greeter = defineModule({
  name: "greeter",
  operations: {
    greetings: {
      make: call("GET /greetings", {
        summary: "Greet someone",
        args: { name: z.string() },
        method: () => async (name: string) => `Hello, ${name}`,
      }),
    },
  },
});
(await mesh.module(greeter).greetings.make("Ana")).toUpperCase();
// @ts-expect-error: the name is a string.
await mesh.module(greeter).greetings.make(1);

const amounts = defineProjection("amounts", { version: 1, tables: { claims: { columns: { amount: "numeric" } } } })
  // @ts-expect-error A deleted node has no state.
  .on(Claim, ({ state }, { claims }) => [claims.put({ amount: state.amount })])
  // @ts-expect-error The table has no such column.
  .on(Claim, ({ data }, { claims }) => [claims.put({ amount: 1, notes: data.notes })])
  .query("above", {
    input: z.object({ least: z.number() }),
    row: z.object({ amount: z.number() }),
    sql: ({ least }) => sql`select amount from claims where amount >= ${least}`,
  });
// @ts-expect-error A query must be built with the sql tag, and cannot be a plain string.
amounts.query("text", { row: z.object({}), sql: () => "select 1" });
(await mesh.projections.query(amounts, "above", { least: 1 }))[0]?.amount.toFixed();
// @ts-expect-error The projection has no such query.
await mesh.projections.query(amounts, "below", { least: 1 });
// @ts-expect-error The query needs its input.
await mesh.projections.query(amounts, "above");
// @ts-expect-error Its rows have no such field.
(await mesh.projections.query(amounts, "above", { least: 1 }))[0]?.path;

const cents = z.object({ cents: z.int() });
const till = { name: "Till", commands: { Sell: cents, Refund: cents }, events: { Sold: cents }, initial: { cents: 0 } };
const Till = defineAggregate({
  ...till,
  internal: ["Refund"],
  // @ts-expect-error: the last upcast must return the current fields.
  upcasts: { Sold: [(v1: { euros: number }) => ({ euros: v1.euros })] },
  decide: () => [],
  // @ts-expect-error: the state is frozen.
  evolve: (state) => ({ cents: ++state.cents }),
});
await mesh.aggregate(Till, "acme", "1").send({ type: "Sell", cents: 1 });
sendCommand(Till, "acme", "1", { type: "Refund", cents: 1 });
// @ts-expect-error: only a process may send an internal command.
await mesh.aggregate(Till, "acme", "1").send({ type: "Refund", cents: 1 });
defineProcess("reset").on(Counter.events("WasReset"), {
  // @ts-expect-error: WasReset has no fields.
  react: ({ data }) => [enqueueJob(settle, { claim: data.claim })],
});
// @ts-expect-error: the table has no such column.
defineProjection("days", { version: 1, tables: { days: { columns: { day: "date" }, key: ["date"] } } });

// @ts-expect-error: the method's answer does not fit the output.
call("GET /count", { summary: "Count", output: z.string(), method: () => async () => 1 });

const rates = defineModule({ name: "rates", start: () => ({ provides: { rate: 2 } }) });
type WithRate = Kernel & { rate: number };
const get = call("GET /rate", {
  summary: "Rate",
  method:
    ({ host }: Caller<WithRate>) =>
    async () =>
      host.rate,
});
defineModule({
  name: "prices",
  needs: [documentsModule, rates],
  operations: { prices: { get } },
  start: (host) => ({ provides: { price: host.rate.toFixed() } }),
});
// @ts-expect-error: the operation's host needs the module rates.
defineModule({ name: "prices", needs: [approvalsModule], operations: { prices: { get } } });
// @ts-expect-error: the host of start needs the module rates.
defineModule({ name: "prices", start: (host: WithRate) => ({ provides: { price: host.rate } }) });
