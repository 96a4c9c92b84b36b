import { grant, policy } from "../../../domain/kernel/access/kinds.ts";
import { AccessDeniedError, type Right } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isWithin, parsePath } from "../../../domain/kernel/path.ts";
import { pathsWithin } from "../../../projections/kernel/nodes.ts";
import { type Caller, requirePlain } from "./writing.ts";

const SUBTREE_NODES_MAX = 200_000;

/** The paths of a node and of all below it, readable or not, apart from access rules. Parents come first. */
export async function subtreeOf({ host }: Caller, root: string): Promise<readonly string[]> {
  const paths = await host.readModels.query(
    (sql) => pathsWithin(sql, root, SUBTREE_NODES_MAX + 1),
    host.isSoleHost ? undefined : "everyHost",
  );
  if (paths.length <= SUBTREE_NODES_MAX) return paths.filter((path) => !grant.owns(path) && !policy.owns(path));
  throw new HeddleError("TooLarge", `${root} holds more than ${SUBTREE_NODES_MAX} nodes. Take it a branch at a time.`);
}

/** A refusal names a node only to a caller who can read it. */
export async function requireOnEach({ host, origin }: Caller, right: Right, root: string, paths: readonly string[]) {
  for (const path of paths) {
    if (await host.access.allows(origin, right, path)) continue;
    const isReadable = await host.access.allows(origin, "Read", path);
    throw new AccessDeniedError(origin.actor, right, isReadable ? path : `${root}/*`);
  }
}

/** Gives the path to which each node of a subtree goes, and refuses a path that cannot take it. */
export function relocation(host: Caller["host"], source: string, target: string): (path: string) => string {
  if (isWithin(source, target) || isWithin(target, source)) {
    throw new HeddleError("InvalidPath", `${source} and ${target} overlap. Go by way of a third path.`);
  }
  return (path) => {
    const relocated = parsePath(`${target}${path.slice(source.length)}`);
    requirePlain(host, relocated);
    return relocated;
  };
}
