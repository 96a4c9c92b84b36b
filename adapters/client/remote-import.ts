import { type ImportOutcome, type NewNode, type NewNodes, tallied } from "../../domain/kernel/node/import.ts";
import type { Mesh } from "../../services/kernel/mesh.ts";
import type { Wire } from "./wire.ts";

const NODES_PER_IMPORT_MAX = 500;
const IMPORT_LENGTH_MAX = 2_000_000;

async function* chunksOf(all: NewNodes): AsyncGenerator<readonly NewNode[]> {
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
  (all, options) =>
    tallied(options, async (report) => {
      let index = 0;
      for await (const chunk of chunksOf(all)) {
        for (const outcome of await wire.call<ImportOutcome[]>("nodes.import", [chunk]))
          await report({ ...outcome, index: index++ });
      }
    });
