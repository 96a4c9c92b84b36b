import { setTimeout as sleep } from "node:timers/promises";
import { Logger, makeWorkerUtils, run } from "graphile-worker";
import pg from "pg";
import { envNumber, hit, jobs, pgUrl } from "../workloads.mjs";

const batching = {
  localQueue: { size: 500 },
  completeJobBatchDelay: envNumber("COMPLETE_DELAY", 250),
  failJobBatchDelay: 250,
};
const logger = new Logger(() => (level, message) => level === "error" && console.error(message));
const worker = { connectionString: pgUrl, concurrentJobs: envNumber("WORKERS", 24), maxPoolSize: 25 };
await run({
  logger,
  noHandleSignals: true,
  taskList: { noop: async () => hit() },
  preset: { worker: process.argv[2] === "graphile-tuned" ? { ...worker, ...batching } : worker },
});
const utils = await makeWorkerUtils({ logger, connectionString: pgUrl, maxPoolSize: envNumber("POOL", 10) });
const db = new pg.Pool({ connectionString: pgUrl, max: 1 });

await jobs({
  enqueue: (payload) => utils.addJob("noop", payload),
  bulk: (payloads) => utils.addJobs(payloads.map((payload) => ({ identifier: "noop", payload }))),
  drained: async () => !(await db.query("select 1 from graphile_worker._private_jobs limit 1")).rowCount,
  idle: () => sleep(2, true), // do not wait out the completion batch between latency samples
  before: () => db.query("vacuum graphile_worker._private_jobs"),
});
process.exit(0);
