import { z } from "zod";
import { versionsOf } from "../../../domain/documents/document/versions.ts";
import { placeName, placeOf } from "../../../domain/kernel/access/places.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { listBindings } from "../../../projections/documents/binding-queries.ts";
import { documentsHashed, fileHistory } from "../../../projections/documents/erasure-queries.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { ErasureHost } from "../host.ts";
import { bindingsOf, collectionOf, namesOfFile, pathBelow } from "../ingestion/overlap.ts";
import { getDocument } from "../reading/documents.ts";

/** With `file`, all versions of that file are erased, and `document` is the latest of them. */
export const erasureTarget = z.object({
  document: z.string(),
  file: z.string().optional(),
  /** The job that requested the erasure, if any. */
  askedBy: z.string().optional(),
});
export type ErasureTarget = z.infer<typeof erasureTarget>;

export async function readableAmong({ access }: Kernel, origin: Origin, paths: readonly string[]): Promise<string[]> {
  const readable: string[] = [];
  for (const path of paths) if (await access.allows(origin, "Read", path)) readable.push(path);
  return readable;
}

/** The files that hold a document's bytes now, and that the caller can see. */
export const filesShown = (host: ErasureHost, origin: Origin, document: string): Promise<readonly string[]> =>
  getDocument({ host, origin }, document).then(
    ({ paths }) => paths,
    (error) => (hasCode(error, "NodeNotFound") ? [] : Promise.reject(error)),
  );

/** The documents that a request names, the latest first. */
export async function documentsNamed(host: ErasureHost, { document, file }: ErasureTarget): Promise<readonly string[]> {
  if (file === undefined) return [document];
  const bindings = await bindingsOf(host, partitionOf(document));
  const own = bindings.find((binding) => collectionOf(binding) === namespaceOf(document));
  const names = own ? await namesOfFile(host, own, file, bindings) : [{ collection: namespaceOf(document), file }];
  const documents = new Set([document]);
  for (const name of names) {
    const versions = await host.readModels.query(
      (sql) => versionsOf(fileHistory(sql, name.collection), name.file),
      "everyHost",
    );
    for (const version of versions) documents.add(version.document);
  }
  return [...documents];
}

type Candidate = Readonly<{ target: ErasureTarget; name: string }>;

/** Returns one candidate for each partition, since an erasure covers all the copies there. */
async function byHash(host: ErasureHost, origin: Origin, name: string): Promise<readonly Candidate[]> {
  const hashed = await host.readModels.query((sql) => documentsHashed(sql, name.slice(-64)));
  const named = hashed.filter((node) => name.length === 64 || node === name);
  const byPartition = new Map((await readableAmong(host, origin, named)).map((node) => [partitionOf(node), node]));
  return Array.from(byPartition.values(), (document) => ({ target: { document }, name: document }));
}

/** The latest version of a file in one collection that the caller can see. */
async function latestAt(host: ErasureHost, origin: Origin, collection: string, file: string) {
  const occurrences = await host.readModels.query((sql) => fileHistory(sql, collection).at(file));
  for (const { document, leftIn } of occurrences.toSorted((a, b) => b.since - a.since)) {
    const isShown =
      leftIn === null
        ? (await filesShown(host, origin, document)).some((shown) => placeName(shown) === placeName(file))
        : (await host.documentAccess.fileTest(origin, "Read"))(collection, file) &&
          (await host.access.allows(origin, "Read", document));
    if (isShown) return [{ target: { document, file }, name: placeOf(collection, file), isPresent: leftIn === null }];
  }
  return [];
}

/**
 * Returns one candidate for each file, even if nested containers share it. Existing files take precedence over deleted
 * ones.
 */
async function byFile(host: ErasureHost, origin: Origin, name: string): Promise<readonly Candidate[]> {
  const bindings = await host.readModels.query((sql) => listBindings(sql));
  const found = new Map<string, Candidate & Readonly<{ isPresent: boolean }>>();
  for (const binding of bindings) {
    const names = await namesOfFile(host, binding, pathBelow(collectionOf(binding), name) || name, bindings);
    const latest = (
      await Promise.all(names.map(({ collection, file }) => latestAt(host, origin, collection, file)))
    ).flat();
    const best = latest.find(({ isPresent }) => isPresent) ?? latest[0];
    if (best && !latest.some((one) => found.has(one.name))) found.set(best.name, best);
  }
  const present = [...found.values()].filter(({ isPresent }) => isPresent);
  return present.length > 0 ? present : [...found.values()];
}

/** Finds what to erase by a node's path, a SHA-256, or the path or place of a file. The file may have been deleted. */
export async function findErasureTarget(host: ErasureHost, origin: Origin, name: string): Promise<ErasureTarget> {
  const hashed = await byHash(host, origin, name);
  const candidates = hashed.length > 0 ? hashed : await byFile(host, origin, name);
  const [first, second] = candidates;
  if (!first) throw new HeddleError("NodeNotFound", `No document that you can read is named ${name}.`);
  if (!second) return first.target;
  const names = candidates.map((candidate) => candidate.name).join("\n");
  throw new HeddleError("InvalidArgument", `${name} is in several containers. Name one of these:\n${names}`);
}
