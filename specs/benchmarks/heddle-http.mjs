// W1 to W5 through the remote SDK, to a host in another process, and R1: reads during an ingestion.
import { fork } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fakerEN as faker } from "@faker-js/faker";
import { connectMesh } from "heddle/client";
import { appOf, runWorkloads } from "./heddle-app.mjs";
import { envNumber, latency } from "./measure.mjs";
import { hit, hitAt } from "./workloads.mjs";

const host = fork(join(import.meta.dirname, "heddle-http-host.mjs"));
const [{ url, token }] = await once(host, "message");
host.on("message", ({ hits = 0, lastMs }) => {
  for (let left = hits; left > 0; left--) hitAt(lastMs);
});
const mesh = await connectMesh({ url, token });

function writeLetters(folder) {
  faker.seed(1);
  const sentence = () => `${faker.person.fullName()} of ${faker.company.name()} wrote: ${faker.hacker.phrase()}`;
  mkdirSync(folder);
  for (let number = 0; number < envNumber("R1_DOCUMENTS", 5_000); number++) {
    writeFileSync(join(folder, `${number}.html`), Array.from({ length: 30 }, () => `<p>${sentence()}</p>`).join("\n"));
  }
}

async function attach(folder) {
  host.send({ folder });
  for await (const [{ binding }] of on(host, "message")) if (binding) return binding;
}

/** One figure for each kind of read: from the log, from the read models, and through the embedding model too. */
async function readsDuringIngestion() {
  const folder = join(process.env.BENCH_SCRATCH, "letters");
  writeLetters(folder);
  const binding = await attach(folder);
  await mesh.storage.initialize(binding);
  while (!(await mesh.storage.counts(binding)).indexed) await sleep(100);
  const reads = {
    "http node": () => mesh.node(`Admin/Storage/${binding}`).get(),
    "http list": () => mesh.documents.list({ limit: 20 }),
    "http search": () => mesh.documents.search("who wants to bypass the firewall"),
  };
  for (const [variant, read] of Object.entries(reads)) {
    await latency("R1", variant, async () => {
      await sleep(5);
      const start = performance.now();
      await read();
      return performance.now() - start;
    });
  }
  const { state } = await mesh.storage.status(binding);
  if (state !== "ingesting")
    throw new Error(`The ingestion is ${state}, but it must keep running during all the reads. Raise R1_DOCUMENTS.`);
}

try {
  await runWorkloads("http", mesh, appOf(hit));
  if (process.env.WORKLOADS.split(",").includes("R1")) await readsDuringIngestion();
} finally {
  await mesh.close();
  host.disconnect();
}
