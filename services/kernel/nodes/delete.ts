import { notFound } from "../../../domain/kernel/decider.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isDeletable } from "../../../domain/kernel/node/deletable.ts";
import { type Expectation, notAtRevision, plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { requireOnEach, subtreeOf } from "./subtree.ts";
import { endGrants, rulesWithin } from "./subtree-rules.ts";
import { type Caller, describeKind, errorOf, forEachConcurrently, requirePlain } from "./writing.ts";

/** The result of deleting or moving a subtree. */
export type Removed = Readonly<{
  /** The number of nodes that were deleted or moved. */
  nodes: number;
  /** The scopes whose denials, caps and breaks in inheritance were kept, to protect the remaining history. */
  restrictedScopes: readonly string[];
}>;

export type Removal = Readonly<{
  /** Runs before any of these nodes is changed, and may throw to refuse. */
  prepare?: (paths: readonly string[]) => Promise<void>;
  /** Removes one node, and returns whether it still existed. */
  remove: (path: string) => Promise<boolean>;
}>;

const ROUNDS_MAX = 20;

function refusePermanent({ host }: Caller, root: string, paths: readonly string[]): void {
  const path = paths.find((one) => host.kinds.of(one) !== plainNode && !isDeletable(host.kinds.of(one)));
  if (path === undefined) return;
  throw new HeddleError(
    "InvalidNodeType",
    `${root} cannot be deleted or moved: it holds ${path}, ${describeKind(host.kinds.of(path))}, which is a permanent record.`,
  );
}

/**
 * No transaction spans streams, so safety depends on the order. Descendants are removed first, in rounds that catch any
 * created meanwhile. Grants are next. The root is last, so that it exists for as long as anything below it does.
 */
export async function removeSubtree(caller: Caller, root: string, { prepare, remove }: Removal): Promise<Removed> {
  const goesFirst = (path: string) => caller.host.kinds.of(path).isDeletedFirst === true;
  let nodes = 0;
  const count = (wasThere: boolean) => {
    if (wasThere) nodes++;
  };
  for (let round = 1; ; round++) {
    const paths = await subtreeOf(caller, root);
    await requireOnEach(caller, "Delete", root, paths);
    refusePermanent(caller, root, paths);
    await prepare?.(paths);
    await forEachConcurrently(paths.filter(goesFirst), remove, count);
    const descendants = paths.filter((path) => path !== root);
    if (descendants.length === 0) {
      const hadGrants = await endGrants(caller, root);
      if (paths.length > 0) count(await remove(root));
      else if (round === 1 && !hadGrants) throw errorOf(notFound(root));
      return { nodes, restrictedScopes: (await rulesWithin(caller, root)).map(({ scope }) => scope) };
    }
    if (round > ROUNDS_MAX) {
      throw new HeddleError(
        "Conflict",
        `Nodes keep being created below ${root}. Stop whatever creates them, and try again.`,
      );
    }

    await forEachConcurrently(descendants.filter((path) => !goesFirst(path)).reverse(), remove, count);
  }
}

export async function deleteSubtree(caller: Caller, root: string, { ifRevision }: Expectation): Promise<Removed> {
  const { host, origin } = caller;
  if (!isDeletable(host.kinds.of(root)) || ifRevision !== undefined) requirePlain(host, root);
  await host.access.require(origin, "Delete", root);
  return removeSubtree(caller, root, {
    async prepare() {
      if (ifRevision === undefined) return;
      const { revision } = await host.streams.read(plainNode, root);
      if (revision !== ifRevision) throw errorOf(notAtRevision(root, revision, ifRevision));
    },
    async remove(path) {
      const kind = host.kinds.of(path);
      const command = { type: "Delete", ifRevision: path === root ? ifRevision : undefined } as const;
      const deleted = isDeletable(kind)
        ? host.streams.execute(kind, path, command, origin)
        : host.streams.execute(plainNode, path, command, origin);
      return (await deleted).events.length > 0;
    },
  });
}
