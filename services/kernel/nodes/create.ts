import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type PlainNodeCommand, plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { mainNodeOf } from "../../../domain/kernel/satellite.ts";
import type { Kernel } from "../kernel.ts";
import { type Caller, requirePlain } from "./writing.ts";

type Creation = Omit<Extract<PlainNodeCommand, { type: "Create" }>, "type">;

/** Refuses a satellite of a deleted node. A late comment would otherwise appear on the next node at that path. */
export async function requireOwnerNotDeleted(host: Kernel, satellite: string): Promise<void> {
  const owner = mainNodeOf(satellite);
  const { state, modified } = await host.streams.read(host.kinds.of(owner), owner);
  if (modified && state === null)
    throw new HeddleError("NodeNotFound", `${owner} has been deleted, so no satellite can be added to it.`);
}

export async function createNode(caller: Caller, path: string, creation: Creation) {
  const { host, origin } = caller;
  host.kinds.checkNotBuiltIn(creation.nodeType);
  requirePlain(host, path);
  await host.access.require(origin, "Create", path);
  if (mainNodeOf(path) !== path) await requireOwnerNotDeleted(host, path);
  return host.streams.execute(plainNode, path, { type: "Create", ...creation }, origin, "likelyNew");
}
