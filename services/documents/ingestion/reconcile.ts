import pLimit from "p-limit";
import { document } from "../../../domain/documents/document/document.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import { idOf } from "../../../domain/kernel/path.ts";
import type { FileRow } from "../../../projections/documents/document-queries.ts";
import { FinalError } from "../../kernel/jobs/failures.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { IngestionHost } from "../host.ts";
import type { Entry } from "../ports/storage.ts";
import { sha256OfFile } from "./originals.ts";
import { prefixOf, type Run } from "./run.ts";
import { unreachableFolders } from "./unreachable.ts";

const FILES_AT_ONCE = 16;

export type Skipped = Readonly<{ path: string; reason: string }>;

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

async function hashOf(host: IngestionHost, run: Run, path: string, bytes: number): Promise<string | Skipped> {
  const { fileBytesMax } = host.extractor;
  if (bytes > fileBytesMax)
    return { path, reason: `It has ${mebibytes(bytes)}; the limit is ${mebibytes(fileBytesMax)}.` };
  try {
    return await sha256OfFile(await run.container(), path);
  } catch (error) {
    if (hasCode(error, "Unavailable")) throw error; // The fault is the container's, not this file's.
    return { path, reason: messageOf(error) };
  }
}

export async function unlink({ streams }: Kernel, origin: Origin, files: readonly FileRow[]): Promise<void> {
  await pLimit(FILES_AT_ONCE).map(files, ({ document: path, file }) =>
    streams.execute(document, path, { type: "Unlink", file }, origin),
  );
}

const covers = ({ path }: Readonly<{ path: string }>, file: string): boolean =>
  path.endsWith("/") ? file.startsWith(path) : file === path;

/**
 * Compares the entries in a range of the container with the known files. It records new files, and unlinks those that
 * are gone or can no longer be read. Files in a folder that is only unreachable are left unchanged.
 */
export async function reconcile(host: IngestionHost, run: Run, entries: readonly Entry[], known: readonly FileRow[]) {
  const unchanged = new Map(known.map(({ file, stamp, document }) => [`${stamp}\0${file}`, idOf(document)]));
  const contents = new Map<string, string>();
  const skipped: Skipped[] = [];
  let changed = 0;
  await pLimit(FILES_AT_ONCE).map(entries, async (entry) => {
    const { path } = entry;
    if ("problem" in entry) return void skipped.push({ path, reason: entry.problem });
    const sha256 = unchanged.get(`${entry.stamp}\0${path}`);
    if (sha256) return void contents.set(path, sha256);
    const hashed = await hashOf(host, run, path, entry.bytes);
    if (typeof hashed !== "string") return void skipped.push(hashed);
    contents.set(path, hashed);
    changed++;
    await run.meet(hashed, { file: path, stamp: entry.stamp }, 0);
  });
  const unlisted = entries.filter((entry) => entry.path.endsWith("/") || "isUnreachable" in entry);
  const missing = known.filter(({ file }) => !contents.has(file) && !unlisted.some((entry) => covers(entry, file)));
  const unreachable = await unreachableFolders(host, await run.container(), missing);
  const unreachableRoot = unreachable.find(({ path }) => prefixOf(run.input.root).startsWith(path));
  if (unreachableRoot) throw new FinalError(`The root cannot be read. ${unreachableRoot.reason}`);
  await unlink(host, run.origin, [
    ...known.filter(({ file, document }) => contents.has(file) && contents.get(file) !== idOf(document)),
    ...missing.filter(({ file }) => !unreachable.some((folder) => covers(folder, file))),
  ]);
  return { changed, skipped: [...skipped, ...unreachable] };
}
