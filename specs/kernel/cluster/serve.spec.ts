import { once } from "node:events";
import { install } from "../../support/installation.ts";

const statusOf = async (url: string) => (await fetch(url)).status;

test("a worker serves only its health check, and exits when its log is wiped", async () => {
  const heddle = await install({ log: "EventStoreDB", database: "unused" });
  const { child, ended } = heddle.startCli(["serve", "--port", "0", "--json"], { env: { HEDDLE_ROLE: "worker" } });
  const { url } = JSON.parse(`${(await once(child.stdout, "data"))[0]}`);
  expect(await statusOf(`${url}/health/live`)).toBe(200);
  expect(await statusOf(`${url}/`)).toBeGreaterThan(400);
  if (!heddle.faults) return;
  heddle.faults.stop();
  await heddle.faults.resume({ wiped: true });
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining("wiped, or restored from a backup") });
});

test("the role api is refused where no other host could run the jobs", async () => {
  const heddle = await install({ database: "unused" });
  const refusal = { code: 2, stderr: expect.stringContaining("HEDDLE_EVENTSTORE_URL") };
  expect(await heddle.cli("serve", "--role", "api")).toMatchObject(refusal);
});
