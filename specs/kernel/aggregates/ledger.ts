import { defineAggregate, defineProcess, refuse, sendCommand, z } from "../../../adapters/sdk/index.ts";

const amount = z.object({ cents: z.int().positive() });
const transfer = amount.extend({ peer: z.string(), bank: z.string().optional() });

export const declaration = {
  name: "Account",
  commands: { Open: z.object({}), Deposit: amount, Transfer: transfer, Receive: amount, Refund: amount },
  internal: ["Receive", "Refund"],
  events: { Opened: z.object({}), Deposited: amount, Sent: transfer, Received: amount, Refunded: amount },
  initial: { isOpen: false, cents: 0 },
  decide(account, { type, ...fields }) {
    if (type === "Open") return account.isOpen ? [] : [{ type: "Opened" }];
    if (!account.isOpen) return refuse("NotOpen", "The account is not open.");
    if (type === "Transfer" && fields.cents > account.cents) return refuse("InsufficientFunds", "There is too little.");
    const events = { Deposit: "Deposited", Transfer: "Sent", Receive: "Received", Refund: "Refunded" };
    return [{ type: events[type], ...fields }];
  },
  evolve(account, event) {
    if (event.type === "Opened") return { ...account, isOpen: true };
    return { ...account, cents: account.cents + (event.type === "Sent" ? -event.cents : event.cents) };
  },
};

/** The account, with some parts of its declaration replaced. */
export const accountWith = (changes = {}): any => defineAggregate({ ...declaration, ...changes } as any);

export const Account = accountWith();

export const transfersWith = (options = {}) =>
  defineProcess("transfers", options).on(Account.events("Sent"), {
    react: ({ scope, data: { peer, bank = scope, cents } }: any) => [
      sendCommand(Account, bank, peer, { type: "Receive", cents }),
    ],
    refused: ({ scope, id, data: { cents } }: any) => [sendCommand(Account, scope, id, { type: "Refund", cents })],
  });

export async function opened(mesh, scope: string, id: string, cents = 0) {
  const account = mesh.aggregate(Account, scope, id);
  await account.send({ type: "Open" });
  if (cents > 0) await account.send({ type: "Deposit", cents });
  return account;
}

export const centsOf = async (account) => (await account.get()).state.cents;

export const codeOf = (work: Promise<unknown>) =>
  work.then(
    () => "accepted",
    (error) => error.reason ?? error.code,
  );

/** Ana edits in acme, and Ben in zeta. */
export async function addUsers(mesh) {
  for (const [user, partition] of Object.entries({ ana: "acme", ben: "zeta" })) {
    await mesh.access.createUser(user);
    await mesh.access.createPartition(partition);
    await mesh.access.grant(partition, user, "Editor");
  }
}
