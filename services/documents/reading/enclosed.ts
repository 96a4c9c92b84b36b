import { document } from "../../../domain/documents/document/document.ts";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { namespaceOf } from "../../../domain/kernel/path.ts";
import { listEnclosed, listErasedAmong } from "../../../projections/documents/erasure-queries.ts";
import { readableAmong } from "../erasure/target.ts";
import type { Caller, IngestionHost } from "../host.ts";
import { sha256Of } from "../ingestion/originals.ts";
import { NESTING_MAX } from "../ingestion/run.ts";
import type { Attachment } from "../ports/extractor.ts";

/**
 * The SHA-256 of everything that can be unpacked from these bytes. A file that expands too far is opened only one level
 * deep.
 */
async function unpackAll({ extractor }: IngestionHost, bytes: Uint8Array, password: string | undefined) {
  const hashes = new Set<string>();
  const isNew = (one: Attachment) => hashes.size < hashes.add(sha256Of(one.bytes)).size;
  let level = (await extractor.unpack(bytes, password)).filter(isNew);
  const confined = await extractor.confine(level, NESTING_MAX);
  if ("excess" in confined) return hashes;
  level = [...confined.attachments];
  for (let depth = 1; depth <= NESTING_MAX; depth++) {
    const below: Attachment[] = [];
    for (const one of level) below.push(...(await extractor.unpack(one.bytes)).filter(isNew));
    level = below;
  }
  return hashes;
}

/**
 * The error to throw if an original contains erased or denied bytes at any depth. A document's attachments are known
 * only once it has been read, so the file is unpacked if any have not been.
 */
export async function refusalOf(
  { host, origin }: Caller<IngestionHost>,
  node: string,
  bytes: Uint8Array,
): Promise<HeddleError | undefined> {
  const recorded = await host.readModels.query((sql) => listEnclosed(sql, node), "everyHost");
  const unpacked: string[] = [];
  if (recorded.some(({ isOpened }) => !isOpened)) {
    const { state } = await host.streams.read(document, node);
    const password = state?.text && state.password ? await host.readSecret(state.password) : undefined;
    for (const sha256 of await unpackAll(host, bytes, password)) unpacked.push(`${namespaceOf(node)}/${sha256}`);
  }
  const withheld = `The original of ${node} is withheld, because it holds`;
  const isReadable =
    (await host.documentAccess.allowsWhole(origin, node)) &&
    (await readableAmong(host, origin, unpacked)).length === unpacked.length;
  if (!isReadable) {
    const message = `${withheld} something that you may not read.`;
    return Object.assign(new AccessDeniedError(origin.actor, "Read", node), { message });
  }
  const enclosed = [...recorded.map(({ path }) => path), ...unpacked];
  const erased = await host.readModels.query((sql) => listErasedAmong(sql, enclosed));
  return erased.length > 0 ? new HeddleError("NodeNotFound", `${withheld} an erased document.`) : undefined;
}
