// The host process for heddle-http.mjs. It reports how often its handlers have run, and when.

import { join } from "node:path";
import { openMesh } from "heddle";
import { appOf } from "./heddle-app.mjs";
import { nowMs } from "./workloads.mjs";

let hits = 0;
let lastMs;
function report() {
  process.send({ hits, lastMs });
  hits = 0;
}
function hit() {
  lastMs = nowMs();
  if (hits++ === 0) setImmediate(report);
}

const mesh = await openMesh({ data: join(process.env.BENCH_SCRATCH, "data"), ...appOf(hit) });
const { url } = await mesh.serve({ port: 0 });
process.send({ url, token: (await mesh.tokens.create()).token });
process.on("message", async ({ folder }) => process.send({ binding: (await mesh.storage.attachFolder(folder)).name }));
process.on("disconnect", mesh.close);
