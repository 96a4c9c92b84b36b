// How ingestion scales with the number of files: `node many-files.mjs 2000 20000`. Linux only, as it reads /proc.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/bundle/cli/main.js", import.meta.url));

/** The resident memory of a process and its descendants: the host with its parsers and models. */
function mebibytesOf(pid) {
  try {
    const own = Number(readFileSync(`/proc/${pid}/statm`, "utf8").split(" ")[1]) / 256;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return Math.round(children.reduce((sum, child) => sum + mebibytesOf(child), own));
  } catch {
    return 0; // It has just exited.
  }
}

async function ingest(folder, data) {
  const start = performance.now();
  const child = spawn(process.execPath, [MAIN, "ingest", folder, "--data", data, "--json"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  let peakMiB = 0;
  const watch = setInterval(() => (peakMiB = Math.max(peakMiB, mebibytesOf(child.pid))), 500);
  const [output] = await Promise.all([text(child.stdout), once(child, "exit")]);
  clearInterval(watch);
  return { ...JSON.parse(output), ms: performance.now() - start, peakMiB };
}

for (const files of process.argv.slice(2).map(Number)) {
  const scratch = mkdtempSync(join(tmpdir(), "heddle-files-"));
  const [folder, data] = [join(scratch, "files"), join(scratch, "data")];
  for (let n = 0; n < files; n++) {
    mkdirSync(join(folder, `${n % 40}`), { recursive: true });
    writeFileSync(join(folder, `${n % 40}/${n}.txt`), `Parcel ${n} left the depot.`);
  }
  const first = await ingest(folder, data);
  const again = await ingest(folder, data);
  if (first.parsed !== files || again.parsed !== 0)
    throw new Error(`Parsed ${first.parsed}, and then ${again.parsed}.`);
  const msPerFile = Number((first.ms / files).toFixed(1));
  console.log(JSON.stringify({ files, msPerFile, peakMiB: first.peakMiB, rerunMs: Math.round(again.ms) }));
  rmSync(scratch, { recursive: true });
}
