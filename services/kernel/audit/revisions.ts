import { concatMap, defer, map, type Observable } from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { MeshNode } from "../../../domain/kernel/node/node.ts";
import type { Kernel } from "../kernel.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { EMPTY, type Head, nodeAt } from "../streams/head.ts";
import { readStream, streamOf } from "../streams/records.ts";

/** A node just after one of its events. A path that has never had a node is at revision -1. */
export type Revision = Readonly<{ revision: number; node: MeshNode | null }>;

/** The node's stream just after this event. */
export async function headAt({ past, kinds }: Kernel, path: string, record: StoredRecord): Promise<Head<unknown>> {
  const { after, revision, created, envelope } = await past.at(kinds.of(path), record);
  return { ...EMPTY, state: after, revision, created, modified: envelope };
}

/** Fills the gap between `after` and the live feed from the node's past. */
export function revisions$(
  host: Kernel,
  origin: Origin,
  path: string,
  after: number | undefined,
): Observable<Revision> {
  const kind = host.kinds.of(path);
  return defer(() => {
    let seen = after;
    return host.feed.heads$(kind, path).pipe(
      concatMap(async function* (head) {
        const next = (seen ?? head.revision) + 1;
        // A caller who cannot see the current content cannot see past revisions either.
        if (next < head.revision && (await host.access.allows(origin, "Read", path))) {
          for await (const record of readStream(host.log, streamOf(kind.category, path), next)) {
            if (record.revision >= head.revision) break;
            yield await headAt(host, path, record);
          }
        }
        if (head.revision !== seen) yield head;
        seen = head.revision;
      }),
      host.access.views(origin, path),
      map((head) => ({ revision: head.revision, node: nodeAt(kind, path, head) })),
    );
  });
}
