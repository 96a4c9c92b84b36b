import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, rename, rm, stat } from "node:fs/promises";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import { ARCHIVE_START } from "../../../services/kernel/audit/archive.ts";
import { exportLog, type Transfer } from "../../../services/kernel/audit/export.ts";
import { checkLogIsWhole, importLog } from "../../../services/kernel/audit/import.ts";
import type { Kernel } from "../../../services/kernel/kernel.ts";

/** Only an empty file or an earlier export may be overwritten, so that a mistyped name cannot destroy the event log. */
async function checkReplaceable(file: string): Promise<void> {
  const found = await stat(file).catch((error) => (hasCode(error, "ENOENT") ? undefined : Promise.reject(error)));
  if (!found) return;
  const start = found.isFile() && (await text(createReadStream(file, { end: ARCHIVE_START.length - 1 })));
  if (start === "" || start === ARCHIVE_START) return;
  throw new HeddleError("InvalidArgument", `${file} exists, and is not an earlier export. Choose another name.`);
}

/** Writes the file atomically. Only its owner can read it. */
export async function exportToFile(host: Kernel, file: string): Promise<Transfer> {
  await checkLogIsWhole(host.log);
  await checkReplaceable(file);
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const handle = await open(partial, "wx", 0o600).catch((error) => {
    throw new HeddleError("InvalidArgument", `${file} cannot be written: ${messageOf(error)}`);
  });
  try {
    const transfer = await exportLog(host, (lines) => handle.appendFile(lines));
    await handle.sync();
    await handle.close();
    await rename(partial, file);
    return transfer;
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
}

async function* linesOf(file: string): AsyncGenerator<string> {
  const input = createReadStream(file);
  try {
    yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  } finally {
    input.destroy();
  }
}

export async function importFromFile(host: Kernel, file: string): Promise<Transfer> {
  const found = await stat(file).catch((error) => {
    throw new HeddleError("InvalidArgument", `${file} cannot be read: ${messageOf(error)}`);
  });
  if (!found.isFile())
    throw new HeddleError("InvalidArgument", `${file} must be a regular file, because an import reads it twice.`);
  return importLog(host, { name: file, lines: () => linesOf(file) });
}
