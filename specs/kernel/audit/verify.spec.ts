import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { inLogFile, install } from "../../support/installation.ts";

const Account = defineNodeType("Account", z.object({ balance: z.number() }));

async function bookkeeping() {
  const heddle = await install();
  const mesh = await heddle.open();
  for (const name of ["a", "b"]) {
    const account = mesh.node(Account, `bank/${name}`);
    await account.create({ balance: 100 });
    for (const balance of [200, 300]) await account.update(() => ({ balance }));
  }
  const { digest } = await mesh.audit.verify();
  await mesh.node(Account, "bank/later").create({ balance: 1 });
  await mesh.close();
  return { heddle, digest };
}

test("a log that has only grown verifies against an earlier digest", async () => {
  const { heddle, digest } = await bookkeeping();
  expect(await heddle.json("audit", "verify", "--digest", digest)).toMatchObject({ ok: true, events: 8 });
  expect((await heddle.cli("audit", "verify", "--digest", "nonsense")).code).toBe(2);
});

const eventOfA = (revision: number) => `stream = 'node-bank/a' and revision = ${revision}`;

test.each([
  ["changing an event", `update records set data = replace(data, '200', '999') where ${eventOfA(1)}`, "alone"],
  [
    "changing who wrote it",
    `update records set metadata = replace(metadata, 'owner', 'other') where ${eventOfA(0)}`,
    "alone",
  ],
  ["garbling an event", `update records set data = 'x' where ${eventOfA(2)}`, "alone"],
  ["removing an event", `delete from records where ${eventOfA(1)}`, "alone"],
  [
    "changing a stream's last event",
    `update records set data = replace(data, '300', '999') where ${eventOfA(2)}`,
    "digest",
  ],
  ["reordering events", `update records set position = 100 where ${eventOfA(2)}`, "digest"],
  ["dropping a stream's tail", `delete from records where ${eventOfA(2)}`, "digest"],
  ["dropping a stream", "delete from records where stream = 'node-bank/a'", "digest"],
])("%s fails verification", async (_, tamper, shownBy) => {
  const { heddle, digest } = await bookkeeping();
  inLogFile(heddle.store.data, tamper);
  const { audit } = await heddle.open({ runJobs: false });
  expect((await audit.verify()).ok).toBe(shownBy === "digest");
  expect((await audit.verify(digest)).ok).toBe(false);
});
