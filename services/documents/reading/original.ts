import { document } from "../../../domain/documents/document/document.ts";
import type { Located } from "../../../domain/documents/document/location.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { idOf, namespaceOf } from "../../../domain/kernel/path.ts";
import type { IngestionHost } from "../host.ts";
import { Originals } from "../ingestion/originals.ts";
import { bindingNamed } from "../ingestion/run.ts";
import { refusalOf } from "./enclosed.ts";

export type OriginalFile = Readonly<{ name: string; bytes: Uint8Array }>;

export async function readOriginal(host: IngestionHost, origin: Origin, located: Located): Promise<OriginalFile> {
  const { node, sha256, paths, attachedTo } = located;
  const { state } = await host.streams.read(document, node);
  await host.access.require(origin, "Read", node);
  if (!state || state.isErased) throw new HeddleError("NodeNotFound", `${node} has been erased.`);
  const { container } = await bindingNamed(host, idOf(namespaceOf(node)));
  // A new instance, because the ingestion's own holds attachments in memory for the jobs that will read them.
  const original = await new Originals(host).find(await host.storage.open(container), node, state);
  if ("problem" in original) throw new HeddleError("NodeNotFound", "The original has changed, or left its container.");
  const refusal = await refusalOf({ host, origin }, node, original.bytes);
  if (refusal) throw refusal;
  return { name: idOf(paths[0] ?? attachedTo[0]?.name ?? sha256), bytes: original.bytes };
}
