import { Worker } from "node:worker_threads";
import workerpool from "workerpool";
import { workerFile } from "../../../kernel/package-files.ts";
import { type Budget, cells } from "./budget.ts";

const shared = new Int32Array(new SharedArrayBuffer(8));

/** Tells the watchdog that a page, or a similar unit of work, is done. */
export function reportProgress(): void {
  Atomics.add(shared, cells.progress, 1);
}

/** Tells the pool which page is being read, in case that hangs or crashes. 0 means no page. */
export function reportPage(page: number): void {
  reportProgress();
  workerpool.workerEmit({ page });
}

/** Makes this process a worker of the pool that started it. */
export function serve(tasks: Record<string, (...args: never[]) => unknown>): void {
  const budget: Budget = JSON.parse(process.argv[2] ?? "");
  new Worker(workerFile("documents/extractors/pool/watchdog.js"), {
    workerData: { budget, shared, hostPid: process.ppid },
    execArgv: [],
  }).unref();

  // Parsers leave rejected promises behind when they give up on a file. Those must not fail the next file.
  process.on("unhandledRejection", () => {});
  // An orderly exit waits for every thread, and one may be deep in a parser.
  process.prependListener("disconnect", () => process.kill(process.pid, "SIGKILL"));

  const watched =
    (task: (...args: never[]) => unknown) =>
    async (...args: never[]) => {
      workerpool.workerEmit({ pid: process.pid });
      reportProgress();
      Atomics.store(shared, cells.busy, 1);
      try {
        return await task(...args);
      } finally {
        Atomics.store(shared, cells.busy, 0);
      }
    };
  workerpool.worker(Object.fromEntries(Object.entries(tasks).map(([name, task]) => [name, watched(task)])));
}
