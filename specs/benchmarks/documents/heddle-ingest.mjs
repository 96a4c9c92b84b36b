// P1: as the whole `heddle ingest` command, and as a call to a mesh that has had the pipeline's warm-up.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { openMesh } from "heddle";
import { fixedThroughput } from "../measure.mjs";

const CLI = fileURLToPath(new URL("../../../dist/bundle/cli/main.js", import.meta.url));
const corpus = process.argv[3];
const [warmUp, folder] = [join(corpus, "warm-up"), join(corpus, "mixed")];
const pack = process.env.PACK ?? "generic";
const data = join(process.env.BENCH_SCRATCH, "data");
const { mixed } = JSON.parse(readFileSync(join(corpus, "manifest.json"), "utf8"));

async function heddle(...args) {
  const command = [CLI, ...args, "--data", data, "--json"];
  return JSON.parse((await promisify(execFile)(process.execPath, command, { maxBuffer: 2 ** 30 })).stdout);
}

async function checkDocuments() {
  const documents = await heddle("documents", "--text");
  for (const { file, reference } of mixed) {
    const document = documents.find(({ paths }) => paths.some((path) => `mixed/${path}` === file));
    assert(document?.status === "indexed" && document.text.includes(reference), `${file} was not read to its end.`);
  }
}

const empty = () => rmSync(data, { recursive: true });

await heddle("ingest", warmUp, "--pack", pack); // Downloads the models, if that is still to do.
await fixedThroughput("P1", "cli, with start-up", mixed.length, () => heddle("ingest", folder, "--pack", pack), {
  before: empty,
  after: checkDocuments,
});

let mesh;
await fixedThroughput("P1", "sdk", mixed.length, () => mesh.ingest(folder, { pack }), {
  async before() {
    empty();
    mesh = await openMesh({ data });
    await mesh.ingest(warmUp, { pack });
  },
  async after() {
    await mesh.close();
    await checkDocuments();
  },
});
