import { notFound } from "../../../domain/kernel/decider.ts";
import { conform } from "../../../domain/kernel/node/node-type.ts";
import { misfit, plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { isWithin } from "../../../domain/kernel/path.ts";
import { relocation, requireOnEach, subtreeOf } from "./subtree.ts";
import { carryRules, rulesForCopy, rulesWithin } from "./subtree-rules.ts";
import { type Caller, errorOf, forEachConcurrently, requirePlain, retryOnConflict } from "./writing.ts";

/** The result of copying a subtree. */
export type Copied = Readonly<{
  copied: number;
  /** The number of nodes that were skipped because a node already exists at the target. */
  skipped: number;
  /** The number of built-in nodes, such as threads and activities. They belong to the original and are not copied. */
  builtIn: number;
}>;

async function copyNode({ host, origin }: Caller, from: string, to: string, force: boolean): Promise<boolean> {
  const [source, target] = await Promise.all([host.streams.read(plainNode, from), host.streams.read(plainNode, to)]);
  if (!source.state || (target.state && !force)) return false;
  if (target.state) {
    await host.access.require(origin, "Update", to);
    const type = host.nodeTypes.get(target.state.nodeType);
    const conformed = type && conform(type, target.state.content);
    if (conformed && "fault" in conformed) throw errorOf(misfit(to, target.state.nodeType, conformed.fault));
  }
  const { movedFrom: _, ...body } = source.state;
  await host.streams.execute(plainNode, to, { type: "Place", body, ifRevision: target.revision }, origin);
  return true;
}

export async function copySubtree(caller: Caller, source: string, target: string, force: boolean): Promise<Copied> {
  const { host, origin } = caller;
  const relocate = relocation(host, source, target);
  requirePlain(host, source);
  await host.access.require(origin, "Read", source);
  const readable: string[] = [];
  for (const path of await subtreeOf(caller, source)) {
    if (await host.access.allows(origin, "Read", path)) readable.push(path);
  }
  if (readable.length === 0) throw errorOf(notFound(source));
  const paths = readable.filter((path) => host.kinds.of(path) === plainNode);
  await host.access.require(origin, "Create", relocate(source));
  await requireOnEach(caller, "Create", target, paths.map(relocate));

  const rules = (await rulesWithin(caller, source)).filter(({ scope }) => paths.some((path) => isWithin(path, scope)));
  await carryRules(caller, rulesForCopy(rules), relocate, await subtreeOf(caller, target));
  const counts = { copied: 0, skipped: 0, builtIn: readable.length - paths.length };
  await forEachConcurrently(
    paths,
    (path) => retryOnConflict(() => copyNode(caller, path, relocate(path), force)),
    (wasCopied) => counts[wasCopied ? "copied" : "skipped"]++,
  );
  return counts;
}
