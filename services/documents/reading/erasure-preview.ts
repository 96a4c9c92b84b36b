import { placeName } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { idOf, namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { listContainedOnly, listCopies } from "../../../projections/documents/erasure-queries.ts";
import type { DocumentsHost } from "../host.ts";
import { documentsNamed, type ErasureTarget, filesShown, readableAmong } from "./erasure-target.ts";

const FILES_NAMED_MAX = 20;

const counted = (count: number, what: string): string => `${count} ${what}${count === 1 ? "" : "s"}`;

/** Counts by what the requester can read, so a document that also lies out of their sight may be spared after all. */
async function countContainedOnly(
  host: DocumentsHost,
  requester: Origin,
  documents: readonly string[],
): Promise<number> {
  const found = await host.readModels.query(async (sql) =>
    listContainedOnly(sql, await host.documentAccess.sight(requester, sql), documents),
  );
  requester.reads?.add(found);
  return new Set(found.map(idOf)).size;
}

/** It tells only of what the requester can read. It names files and never quotes them, since it outlives the erasure. */
export async function previewErasure(host: DocumentsHost, requester: Origin, target: ErasureTarget): Promise<string> {
  const { document } = target;
  const named = await readableAmong(host, requester, await documentsNamed(host, target));
  const copies = await host.readModels.query((sql) => listCopies(sql, named), "everyHost");
  if (!copies.some(({ path }) => path === document))
    throw new HeddleError("NodeNotFound", `There is no document at ${document}.`);
  const stored = copies.filter(({ status }) => status !== "erased").map(({ path }) => path);
  const doomed = await readableAmong(host, requester, stored);
  if (doomed.length === 0) throw new HeddleError("Conflict", `${target.file ?? document} has been erased already.`);

  const files: string[] = [];
  for (const path of doomed) {
    const collection = namespaceOf(path);
    for (const file of await filesShown(host, requester, path))
      files.push(collection === namespaceOf(document) ? file : `${collection}/${placeName(file)}`);
  }
  const subject = target.file ?? (await filesShown(host, requester, document))[0] ?? document;
  const others = files.filter((file) => file !== subject).sort();
  const unnamed = others.length > FILES_NAMED_MAX ? ` and ${others.length - FILES_NAMED_MAX} more` : "";
  const earlier = named.filter((path) => path !== document && doomed.includes(path)).length;
  const inside = await countContainedOnly(host, requester, doomed);
  return [
    `Erase the text, labels and vectors of ${subject} for good.`,
    earlier > 0 && `Do the same to ${counted(earlier, "other version")} of that file.`,
    others.length > 0 && `Do the same to the copies at ${others.slice(0, FILES_NAMED_MAX).join(", ")}${unnamed}.`,
    inside > 0 && `Do the same to up to ${counted(inside, "document")} that only it contains.`,
    `The original stays in its container. The same bytes are not read again anywhere in ${partitionOf(document)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}
