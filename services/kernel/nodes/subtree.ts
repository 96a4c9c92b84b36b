import { grant, policy } from "../../../domain/kernel/access/kinds.ts";
import { AccessDeniedError, type Right } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isWithin, parsePath } from "../../../domain/kernel/path.ts";
import { pathsWithin } from "../../../projections/kernel/nodes.ts";
import { type Caller, requirePlain } from "./writing.ts";

const SUBTREE_NODES_MAX = 200_000;

/** Lists the paths of a node and its descendants, parents first. It includes unreadable nodes, but not access rules. */
export async function subtreeOf({ host }: Caller, root: string): Promise<readonly string[]> {
  const paths = await host.readModels.query(
    (sql) => pathsWithin(sql, root, SUBTREE_NODES_MAX + 1),
    host.isSoleHost ? undefined : "everyHost",
  );
  if (paths.length <= SUBTREE_NODES_MAX) return paths.filter((path) => !grant.owns(path) && !policy.owns(path));
  throw new HeddleError(
    "TooLarge",
    `${root} holds more than ${SUBTREE_NODES_MAX} nodes. Work on one branch at a time.`,
  );
}

/** A refusal names a node only to a caller who can read it. */
export async function requireOnEach({ host, origin }: Caller, right: Right, root: string, paths: readonly string[]) {
  for (const path of paths) {
    if (await host.access.allows(origin, right, path)) continue;
    const isReadable = await host.access.allows(origin, "Read", path);
    throw new AccessDeniedError(origin.actor, right, isReadable ? path : `${root}/*`);
  }
}

/**
 * Returns a function that maps each path in a subtree to its target, and throws if that target cannot hold a plain
 * node.
 */
export function relocation(host: Caller["host"], source: string, target: string): (path: string) => string {
  if (isWithin(source, target) || isWithin(target, source)) {
    throw new HeddleError(
      "InvalidPath",
      `${source} and ${target} overlap. Move or copy the nodes to a third path first.`,
    );
  }
  return (path) => {
    const relocated = parsePath(`${target}${path.slice(source.length)}`);
    requirePlain(host, relocated);
    return relocated;
  };
}
