import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Log } from "../http/log.ts";
import { layoutOf } from "../kernel/folder/layout.ts";
import type { MeshOptions, OpenMesh } from "../sdk/owners-mesh.ts";
import { storeSettings } from "../sdk/settings.ts";
import { exitCodeOf } from "./exit.ts";
import { forward } from "./forward.ts";
import { firstInterrupt } from "./interrupt.ts";
import type { Parsed } from "./program.ts";
import type { Call } from "./task.ts";
import type { ProcessTerminal } from "./terminal.ts";

const interrupted = new AbortController();

const RETRY_MS = 50;
const HOST_WAIT_MS = 60_000;

/** Stops the host gracefully, so that its jobs do not use up an attempt. */
async function closeOnInterrupt(mesh: OpenMesh, terminal: ProcessTerminal, log: Log | undefined): Promise<void> {
  const signal = await firstInterrupt();
  if (log) log.info({ signal }, "Stopping");
  else await terminal.complain("Stopping. Run the same command again to resume.");
  terminal.mute();
  interrupted.abort();
  await mesh.close().finally(() => process.exit(log ? 0 : 128 + constants.signals[signal]));
}

/** Runs a task on the data folder's host. If there is none, this process is the host until the task ends. */
export async function perform(
  { task, data, module, url, token, json }: Parsed,
  call: Call,
  terminal: ProcessTerminal,
): Promise<number> {
  const output = { terminal, json, workingFolder: call.workingFolder, signal: interrupted.signal };
  if (task.access === "none") return exitCodeOf(() => task.run(output), terminal);
  const mustHost = task.access === "hosts" || task.access === "serves";
  if (url) {
    if (mustHost)
      throw new HeddleError(
        "InvalidArgument",
        "This command starts a host, so it cannot use --url or HEDDLE_URL. Pass --data instead.",
      );
    const { withRemote } = await import("./remote.ts");
    return exitCodeOf(() => withRemote(url, token, output, task.run), terminal);
  }

  // By default V8 optimises much of PGlite that a command runs only briefly, which costs a second of a core.
  (await import("node:v8")).setFlagsFromString("--wasm-tiering-budget=100000000");
  const log = task.access === "serves" ? (await import("../http/log.ts")).createLog() : undefined;
  const settings = storeSettings({ data }, call.workingFolder);
  if (task.leavesJobsToOthers && !settings.eventStoreUrl) {
    throw new HeddleError(
      "InvalidArgument",
      "A host with the role api runs no jobs, so it needs a cluster. Set HEDDLE_EVENTSTORE_URL, or use the role both.",
    );
  }
  const layout = layoutOf(settings.data);
  const hostOptions = async (): Promise<MeshOptions> => ({
    ...(module && (await (await import("./user-module.ts")).loadUserModule(resolve(call.workingFolder, module)))),
    ...settings,
    runJobs: (task.access === "runs jobs" || mustHost) && !task.leavesJobsToOthers,
    isServing: task.access === "serves",
    warn: log && ((what, error) => log.warn({ error }, what)),
    onlyJobType: task.onlyJobType,
  });
  function runAsHost(mesh: OpenMesh) {
    void closeOnInterrupt(mesh, terminal, log);
    const halted = once(mesh.halted, "abort").then(() => mesh.halted.throwIfAborted());
    const run = () => Promise.race([task.run({ ...output, mesh, local: () => mesh }), halted]);
    return exitCodeOf(run, terminal).finally(mesh.close);
  }
  if (mustHost) return runAsHost(await (await import("../sdk/open-mesh.ts")).openMesh(await hostOptions()));

  if (task.access === "reads" && !settings.eventStoreUrl && !existsSync(layout.log)) {
    throw new HeddleError(
      "NodeNotFound",
      `There is no data in ${settings.data}. Run heddle ingest first, or pass --data.`,
    );
  }
  for (let deadline = performance.now() + HOST_WAIT_MS; performance.now() < deadline; await sleep(RETRY_MS)) {
    const outcome = await forward(settings.data, call, terminal);
    if (typeof outcome === "number") return outcome;
    if (outcome === "begun") deadline = performance.now() + HOST_WAIT_MS;

    const { tryOpenMesh } = await import("../sdk/open-mesh.ts");
    const mesh = await tryOpenMesh(await hostOptions());
    if (mesh) return runAsHost(mesh);
  }
  throw new HeddleError(
    "FolderInUse",
    `The host of ${settings.data} does not answer, or runs no jobs. Stop it, and try again.`,
  );
}
