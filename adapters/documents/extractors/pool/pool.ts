import pLimit from "p-limit";
import type { Pool } from "workerpool";
import { HeddleError, messageOf } from "../../../../domain/kernel/errors.ts";
import { requirePackages } from "../../../kernel/optional-packages.ts";
import { mebibytes } from "../limits.ts";
import { type Budget, verdicts } from "./budget.ts";

export type PoolOptions = Budget &
  Readonly<{
    workersMax: number;
    /** Workers stop once none has had work for this long. */
    idleMsMax: number;
  }>;

/** A `fault` means that the task itself hung or killed its worker. `page` is the page that it was reading, if any. */
type Outcome<Result> = { result: Result } | { fault: string; page?: number | undefined };
type Death = Readonly<{
  cause: "memory" | "stall" | "crash" | "interruption";
  detail: string;
  page?: number | undefined;
}>;
type WorkerEvent = Readonly<{ pid?: number; page?: number; stdout?: string; stderr?: string }>;

/**
 * Runs the tasks of a script that calls `serve`. Workers are processes, since a native crash in a thread would end the
 * host.
 */
export function createPool(script: string, options: PoolOptions) {
  const { memoryBytesMax, stallMsMax } = options;
  // Tasks wait here and not in workerpool, whose own queue stalls after a worker has died.
  const inTurn = pLimit(options.workersMax);
  const busyPids = new Set<number>();
  const stopping = new Set<Promise<unknown>>();
  let workers: Pool | undefined;
  let idleTimer: NodeJS.Timeout | undefined;
  let running = 0;
  let closed = false;

  async function start(): Promise<Pool> {
    if (!workers) requirePackages("Parsing documents", "workerpool", "pdfjs-dist", "tesseract.js");
    const { default: workerpool } = await import("workerpool");
    refuseIfClosed();
    workers ??= workerpool.pool(script, {
      workerType: "process",
      maxWorkers: options.workersMax,
      emitStdStreams: true,
      forkArgs: [JSON.stringify({ memoryBytesMax, stallMsMax } satisfies Budget)],
      forkOpts: {
        serialization: "advanced",
        env: workerEnvironment(),
        // Detached from the terminal, so that Ctrl-C goes only to the host. On Windows that would open a console
        // instead.
        detached: process.platform !== "win32",
        execArgv: [`--max-old-space-size=${Math.ceil(memoryBytesMax / 2 ** 20)}`],
      },
    });
    return workers;
  }

  function stop(): void {
    if (!workers) return;
    // A worker that died while idle never reports its exit, hence the timeout.
    const stopped: Promise<unknown> = Promise.allSettled([workers.terminate(true, 2000)]).then(() =>
      stopping.delete(stopped),
    );
    stopping.add(stopped);
    workers = undefined;
  }

  function refuseIfClosed(): void {
    if (closed) throw new HeddleError("Closed", "The extractor was closed. Create another to read more files.");
  }

  async function attempt<Result>(task: string, args: unknown[]): Promise<{ result: Result } | Death> {
    const pool = await start();
    refuseIfClosed();
    let pid: number | undefined;
    let page: number | undefined;
    let lastOutput = "";
    const on = (event: WorkerEvent) => {
      if (event.pid) {
        pid = event.pid;
        busyPids.add(pid);
      }
      page = event.page ?? page;
      lastOutput = (lastOutput + (event.stderr ?? "")).slice(-8192);
    };
    try {
      return { result: await pool.exec(task, args, { on }) };
    } catch (error) {
      refuseIfClosed();
      const message = messageOf(error);
      if (pid === undefined || !message.includes("terminated Unexpectedly")) {
        return { cause: "interruption", detail: message };
      }
      return { ...deathOf(message, lastOutput), page };
    } finally {
      if (pid) busyPids.delete(pid);
    }
  }

  return {
    async run<Result>(task: string, args: unknown[]): Promise<Outcome<Result>> {
      clearTimeout(idleTimer);
      running++;
      try {
        const outcome = await inTurn(async () => {
          const first = await attempt<Result>(task, args);
          // The system, or an earlier task, may have caused the crash. The task is at fault only if it happens again.
          return "cause" in first && first.cause !== "stall" ? attempt<Result>(task, args) : first;
        });
        if ("result" in outcome) return outcome;
        const { page } = outcome;
        switch (outcome.cause) {
          case "memory":
            return { page, fault: `The parser needed more than ${mebibytes(memoryBytesMax)} of memory.` };
          case "stall":
            return { page, fault: `The parser made no progress for ${stallMsMax / 1000} s.` };
          case "crash":
            return { page, fault: `The parser crashed (${outcome.detail}).` };
          case "interruption":
            throw new HeddleError("Unavailable", `No parser could be run. Check the installation. ${outcome.detail}`);
        }
      } finally {
        if (--running === 0 && !closed) idleTimer = setTimeout(stop, options.idleMsMax).unref();
      }
    },

    async close(): Promise<void> {
      closed = true;
      clearTimeout(idleTimer);
      stop();
      for (const pid of busyPids) kill(pid);
      await Promise.all(stopping);
    },
  };
}

function deathOf(exitMessage: string, lastOutput: string): Death {
  const signal = /signalCode: `(SIG\w+)`/.exec(exitMessage)?.[1];
  const detail = signal ?? `exit code ${/exitCode: `(\d+)`/.exec(exitMessage)?.[1]}`;
  if (lastOutput.includes(verdicts.stall)) return { cause: "stall", detail };
  if (lastOutput.includes(verdicts.memory) || lastOutput.includes("heap out of memory")) {
    return { cause: "memory", detail };
  }
  // A service manager sends SIGTERM to every process of a service that it stops.
  return { cause: signal === "SIGTERM" ? "interruption" : "crash", detail };
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // The process has just exited.
  }
}

/** Parsers get none of the host's secrets, and the host's time zone and fonts do not affect results. */
function workerEnvironment(): NodeJS.ProcessEnv {
  const { PATH, LD_LIBRARY_PATH, SystemRoot } = process.env;
  return { PATH, LD_LIBRARY_PATH, SystemRoot, TZ: "UTC", DISABLE_SYSTEM_FONTS_LOAD: "1", MALLOC_ARENA_MAX: "2" };
}
