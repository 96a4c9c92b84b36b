// P1: the whole `heddle ingest` command into an empty data folder, start-up included.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { fixedThroughput } from "../measure.mjs";

const CLI = fileURLToPath(new URL("../../../dist/bundle/cli/main.js", import.meta.url));
const corpus = process.argv[3];
const data = join(process.env.BENCH_SCRATCH, "data");
const { mixed } = JSON.parse(readFileSync(join(corpus, "manifest.json"), "utf8"));

async function heddle(...args) {
  const command = [CLI, ...args, "--data", data, "--json"];
  return JSON.parse((await promisify(execFile)(process.execPath, command, { maxBuffer: 2 ** 30 })).stdout);
}

await heddle("ingest", join(corpus, "warm-up")); // Downloads the models, if that is still to do.
await fixedThroughput("P1", "cli", mixed.length, () => heddle("ingest", join(corpus, "mixed")), {
  before: () => rmSync(data, { recursive: true }),
  async after() {
    const documents = await heddle("documents", "--text");
    for (const { file, reference } of mixed) {
      const document = documents.find(({ paths }) => paths.some((path) => `mixed/${path}` === file));
      assert(document?.status === "indexed" && document.text.includes(reference), `${file} was not read to its end.`);
    }
  },
});
