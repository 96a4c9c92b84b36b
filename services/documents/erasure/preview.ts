import { placeName } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { idOf, namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { listContainedOnly, listCopies } from "../../../projections/documents/erasure-queries.ts";
import { jobsThatRead } from "../../../projections/documents/erasures.ts";
import type { ErasureHost } from "../host.ts";
import { documentsNamed, type ErasureTarget, filesShown, readableAmong } from "./target.ts";

const FILES_NAMED_MAX = 20;

const counted = (count: number, what: string): string => `${count} ${what}${count === 1 ? "" : "s"}`;

/**
 * Considers only what the requester can read. A listed document that also occurs somewhere hidden from them may survive
 * the erasure.
 */
async function containedOnly(
  host: ErasureHost,
  requester: Origin,
  documents: readonly string[],
): Promise<readonly string[]> {
  const found = await host.readModels.query(async (sql) =>
    listContainedOnly(sql, await host.documentAccess.accessFilter(requester, sql), documents),
  );
  requester.reads?.add(found);
  return found;
}

/**
 * The requesting job has read the document too. It is counted before its read record shows that, so that the preview
 * stays the same.
 */
async function countReaders(
  host: ErasureHost,
  requester: Origin,
  documents: readonly string[],
  askedBy: string | undefined,
): Promise<number> {
  const jobs = await host.readModels.query(async (sql) =>
    jobsThatRead(sql, await host.access.viewer(requester, sql), documents),
  );
  return new Set(askedBy ? [...jobs, askedBy] : jobs).size;
}

/**
 * Describes an erasure, mentioning only what the requester can read. It names files but never quotes them, since the
 * preview outlives the erasure.
 */
export async function previewErasure(host: ErasureHost, requester: Origin, target: ErasureTarget): Promise<string> {
  const { document } = target;
  const named = await readableAmong(host, requester, await documentsNamed(host, target));
  const copies = await host.readModels.query((sql) => listCopies(sql, named), "everyHost");
  if (!copies.some(({ path }) => path === document))
    throw new HeddleError("NodeNotFound", `There is no document at ${document}.`);
  const stored = copies.filter(({ status }) => status !== "erased").map(({ path }) => path);
  const toErase = await readableAmong(host, requester, stored);
  if (toErase.length === 0) throw new HeddleError("Conflict", `${target.file ?? document} has been erased already.`);

  const files: string[] = [];
  for (const path of toErase) {
    const collection = namespaceOf(path);
    for (const file of await filesShown(host, requester, path))
      files.push(collection === namespaceOf(document) ? file : `${collection}/${placeName(file)}`);
  }
  const subject = target.file ?? (await filesShown(host, requester, document))[0] ?? document;
  const others = files.filter((file) => file !== subject).sort();
  const unnamed = others.length > FILES_NAMED_MAX ? ` and ${others.length - FILES_NAMED_MAX} more` : "";
  const earlier = named.filter((path) => path !== document && toErase.includes(path)).length;
  const contained = await containedOnly(host, requester, toErase);
  const inside = new Set(contained.map(idOf)).size;
  const readers = await countReaders(host, requester, [...toErase, ...contained], target.askedBy);
  return [
    `Erase the text, labels and vectors of ${subject} for good.`,
    earlier > 0 && `Do the same to ${counted(earlier, "other version")} of that file.`,
    others.length > 0 && `Do the same to the copies at ${others.slice(0, FILES_NAMED_MAX).join(", ")}${unnamed}.`,
    inside > 0 && `Do the same to up to ${counted(inside, "document")} that only it contains.`,
    readers > 0 &&
      `Withhold from everyone the content of ${counted(readers, "job")} that may have read it. What a job has copied stays in the log and in exports.`,
    `The original stays in its container. The same bytes are not read again anywhere in ${partitionOf(document)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}
