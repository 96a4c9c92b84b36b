import { isSameContainer, isSameFolder } from "../../../domain/documents/binding/container.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { ancestorsOf } from "../../../domain/kernel/path.ts";
import type { NamedBinding } from "../../../projections/documents/binding-queries.ts";
import { filesBetween } from "../../../projections/documents/document-queries.ts";
import { endOf } from "../../../projections/kernel/sql.ts";
import { carryNodeRestrictions, carryRestrictions, copyRestrictions } from "../access/carry.ts";
import type { StoresHost } from "../host.ts";
import { bindingsOf, collectionOf, type Delegation, joined, type Nesting, nestingsOf, placeIn } from "./overlap.ts";
import { plainNameOf } from "./recognise.ts";
import { unlink } from "./reconcile.ts";
import { prefixOf } from "./run.ts";

// When files pass from one binding to another, the denials on them pass too.

type Named = Pick<NamedBinding, "partition" | "name">;

async function pass(
  { access }: StoresHost,
  from: Named,
  to: Named,
  origin: Origin,
  { fromPath = "", toPath = "" } = {},
) {
  await carryRestrictions(access, [{ from: placeIn(from, fromPath), to: placeIn(to, toPath) }], origin);
  await carryNodeRestrictions(access, { from: collectionOf(from), to: collectionOf(to) }, origin);
}

const passOutwards = (host: StoresHost, { outer, inner, way }: Nesting, origin: Origin): Promise<void> =>
  pass(host, inner, outer, origin, { toPath: way });

const passInwards = (host: StoresHost, { outer, inner, way }: Nesting, origin: Origin): Promise<void> =>
  pass(host, outer, inner, origin, { fromPath: way });

/**
 * Copies restrictions to a binding that is about to be created. They come from bindings that had its path or its
 * folder, from detached bindings that had some of its files, and from rules set on the folder's plain name before it
 * had a binding.
 */
export async function inherit(host: StoresHost, successor: NamedBinding, origin: Origin): Promise<void> {
  const bindings = await bindingsOf(host, successor.partition);
  for (const other of bindings) {
    const hadPath = other.formerContainers?.some((former) => isSameContainer(former, successor.container));
    const hadFolder = other.formerIdentities?.some((former) => isSameFolder(former, successor.identity));
    if (hadPath || hadFolder) await pass(host, other, successor, origin);
  }
  const detached = bindings.filter(({ detachment }) => detachment);
  for (const nesting of await nestingsOf(host, successor, detached)) {
    // A container that is detached and then attached under another name starts without rules.
    if (nesting.way === "") continue;
    if (nesting.outer === successor) await passOutwards(host, nesting, origin);
    else {
      await passInwards(host, nesting, origin);
      for (const above of ["", ...ancestorsOf(nesting.way)])
        await copyRestrictions(
          host.access,
          [{ from: placeIn(nesting.outer, above), to: collectionOf(successor) }],
          origin,
        );
    }
  }
  const plain = successor.container.kind === "folder" ? plainNameOf(successor.name) : undefined;
  if (plain && bindings.every(({ name }) => name !== plain))
    await pass(host, { ...successor, name: plain }, successor, origin);
}

/**
 * Copies the restrictions of a binding that is about to be detached to the containers around it, which will read its
 * files.
 */
export async function passRestrictionsOn(host: StoresHost, detaching: NamedBinding, origin: Origin): Promise<void> {
  for (const nesting of await nestingsOf(host, detaching, await bindingsOf(host, detaching.partition)))
    if (nesting.inner === detaching) await passOutwards(host, nesting, origin);
}

/**
 * Unlinks from the outer binding the files below a root of the inner one. Both have them if version 0.1.0 attached
 * them.
 */
export async function handOver(host: StoresHost, delegation: Delegation, root: string, origin: Origin): Promise<void> {
  const prefix = prefixOf(joined(delegation.way, root));
  const files = await host.readModels.query((sql) =>
    filesBetween(sql, collectionOf(delegation.outer), prefix, endOf(prefix)),
  );
  if (files.length === 0) return;
  await passInwards(host, delegation, origin);
  await unlink(host, origin, files);
}
