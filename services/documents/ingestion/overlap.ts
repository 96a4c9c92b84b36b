import { collectionPath } from "../../../domain/documents/document/document.ts";
import { placeOf } from "../../../domain/kernel/access/places.ts";
import { listBindings, type NamedBinding } from "../../../projections/documents/binding-queries.ts";
import type { StoresHost } from "../host.ts";

// Within a partition a file has one place: in the innermost attached container that holds it.

export const collectionOf = ({ partition, name }: Pick<NamedBinding, "partition" | "name">): string =>
  collectionPath(partition, name);

/** Like `placeOf`, and the collection itself for an empty path. */
export const placeIn = (binding: Pick<NamedBinding, "partition" | "name">, path: string): string =>
  path === "" ? collectionOf(binding) : placeOf(collectionOf(binding), path);

export const joined = (...paths: readonly string[]): string => paths.filter((path) => path !== "").join("/");

/** A path relative to a folder, or undefined if it is outside it. The empty folder contains every path. */
export function pathBelow(folder: string, path: string): string | undefined {
  if (folder === "") return path;
  return path === folder || path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

export const bindingsOf = (host: StoresHost, partition: string): Promise<readonly NamedBinding[]> =>
  host.readModels.query((sql) => listBindings(sql, partition), "everyHost");

/** `way` is the relative path from the outer container to the inner one, and is empty if they are the same. */
export type Nesting = Readonly<{ outer: NamedBinding; inner: NamedBinding; way: string }>;

/**
 * How a binding is nested with the others of its partition. Two bindings of the same container each count as inside the
 * other.
 */
export async function nestingsOf(host: StoresHost, own: NamedBinding, among: readonly NamedBinding[]) {
  const nestings: Nesting[] = [];
  for (const other of among.filter(({ name, partition }) => name !== own.name && partition === own.partition)) {
    for (const pair of [
      { outer: own, inner: other },
      { outer: other, inner: own },
    ]) {
      const way = await host.storage.wayInto(pair.outer.container, pair.inner.container);
      if (way !== undefined) nestings.push({ ...pair, way });
    }
  }
  return nestings;
}

/** `folder` is the part of the outer container whose files belong to the inner binding. */
export type Delegation = Nesting & Readonly<{ folder: string }>;

/**
 * Version 0.1.0 allowed one container to be attached twice. The binding with the deeper root then owns the files, or
 * else the one whose name sorts first.
 */
function delegationIn(nesting: Nesting): readonly Delegation[] {
  const { outer, inner, way } = nesting;
  if (outer.detachment || inner.detachment) return [];
  if (way !== "") return [{ ...nesting, folder: way }];
  if (!inner.run) return [];
  const deeper = pathBelow(outer.run?.root ?? "", inner.run.root);
  return deeper || (deeper === "" && inner.name < outer.name) ? [{ ...nesting, folder: inner.run.root }] : [];
}

/**
 * The folders that a binding delegates to others (`given`, outermost first), and those that others delegate to it
 * (`taken`).
 */
export async function delegationsOf(host: StoresHost, own: NamedBinding) {
  const all = (await nestingsOf(host, own, await bindingsOf(host, own.partition)))
    .flatMap(delegationIn)
    .sort((a, b) => a.folder.length - b.folder.length);
  return { given: all.filter(({ outer }) => outer === own), taken: all.filter(({ inner }) => inner === own) };
}

/** The inner binding that owns a path of the outer container, and the path within it. */
export function holderOf(given: readonly Delegation[], path: string) {
  const delegation = given.findLast(({ folder }) => pathBelow(folder, path) !== undefined);
  return delegation && { binding: delegation.inner, path: pathBelow(delegation.way, path) ?? path };
}

/** A file's own place, and those that it has or had in containers above and below. */
export async function namesOfFile(host: StoresHost, own: NamedBinding, file: string, among: readonly NamedBinding[]) {
  const names = new Map([[collectionOf(own), file]]);
  for (const { outer, inner, way } of await nestingsOf(host, own, among)) {
    const [other, path] = outer === own ? [inner, pathBelow(way, file)] : [outer, joined(way, file)];
    if (path) names.set(collectionOf(other), path);
  }
  return Array.from(names, ([collection, path]) => ({ collection, file: path }));
}
