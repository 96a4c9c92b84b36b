import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openSqliteLog } from "../../adapters/kernel/sqlite/sqlite-log.ts";
import { systemClock } from "../../adapters/kernel/system-clock.ts";
import { Streams } from "../../services/kernel/streams/streams.ts";
import { install } from "./installation.ts";
import { scratchFolder } from "./scratch.ts";

export const IDLE = { runJobs: false };
export const installBare = () => install({ database: "unused" });
export const newFile = () => join(scratchFolder(), "log.jsonl");
export const linesOf = (file: string) => readFileSync(file, "utf8").trimEnd().split("\n");

export async function withMesh(heddle, work) {
  const mesh = await heddle.open(IDLE);
  return work(mesh).finally(mesh.close);
}

export async function withLog(heddle, work) {
  const log = await openSqliteLog(join(heddle.store.data, "log.sqlite"));
  const streams = new Streams(log, systemClock, () => {});
  return work(log, (kind, path, command) => streams.execute(kind, path, command, { actor: "owner" })).finally(() =>
    log.close(),
  );
}

export async function copyOf(source, target = undefined) {
  const file = newFile();
  const copy = target ?? (await installBare());
  const exported = await withMesh(source, (mesh) => mesh.exportLog(file));
  expect(await withMesh(copy, (mesh) => mesh.importLog(file))).toEqual(exported);
  return copy;
}
