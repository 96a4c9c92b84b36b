import { DBOS } from "@dbos-inc/dbos-sdk";
import pg from "pg";
import { envNumber, hit, hitOne, jobs, pgUrl, steps, wake } from "../workloads.mjs";

const noop = DBOS.registerWorkflow(async () => hit(), { name: "noop" });
const three = DBOS.registerWorkflow(
  async () => {
    let done = 0;
    for (const name of ["a", "b", "c"]) done += await DBOS.runStep(async () => hitOne(), { name });
    return done;
  },
  { name: "three" },
);
const parked = DBOS.registerWorkflow(
  async () => {
    hit();
    await DBOS.recv("go", 60);
    hit();
  },
  { name: "parked" },
);

DBOS.setConfig({
  name: "bench",
  systemDatabaseUrl: pgUrl,
  systemDatabasePoolSize: envNumber("POOL", 20),
  logLevel: "error",
  enableOTLP: false,
});
await DBOS.launch();
const db = new pg.Pool({ connectionString: pgUrl, max: 1 });
const drained = async () =>
  !(await db.query("select 1 from dbos.workflow_status where status in ('ENQUEUED', 'PENDING') limit 1")).rowCount;
const before = () => db.query("vacuum analyze dbos.workflow_status");

await jobs({ variant: "direct start", enqueue: (payload) => DBOS.startWorkflow(noop)(payload), drained, before });
await steps(undefined, (i) => three({ i }));
await wake(undefined, async () => {
  const handle = await DBOS.startWorkflow(parked)();
  return { signal: () => DBOS.send(handle.workflowID, 1, "go"), finished: () => handle.getResult() };
});
await DBOS.registerQueue("noop", { minPollingIntervalMs: envNumber("POLL_MS", 10) });
await jobs({
  variant: "queue",
  enqueue: (payload) => DBOS.startWorkflow(noop, { queueName: "noop" })(payload),
  drained,
  before,
});
process.exit(0);
