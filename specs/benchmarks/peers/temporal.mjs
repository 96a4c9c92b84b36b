import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Client } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { envNumber, hit, hitOne, jobs, steps, until, wake } from "../workloads.mjs";

Runtime.install({ logger: new DefaultLogger("ERROR"), shutdownSignals: [] });
let connection;
await until(async () => {
  connection = await NativeConnection.connect({ address: `127.0.0.1:${envNumber("TP_PORT")}` }).catch(() => null);
  return connection;
}, 500);
await until(() => connection.workflowService.describeNamespace({ namespace: "default" }).catch(() => null), 500);
const client = new Client({ connection }); // shares the worker's connection, which eager start needs
const taskQueue = "bench";
const started = [];
const worker = await Worker.create({
  connection,
  taskQueue,
  workflowsPath: fileURLToPath(new URL("temporal-workflows.mjs", import.meta.url)),
  activities: {
    step: async () => hitOne(),
    noop: async ({ id }) => {
      started.push(id);
      hit();
    },
  },
  sinks: { probe: { hit: { fn: () => hit() } } },
  maxConcurrentWorkflowTaskExecutions: 200,
  maxConcurrentActivityTaskExecutions: 200,
  maxCachedWorkflows: 1000,
  maxConcurrentWorkflowTaskPolls: envNumber("POLLERS", 8),
  maxConcurrentActivityTaskPolls: envNumber("POLLERS", 8),
});
worker.run();
const options = () => ({ taskQueue, workflowId: randomUUID(), requestEagerStart: true });

await jobs({
  variant: "standalone activity",
  enqueue(payload) {
    const id = randomUUID();
    return client.activity.start("noop", {
      id,
      taskQueue,
      args: [{ ...payload, id }],
      startToCloseTimeout: "1 minute",
    });
  },
  drained: () =>
    Promise.all(
      started
        .splice(0)
        .slice(-64)
        .map((id) => client.activity.getHandle(id).result()),
    ),
});
const handles = [];
await jobs({
  variant: "workflow",
  enqueue: async (payload) => handles.push(await client.workflow.start("noop", { ...options(), args: [payload] })),
  drained: () =>
    Promise.all(
      handles
        .splice(0)
        .slice(-64)
        .map((handle) => handle.result()),
    ),
});
await wake(undefined, async () => {
  const handle = await client.workflow.start("parked", options());
  return { signal: () => handle.signal("go"), finished: () => handle.result() };
});
await steps("activities", (i) => client.workflow.execute("three", { ...options(), args: [{ i }] }));
await steps("local activities", (i) => client.workflow.execute("threeLocal", { ...options(), args: [{ i }] }));
process.exit(0);
