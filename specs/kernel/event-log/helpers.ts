import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import type { Batch, EventLog, FollowOptions, NewRecord } from "../../../services/kernel/ports/event-log.ts";

export const record = (data: object = {}): NewRecord => ({
  id: randomUUID(),
  type: "Noted",
  data: JSON.stringify(data),
  metadata: JSON.stringify({ actor: "test" }),
});

export const records = (count: number, data: object = {}): NewRecord[] =>
  Array.from({ length: count }, () => record(data));

export const idsOf = (list: readonly { id: string }[]): string[] => list.map(({ id }) => id);

export const storedIds = async (log: EventLog, stream: string) => idsOf(await log.read(stream, 0, 100_000));

export const code = (expected: string) => expect.objectContaining({ name: "HeddleError", code: expected });

export async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await sleep(2);
}

/** A `follow` that advances only on request. */
export function follow(log: EventLog, options: Partial<FollowOptions> = {}) {
  const controller = new AbortController();
  const all = { prefixes: [""], after: "start" as const, signal: controller.signal, ...options };
  const iterator = log.follow(all)[Symbol.asyncIterator]();
  const batches: Batch[] = [];
  const seen = () => batches.flatMap((batch) => batch.records);
  const pullUntil = async (isEnough: () => boolean) => {
    while (!isEnough()) {
      const { value, done } = await iterator.next();
      if (done) throw new Error("The follow ended.");
      batches.push(value);
    }
    return seen();
  };
  return {
    iterator,
    batches,
    abort: () => controller.abort(),
    /** Each gives all records since the follow began. */
    caughtUp: () => pullUntil(() => batches.at(-1)?.caughtUp === true),
    reach: (count: number) => pullUntil(() => batches.reduce((sum, batch) => sum + batch.records.length, 0) >= count),
  };
}

/** Starts a process that runs `body` on the built adapters. `limits` are arguments for `ulimit`. */
export function runProgram(body: string, limits?: string) {
  const built = (path: string) => JSON.stringify(pathToFileURL(packageFile("dist", "adapters", "kernel", path)).href);
  const program = `
    import { randomUUID } from "node:crypto";
    const openSqliteLog = async (file) => (await import(${built("sqlite/sqlite-log.js")})).openSqliteLog(file);
    const openEventStoreLog = async (options) =>
      (await import(${built("eventstoredb/eventstore-log.js")})).openEventStoreLog(options);
    const record = (data = {}) => ({ id: randomUUID(), type: "Noted", data: JSON.stringify(data), metadata: "{}" });
    ${body}`;
  const node = [process.execPath, "--input-type=module", "--eval", program];
  const [command, ...args] = limits ? ["sh", "-c", `ulimit ${limits} && exec "$@"`, "sh", ...node] : node;
  let child;
  const ended = new Promise<{ exit: unknown; stdout: string; stderr: string }>((resolve) => {
    child = execFile(command, args, (error, stdout, stderr) =>
      resolve({ exit: error?.signal ?? error?.code ?? 0, stdout, stderr }),
    );
  });
  return { child, ended };
}
