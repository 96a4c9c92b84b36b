import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";
import { envNumber, hit, hitOne, jobs, steps, until, wake } from "../workloads.mjs";

process.env.RESTATE_LOGGING = "ERROR";
const restate = await import("@restatedev/restate-sdk");
const INGRESS = envNumber("RT_PORT"),
  ADMIN = INGRESS + 1,
  ENDPOINT = INGRESS + 3;

const agent = new http.Agent({ keepAlive: true });
const post = (port, path, body) =>
  new Promise((resolve, reject) => {
    const headers = { "content-type": "application/json", accept: "application/json" };
    http
      .request({ host: "127.0.0.1", port, path, method: "POST", agent, headers }, (res) => {
        let text = "";
        res
          .on("data", (chunk) => {
            text += chunk;
          })
          .on("end", () =>
            res.statusCode < 300
              ? resolve(text && JSON.parse(text))
              : reject(new Error(`${path}: ${res.statusCode} ${text}`)),
          );
      })
      .on("error", reject)
      .end(JSON.stringify(body));
  });

async function three(ctx) {
  let done = 0;
  for (const name of ["a", "b", "c"]) done += await ctx.run(name, hitOne);
  return done;
}
let awakeable;
async function parked(ctx) {
  const { id, promise } = ctx.awakeable();
  awakeable = id;
  hit();
  await promise;
  hit();
}
const services = [
  restate.service({
    name: "bench",
    handlers: { noop: async () => hit(), three, parked },
    options: { journalRetention: 0 },
  }),
  restate.workflow({ name: "flow", handlers: { run: three } }),
];
await once(http2.createServer(restate.createEndpointHandler({ services })).listen(ENDPOINT, "127.0.0.1"), "listening");
const succeeds = (promise) =>
  promise.then(
    () => true,
    () => false,
  );
await until(() => succeeds(post(ADMIN, "/deployments", { uri: `http://127.0.0.1:${ENDPOINT}` })), 500);
await until(() => succeeds(post(INGRESS, "/bench/noop", {})), 500);

await jobs({
  enqueue: (payload) => post(INGRESS, "/bench/noop/send", payload),
  drained: async () =>
    !(
      await post(ADMIN, "/query", { query: "select id from sys_invocation_status where status != 'completed' limit 1" })
    ).rows.length,
  idle: () => sleep(5, true), // the query above is too heavy to run between latency samples
});
await wake(undefined, async () => {
  const result = post(INGRESS, "/bench/parked", {});
  return { signal: () => post(INGRESS, `/restate/awakeables/${awakeable}/resolve`, 1), finished: () => result };
});
await steps("service handler", (i) => post(INGRESS, "/bench/three", { i }));
await steps("workflow", (i) => post(INGRESS, `/flow/${randomUUID()}/run`, { i }));
process.exit(0);
