import type { Mesh } from "../../services/kernel/mesh.ts";
import type { ImportOutcome, NewNode } from "../../services/kernel/nodes/nodes.ts";
import type { Wire } from "./wire.ts";

const NODES_PER_IMPORT_MAX = 500;
const IMPORT_LENGTH_MAX = 2_000_000;

async function* chunksOf(all: AsyncIterable<NewNode> | Iterable<NewNode>): AsyncGenerator<readonly NewNode[]> {
  const chunk: NewNode[] = [];
  let length = 0;
  for await (const node of all) {
    length += JSON.stringify(node)?.length ?? 0;
    if (chunk.push(node) < NODES_PER_IMPORT_MAX && length < IMPORT_LENGTH_MAX) continue;
    yield chunk.splice(0);
    length = 0;
  }
  if (chunk.length > 0) yield chunk;
}

/** `nodes.import` takes an iterator and a callback, so the client sends it in chunks. */
export const remoteImport =
  (wire: Wire): Mesh["nodes"]["import"] =>
  async (all, { onOutcome } = {}) => {
    const summary = { created: 0, skipped: 0, refused: 0 };
    let index = 0;
    for await (const chunk of chunksOf(all)) {
      for (const outcome of await wire.call<ImportOutcome[]>("nodes.import", [chunk])) {
        summary[outcome.outcome]++;
        await onOutcome?.({ ...outcome, index });
        index++;
      }
    }
    return summary;
  };
