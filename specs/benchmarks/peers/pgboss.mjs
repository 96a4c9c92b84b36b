import pg from "pg";
import { PgBoss } from "pg-boss";
import { envNumber, hit, jobs, pgUrl } from "../workloads.mjs";

const options = { connectionString: pgUrl, max: envNumber("POOL", 10) };
const boss = await new PgBoss({ ...options, useListenNotify: true }).on("error", console.error).start();
const producer = await new PgBoss({ ...options, supervise: false, schedule: false }).on("error", console.error).start();
const db = new pg.Pool({ connectionString: pgUrl, max: 1 });

for (const queue of ["polling", "notify"]) {
  await boss.createQueue(queue, { notify: queue === "notify" });
  await boss.work(
    queue,
    {
      batchSize: envNumber("BATCH", 5000),
      localConcurrency: envNumber("WORKERS", 1),
      burstWhenBatchFull: true,
      pollingIntervalSeconds: 0.5,
      notifyPollingIntervalSeconds: 0.5,
    },
    async (batch) => batch.forEach(hit),
  );
  await jobs({
    variant: queue,
    enqueue: (data) => producer.send(queue, data),
    bulk: (payloads) =>
      producer.insert(
        queue,
        payloads.map((data) => ({ data })),
      ),
    drained: async () =>
      !(await db.query("select 1 from pgboss.job where name = $1 and state < 'completed' limit 1", [queue])).rowCount,
    before: () => db.query("truncate pgboss.job"),
    skipW3: queue === "polling", // it would only measure the 500 ms interval
  });
  await boss.offWork(queue);
}
process.exit(0);
