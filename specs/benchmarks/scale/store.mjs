// Fills a data folder through a real host in which only the models are replaced.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { layoutOf } from "../../../dist/adapters/kernel/folder/layout.js";
import { openPglite } from "../../../dist/adapters/kernel/postgres/pglite.js";
import { openSqliteLog } from "../../../dist/adapters/kernel/sqlite/sqlite-log.js";
import { systemClock } from "../../../dist/adapters/kernel/system-clock.js";
import * as modules from "../../../dist/adapters/modules.js";
import { document } from "../../../dist/domain/documents/document/document.js";
import { dot, unitMean } from "../../../dist/domain/documents/labelling/vectors.js";
import { defineNodeType } from "../../../dist/domain/kernel/node/node-type.js";
import { allItems } from "../../../dist/projections/kernel/page.js";
import { Host } from "../../../dist/services/kernel/host.js";
import { OWNER } from "../../../dist/services/kernel/identities.js";
import { defineJob } from "../../../dist/services/kernel/jobs/definition.js";
import { derivedModels, letterOf, range, realVectors } from "./corpus.mjs";

/**
 * Each letter comes with this many jobs and nodes, of three events each. That makes 100 events and ten parts in all.
 */
const [JOBS_PER_LETTER, NODES_PER_LETTER] = [15, 15];
const NODES_PER_ROUND = 1_000;

export const Order = defineNodeType("Order", z.object({ status: z.string(), amount: z.number(), note: z.string() }));
export const ship = defineJob("ship")
  .input(z.object({ order: z.number() }))
  .run(() => {});

/** A node's events are a thousand positions apart, so that a replay seldom finds two of them together. */
async function writeOrders(mesh, letters, sentences) {
  const limit = pLimit(64);
  for (let first = 0; first < letters * NODES_PER_LETTER; first += NODES_PER_ROUND) {
    const numbers = range(NODES_PER_ROUND).map((n) => first + n);
    const order = (n) => mesh.node(Order, `default/orders/${n}`);
    await limit.map(numbers, (n) =>
      order(n).create({ status: "new", amount: n, note: sentences[n % sentences.length] }),
    );
    for (const status of ["paid", "shipped"])
      await limit.map(numbers, (n) => order(n).update((content) => ({ ...content, status })));
    const inputs = range((NODES_PER_ROUND * JOBS_PER_LETTER) / NODES_PER_LETTER).map((n) => ({ order: first + n }));
    await (await mesh.jobs.enqueueAll(ship, inputs)).at(-1).result();
  }
}

/** For each query, every document's exact cosine as docs/internals.md defines it, from the vectors in the log. */
async function exactCosines(host, documents, queries) {
  const cosines = queries.map(() => []);
  let [parts, windows] = [0, 0];
  for (const { node } of documents) {
    const [{ content }] = (await host.streams.read(document, node)).state.batches;
    const vectorsOfParts = (await host.readContent(node, "parts", content)).map((part) =>
      part.windows.map(({ vector }) => new Float32Array(new Uint8Array(Buffer.from(vector, "base64")).buffer)),
    );
    const means = vectorsOfParts.map(unitMean);
    parts += vectorsOfParts.length;
    windows += vectorsOfParts.flat().length;
    for (const [at, query] of queries.entries()) {
      const ofParts = vectorsOfParts.map(
        (vectors, part) => 0.7 * Math.max(...vectors.map((one) => dot(query, one))) + 0.3 * dot(query, means[part]),
      );
      cosines[at].push(Math.max(...ofParts));
    }
  }
  return { parts, windows, cosines };
}

async function fill(folder, letters, { sentences, queries }) {
  const [data, container] = [join(folder, "data"), join(folder, "letters")];
  const texts = [...sentences.keys()];
  const files = letters
    ? range(letters).map((n) => letterOf(n, texts))
    : texts.map((text, n) => ({ file: `sentence-${n}.txt`, text }));
  for (const { file, text } of files) {
    mkdirSync(dirname(join(container, file)), { recursive: true });
    writeFileSync(join(container, file), text);
  }
  mkdirSync(data, { mode: 0o700 });
  const owned = {
    log: await openSqliteLog(layoutOf(data).log),
    database: openPglite(layoutOf(data).readModels),
  };
  const ports = {
    ...owned,
    data,
    clock: systemClock,
    warn: console.error,
    cores: availableParallelism(),
    machine: { architecture: process.arch, platform: "1.0.0" },
    isSoleHost: true,
  };
  const localModels = derivedModels(sentences);
  const host = new Host(ports, Object.values(modules), { types: [Order], jobs: [ship], localModels });
  await host.ready;
  const mesh = host.meshFor(OWNER);
  await mesh.ingest(container);
  await writeOrders(mesh, letters, texts);
  const documents = await allItems((after) => mesh.documents.list({ after, limit: 1_000 }));
  const exact = await exactCosines(host.hostOf(modules.contentModule), documents, queries);
  await host.close();
  await localModels.close();
  for (const port of Object.values(owned)) await port.close();
  return { ...exact, documents: documents.map(({ node, paths, date }) => ({ node, file: paths[0], day: date.day })) };
}

/**
 * Builds a store with this many letters, or with one file per real sentence if `letters` is 0. An existing store is
 * reused.
 */
export async function storeOf(root, name, letters) {
  const folder = join(root, name);
  const facts = join(folder, "facts.json");
  if (!existsSync(facts)) {
    console.error(`Filling ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    writeFileSync(facts, JSON.stringify(await fill(folder, letters, await realVectors(root))));
  }
  return { name, folder, letters, data: join(folder, "data"), ...JSON.parse(readFileSync(facts, "utf8")) };
}
