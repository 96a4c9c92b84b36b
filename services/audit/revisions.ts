import { concatMap, defer, type Observable } from "rxjs";
import { kindOf } from "../../domain/node/kinds.ts";
import type { MeshNode } from "../../domain/node/node.ts";
import { nodeAt } from "../streams/head.ts";
import type { LiveFeed } from "../streams/live-feed.ts";

/** A node just after one of its events. A path that has never had a node is at revision -1. */
export type Revision = Readonly<{ revision: number; node: MeshNode | null }>;

/** Fills the gap between `after` and the live feed from the node's past. */
export function revisions$(
  feed: LiveFeed,
  path: string,
  after: number | undefined,
  stateAt: (revision: number) => Promise<MeshNode | null>,
): Observable<Revision> {
  const kind = kindOf(path);
  return defer(() => {
    let seen = after;
    return feed.heads$(kind, path).pipe(
      concatMap(async function* (head) {
        for (let revision = (seen ?? head.revision) + 1; revision < head.revision; revision++) {
          yield { revision, node: await stateAt(revision) };
        }
        if (head.revision !== seen) yield { revision: head.revision, node: nodeAt(kind, path, head) };
        seen = head.revision;
      }),
    );
  });
}
