import pLimit from "p-limit";
import { document } from "../../domain/document/document.ts";
import { hasCode, messageOf } from "../../domain/errors.ts";
import { idOf } from "../../domain/path.ts";
import type { FileRow } from "../../projections/document-queries.ts";
import type { Host } from "../host.ts";
import type { Entry } from "../ports/storage.ts";
import { sha256OfFile } from "./originals.ts";
import type { Run } from "./run.ts";

const FILES_AT_ONCE = 16;

export type Skipped = Readonly<{ path: string; reason: string }>;

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

async function hashOf(host: Host, run: Run, path: string, bytes: number): Promise<string | Skipped> {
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

/** Given what is in a stretch of the container and what was known of it, meets what is new and unlinks what is gone. */
export async function reconcile(host: Host, run: Run, entries: readonly Entry[], known: readonly FileRow[]) {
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
  // What cannot be read now has not been removed.
  const isSkipped = (file: string) =>
    skipped.some(({ path }) => (path.endsWith("/") ? file.startsWith(path) : file === path));
  const gone = known.filter(({ file, document }) => contents.get(file) !== idOf(document) && !isSkipped(file));
  await pLimit(FILES_AT_ONCE).map(gone, ({ document: path, file }) =>
    host.streams.execute(document, path, { type: "Unlink", file }, run.origin),
  );
  return { changed, skipped };
}
