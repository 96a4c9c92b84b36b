import { z } from "zod";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import { versionsOf } from "../../../domain/documents/document/versions.ts";
import { placeName } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { listBindings } from "../../../projections/documents/binding-queries.ts";
import { documentsHashed, fileHistory } from "../../../projections/documents/erasure-queries.ts";
import type { DocumentsHost } from "../host.ts";

/** With `file`, the document is the latest of that file's versions, and all of them are meant. */
export const erasureTarget = z.object({ document: z.string(), file: z.string().optional() });
export type ErasureTarget = z.infer<typeof erasureTarget>;

export async function readableAmong(
  { access }: DocumentsHost,
  origin: Origin,
  paths: readonly string[],
): Promise<string[]> {
  const readable: string[] = [];
  for (const path of paths) if (await access.allows(origin, "Read", path)) readable.push(path);
  return readable;
}

/** The files that have a document's bytes now, as far as the caller is shown them. */
export const filesShown = (host: DocumentsHost, origin: Origin, document: string): Promise<readonly string[]> =>
  host
    .meshFor(origin)
    .documents.get(document)
    .then(
      ({ paths }) => paths,
      (error) => (hasCode(error, "NodeNotFound") ? [] : Promise.reject(error)),
    );

/** The documents that a request names, the latest first. */
export async function documentsNamed(
  host: DocumentsHost,
  { document, file }: ErasureTarget,
): Promise<readonly string[]> {
  if (file === undefined) return [document];
  const versions = await host.readModels.query(
    (sql) => versionsOf(fileHistory(sql, namespaceOf(document)), file),
    "everyHost",
  );
  return [...new Set([document, ...versions.map((version) => version.document)])];
}

type Candidate = Readonly<{ target: ErasureTarget; name: string }>;

/** One for each partition, since an erasure takes all the copies there. */
async function byHash(host: DocumentsHost, origin: Origin, name: string): Promise<readonly Candidate[]> {
  const hashed = await host.readModels.query((sql) => documentsHashed(sql, name.slice(-64)));
  const named = hashed.filter((node) => name.length === 64 || node === name);
  const byPartition = new Map((await readableAmong(host, origin, named)).map((node) => [partitionOf(node), node]));
  return Array.from(byPartition.values(), (document) => ({ target: { document }, name: document }));
}

/** One for each container. A file that is still there comes before any that was deleted. */
async function byFile(host: DocumentsHost, origin: Origin, name: string): Promise<readonly Candidate[]> {
  const [present, deleted]: [Candidate[], Candidate[]] = [[], []];
  const isReadable = await host.documentAccess.fileTest(origin, "Read");
  for (const binding of await host.readModels.query((sql) => listBindings(sql))) {
    const collection = collectionPath(binding.partition, binding.name);
    const file = name.startsWith(`${collection}/`) ? name.slice(collection.length + 1) : name;
    const place = `${collection}/${placeName(file)}`;
    const stays = await host.readModels.query((sql) => fileHistory(sql, collection).at(file));
    for (const { document, leftIn } of stays.toSorted((a, b) => b.since - a.since)) {
      const isShown =
        leftIn === null
          ? (await filesShown(host, origin, document)).some((shown) => placeName(shown) === placeName(file))
          : isReadable(collection, file) && (await host.access.allows(origin, "Read", document));
      if (!isShown) continue;
      (leftIn === null ? present : deleted).push({ target: { document, file }, name: place });
      break;
    }
  }
  return present.length > 0 ? present : deleted;
}

/** By a node, a SHA-256, or the path or place of a file, which may have been deleted. */
export async function findErasureTarget(host: DocumentsHost, origin: Origin, name: string): Promise<ErasureTarget> {
  const hashed = await byHash(host, origin, name);
  const candidates = hashed.length > 0 ? hashed : await byFile(host, origin, name);
  const [first, second] = candidates;
  if (!first) throw new HeddleError("NodeNotFound", `No document that you can read goes by ${name}.`);
  if (!second) return first.target;
  const names = candidates.map((candidate) => candidate.name).join("\n");
  throw new HeddleError("InvalidArgument", `${name} is in several containers. Name one of these:\n${names}`);
}
