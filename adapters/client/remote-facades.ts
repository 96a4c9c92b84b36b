import { lastValueFrom, tap } from "rxjs";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { storage } from "../../services/documents/ingestion/operations.ts";
import { activities } from "../../services/extensions/activities/operations.ts";
import { types } from "../../services/extensions/dynamic-types/operations.ts";
import type { NewNode } from "../../services/kernel/nodes/nodes.ts";
import { nodes, openType } from "../../services/kernel/nodes/operations.ts";
import { approvals } from "../../services/workflow/inbox/operations.ts";
import { FACADES, type FacadeName } from "../http/operations/index.ts";
import type { MeshApi } from "./mesh-api.ts";
import { remoteJobs } from "./remote-jobs.ts";
import { needsTheHost, type Wire } from "./wire.ts";

type Facades = Pick<MeshApi, FacadeName>;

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

/** Most methods follow from their tables. These take code: a callback, a definition, an iterator. */
export function remoteFacades(wire: Wire): Facades {
  const plain = Object.fromEntries(
    Object.entries(FACADES).map(([name, table]) => [name, wire.methods(table)]),
  ) as Facades;
  return {
    ...plain,
    jobs: remoteJobs(wire),
    nodes: {
      ...plain.nodes,
      async import(all, { onOutcome } = {}) {
        const summary = { created: 0, skipped: 0, refused: 0 };
        let index = 0;
        for await (const chunk of chunksOf(all)) {
          for (const outcome of await wire.call(nodes.import, [chunk])) {
            summary[outcome.outcome]++;
            await onOutcome?.({ ...outcome, index });
            index++;
          }
        }
        return summary;
      },
    },
    approvals: {
      ...plain.approvals,
      request: ({ name }, input, options) => wire.call(approvals.request, [name, input, options]),
    },
    activities: {
      ...plain.activities,
      start: (owner, { name }, input, options) => wire.call(activities.start, [owner, name, input, options]),
    },
    // The schema stays on the host, which checks each write against it.
    types: { ...plain.types, load: async (name) => openType((await wire.call(types.load, [name])).name) },
    storage: {
      ...plain.storage,
      async ingest(name, options = {}) {
        const news$ = wire.follow(storage.ingest, [name, options]);
        const reported$ = news$.pipe(tap(({ progress }) => progress && options.onProgress?.(progress)));
        const last = await lastValueFrom(reported$, { defaultValue: undefined });
        if (last?.summary) return last.summary;
        throw new HeddleError("Closed", "The mesh was closed. The ingest goes on at the host.");
      },
      watch() {
        throw needsTheHost("Watching a folder");
      },
    },
  };
}
