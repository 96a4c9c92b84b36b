// Accounts take commands, a process moves money between them, and a projection keeps their balances in a table.
//
//   npx jiti examples/ledger.ts
import {
  CommandRefusedError,
  defineAggregate,
  defineModule,
  defineProcess,
  defineProjection,
  openMesh,
  refuse,
  sendCommand,
  sql,
  z,
} from "heddle";

const amount = z.object({ cents: z.int().positive() });
const transfer = amount.extend({ peer: z.string() });

const Account = defineAggregate({
  name: "Account",
  commands: { Open: z.object({}), Deposit: amount, Transfer: transfer, Receive: transfer, Refund: transfer },
  internal: ["Receive", "Refund"],
  events: { Opened: z.object({}), Deposited: amount, Sent: transfer, Received: transfer, Refunded: transfer },
  initial: { isOpen: false, cents: 0 },
  decide(account, command, { id }) {
    if (command.type === "Open") return account.isOpen ? [] : [{ type: "Opened" }];
    if (!account.isOpen) return refuse("NotOpen", `${id} has no account.`);
    switch (command.type) {
      case "Deposit":
        return [{ ...command, type: "Deposited" }];
      case "Transfer":
        if (command.cents > account.cents) return refuse("InsufficientFunds", `${id} has only ${account.cents} cents.`);
        return [{ ...command, type: "Sent" }];
      case "Receive":
        return [{ ...command, type: "Received" }];
      case "Refund":
        return [{ ...command, type: "Refunded" }];
    }
  },
  evolve(account, event) {
    if (event.type === "Opened") return { ...account, isOpen: true };
    return { ...account, cents: account.cents + (event.type === "Sent" ? -event.cents : event.cents) };
  },
});

// It has the rights of a service, so a customer needs none on the account that they pay.
const transfers = defineProcess("transfers", { runAs: "service:ledger" }).on(Account.events("Sent"), {
  react: ({ scope, id, data }) => [sendCommand(Account, scope, data.peer, { ...data, type: "Receive", peer: id })],
  refused: ({ scope, id, data }) => [sendCommand(Account, scope, id, { ...data, type: "Refund" })],
});

// A query sees only the rows of the accounts that its caller may read.
const balances = defineProjection("balances", {
  version: 1,
  tables: { accounts: { columns: { id: "text", cents: "bigint" } } },
})
  .on(Account, ({ id, state }, { accounts }) => [accounts.put({ id, cents: state.cents })])
  .query("all", {
    row: z.object({ id: z.string(), cents: z.int() }),
    sql: () => sql`select id, cents from accounts order by id`,
  });

const ledger = defineModule({ name: "ledger", aggregates: [Account], processes: [transfers], projections: [balances] });

const mesh = await openMesh({ data: `.heddle-examples/ledger-${Date.now()}`, modules: [ledger] });
await mesh.access.createPartition("bank");
await mesh.access.grant("bank", await mesh.access.createService("ledger"), "Editor");
for (const customer of ["ana", "ben"]) {
  await mesh.access.createUser(customer);
  await mesh.access.grant(Account.pathOf("bank", customer), customer, "Editor");
  await mesh.as(customer).aggregate(Account, "bank", customer).send({ type: "Open" });
}

const ana = mesh.as("ana").aggregate(Account, "bank", "ana");
await ana.send({ type: "Deposit", cents: 10_000 });
await ana.send({ type: "Transfer", peer: "ben", cents: 50_000 }).catch((error) => {
  if (!(error instanceof CommandRefusedError)) throw error;
  console.log(`${error.reason}: ${error.message}`);
});

// The second of these is a resend, and moves no money.
await ana.send({ type: "Transfer", peer: "ben", cents: 3_000 }, { key: "rent-may" });
await ana.send({ type: "Transfer", peer: "ben", cents: 3_000 }, { key: "rent-may" });

// Nobody has this account, so the money comes back. One account's transfers are carried out in their order.
await ana.send({ type: "Transfer", peer: "nobody", cents: 500 });
await new Promise<void>((resolve) => {
  mesh.node(Account, ana.path).changes$.subscribe((account) => account?.content.cents === 7_000 && resolve());
});

console.log((await mesh.audit.history(ana.path)).items.map(({ type }) => type).join(", "));
for (const { id, cents } of await mesh.projections.query(balances, "all")) console.log(`${id} has ${cents} cents`);

await mesh.close();
