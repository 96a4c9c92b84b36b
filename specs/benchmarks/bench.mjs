// `npm run bench`: runs Heddle and its peers, one at a time. The method is in docs/performance.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Argument, program } from "commander";
import { tableOf } from "./table.mjs";

const SYSTEM_TIME_MAX_MS = 1_800_000;
const TMPFS = 0x01021994;

const here = (file) => join(import.meta.dirname, file);
const served = (name, ...workloads) => ({ name, workloads, command: ["bash", here("peers/run.sh")] });
const reading = (name, ...workloads) => ({ name, workloads, command: ["bash", here("documents/run.sh")] });

const EXTRACTION = ["E1", "E1real", "E2docx", "E2eml", "E3", "Q"];
const NEEDING_REAL = ["E1real", "Q"];

const HEDDLE = [
  {
    name: "heddle",
    workloads: ["W1", "W1b", "W2", "W3", "W4", "W5", "W5hot"],
    command: [process.execPath, here("heddle-sdk.mjs")],
  },
  {
    name: "heddle",
    workloads: ["W1", "W1b", "W2", "W3", "W4", "W5", "W5hot", "R1"],
    command: [process.execPath, here("heddle-http.mjs")],
  },
  reading("heddle", "P1", ...EXTRACTION),
];
const PEERS = [
  served("disk", "fdatasync"),
  served("graphile", "W1", "W1b", "W3"),
  served("graphile-tuned", "W1", "W1b", "W3"),
  served("pgboss", "W1", "W1b", "W3"),
  served("bullmq", "W1", "W1b", "W3"),
  served("dbos", "W1", "W2", "W3", "W4"),
  served("restate", "W1", "W2", "W3", "W4"),
  served("temporal", "W1", "W2", "W3", "W4"),
  served("emmett", "W5", "W5hot"),
  reading("pipeline", "P1"),
  reading("tika", ...EXTRACTION),
  reading("kreuzberg", ...EXTRACTION),
  reading("xberg", ...EXTRACTION),
  reading("markitdown", "E1", "E1real", "E2docx", "E2eml", "Q"), // It has no local OCR.
  reading("unstructured", "E1", "E2docx", "E2eml", "E3", "Q"), // Without OCR, it gives no text for most real pages.
];
const WORKLOADS = [...new Set([...HEDDLE, ...PEERS].flatMap(({ workloads }) => workloads))];
const PEER_NAMES = PEERS.map(({ name }) => name).join(",");

program
  .name("npm run -s bench --")
  .addArgument(new Argument("[workloads...]", "default: all").choices(WORKLOADS))
  .option("--json", "print a line of JSON for each system, workload and variant")
  .option("--peers <names>", "the peers to run beside Heddle, or none", PEER_NAMES)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const { json, peers: peerNames } = program.opts();
const canRun = (workload) => process.env.REAL || !NEEDING_REAL.includes(workload);
if (!program.args.every(canRun))
  program.error(`For ${NEEDING_REAL.join(" and ")}, set REAL to a folder of real files.`);
const chosen = WORKLOADS.filter((one) => (program.args.length === 0 ? canRun(one) : program.args.includes(one)));
const peerNamed = (name) =>
  PEERS.find((peer) => peer.name === name) ?? program.error(`No peer is called ${name}. Choose from ${PEER_NAMES}.`);
const peers = peerNames === "none" ? [] : peerNames.split(",").map(peerNamed);

const fromCaller = (path) => resolve(process.env.INIT_CWD ?? "", path);
const cache = fromCaller(process.env.PEERS_CACHE ?? join(tmpdir(), "peers"));
mkdirSync(join(cache, "logs"), { recursive: true });
if (statfsSync(cache).type === TMPFS) program.error(`${cache} is in memory. Set PEERS_CACHE to a folder on disk.`);

const environment = {
  ...process.env,
  // Uses the default settings, and never the stores of a real installation.
  HEDDLE_EVENTSTORE_URL: "",
  HEDDLE_POSTGRES_URL: "",
  PEERS_CACHE: cache,
  PROSE: process.env.PROSE && fromCaller(process.env.PROSE),
  REAL: process.env.REAL && fromCaller(process.env.REAL),
  BENCH_PID: `${process.pid}`,
  BENCH_NODE: process.execPath,
  NODE_ENV: "production",
  DO_NOT_TRACK: "1",
};

const interrupted = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupted.abort());

const lines = [];
function record(line) {
  lines.push(line);
  if (json) console.log(JSON.stringify(line));
}

/** Runs one system in its own process group and folder, and records an error unless every workload ran. */
async function run({ name, command: [file, ...args] }, workloads) {
  console.error(`${name}: ${workloads.join(" ")}`);
  const scratch = mkdtempSync(join(cache, "data."));
  const env = { ...environment, WORKLOADS: workloads.join(","), BENCH_SCRATCH: scratch };
  const child = spawn(file, [...args, name], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const stop = () => process.kill(-child.pid);
  const timer = setTimeout(stop, SYSTEM_TIME_MAX_MS);
  interrupted.signal.onabort = stop;
  createInterface(child.stdout).on("line", (text) =>
    text.startsWith('{"peer"') ? record(JSON.parse(text)) : console.error(text),
  );
  const [code, signal] = await once(child, "close");
  clearTimeout(timer);
  interrupted.signal.onabort = null;
  rmSync(scratch, { recursive: true, force: true });
  const missing = workloads.filter((one) => !lines.some(({ peer, workload }) => peer === name && workload === one));
  if (code !== 0 || missing.length > 0) record({ peer: name, error: `exit ${code ?? signal}`, missing });
}

for (const system of [...HEDDLE, ...peers]) {
  const workloads = system.workloads.filter((workload) => chosen.includes(workload));
  if (workloads.length > 0 && !interrupted.signal.aborted) await run(system, workloads);
}
if (!json) console.log(tableOf(chosen, lines));
const failures = lines.filter(({ error }) => error);
for (const { peer, error, missing } of failures) console.error(`${peer} did not finish (${[error, ...missing]}).`);
process.exitCode = failures.length > 0 || interrupted.signal.aborted ? 1 : 0;
