import { type Container, isSameFolder } from "../../../domain/documents/binding/container.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { NamedBinding } from "../../../projections/documents/binding-queries.ts";
import type { StoresHost } from "../host.ts";
import { bindingsOf } from "./overlap.ts";

const attachedTo = async (host: StoresHost, partition: string): Promise<readonly NamedBinding[]> =>
  (await bindingsOf(host, partition)).filter(({ detachment }) => !detachment);

/**
 * The innermost attached container that holds a local folder, its current path, and the relative path from it to the
 * folder.
 */
export async function findEnclosing(host: StoresHost, partition: string, path: string) {
  const bindings = await attachedTo(host, partition);
  if (bindings.length === 0) return undefined;
  for (const { folder, way } of host.storage.foldersAround(path)) {
    const container = { kind: "folder", path: folder } as const;
    const identity = await host.storage.identify(container).catch(() => undefined);
    for (const binding of bindings) {
      const isRenamed = binding.container.kind === "folder" && isSameFolder(binding.identity, identity);
      if (isRenamed || (await host.storage.wayInto(binding.container, container)) === "")
        return { binding, folder, way };
    }
  }
  return undefined;
}

/** Rejects a second binding for files that the partition already has. */
export async function requireUnattached(host: StoresHost, partition: string, container: Container): Promise<void> {
  for (const { name, container: outer } of await attachedTo(host, partition)) {
    const way = await host.storage.wayInto(outer, container);
    if (way === undefined) continue;
    const advice = `Ingest ${name} with ${way === "" ? "the root that you want" : `the root ${way}`}, or detach it first.`;
    throw new HeddleError("NodeAlreadyExists", `${partition} has these files already, through ${name}. ${advice}`);
  }
}

/** The attached folders that were inside a folder before it moved, each with its new path. */
export async function movedAlong(host: StoresHost, partition: string, from: Container, to: string) {
  const moved: { name: string; container: Container }[] = [];
  for (const { name, container } of await attachedTo(host, partition)) {
    const way = container.kind === "folder" && (await host.storage.wayInto(from, container));
    if (way) moved.push({ name, container: { kind: "folder", path: `${to}/${way}` } });
  }
  return moved;
}

/** The attached folders that are no longer at their paths. Any of them may have been moved into another. */
export async function displacedIn(host: StoresHost, partition: string): Promise<readonly NamedBinding[]> {
  const displaced: NamedBinding[] = [];
  for (const binding of await attachedTo(host, partition)) {
    const found = binding.identity && (await host.storage.identify(binding.container).catch(() => binding.identity));
    if (found?.inode !== binding.identity?.inode) displaced.push(binding);
  }
  return displaced;
}
