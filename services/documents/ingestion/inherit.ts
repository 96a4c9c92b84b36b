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
 * For a binding that is about to be made. It inherits from those that had its path or its folder, from detached ones
 * that had some of its files, and from rules that were set on the folder's plain name before it had a binding.
 */
export async function inherit(host: StoresHost, heir: NamedBinding, origin: Origin): Promise<void> {
  const bindings = await bindingsOf(host, heir.partition);
  for (const other of bindings) {
    const hadPath = other.formerContainers?.some((former) => isSameContainer(former, heir.container));
    const hadFolder = other.formerIdentities?.some((former) => isSameFolder(former, heir.identity));
    if (hadPath || hadFolder) await pass(host, other, heir, origin);
  }
  const detached = bindings.filter(({ detachment }) => detachment);
  for (const nesting of await nestingsOf(host, heir, detached)) {
    // Whoever detaches a container and attaches it under another name starts afresh.
    if (nesting.way === "") continue;
    if (nesting.outer === heir) await passOutwards(host, nesting, origin);
    else {
      await passInwards(host, nesting, origin);
      for (const above of ["", ...ancestorsOf(nesting.way)])
        await copyRestrictions(host.access, [{ from: placeIn(nesting.outer, above), to: collectionOf(heir) }], origin);
    }
  }
  const plain = heir.container.kind === "folder" ? plainNameOf(heir.name) : undefined;
  if (plain && bindings.every(({ name }) => name !== plain)) await pass(host, { ...heir, name: plain }, heir, origin);
}

/** For a binding that is about to be detached. The containers around it will read its files. */
export async function passRestrictionsOn(host: StoresHost, leaver: NamedBinding, origin: Origin): Promise<void> {
  for (const nesting of await nestingsOf(host, leaver, await bindingsOf(host, leaver.partition)))
    if (nesting.inner === leaver) await passOutwards(host, nesting, origin);
}

/** Takes from the outer binding the files below a root of the inner one, which both have if 0.1.0 attached them. */
export async function handOver(host: StoresHost, delegation: Delegation, root: string, origin: Origin): Promise<void> {
  const prefix = prefixOf(joined(delegation.way, root));
  const files = await host.readModels.query((sql) =>
    filesBetween(sql, collectionOf(delegation.outer), prefix, endOf(prefix)),
  );
  if (files.length === 0) return;
  await passInwards(host, delegation, origin);
  await unlink(host, origin, files);
}
