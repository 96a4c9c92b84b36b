import { hash } from "node:crypto";
import { bindingPath, storageBinding } from "../../../domain/documents/binding/binding.ts";
import {
  type Container,
  type FolderIdentity,
  isSameContainer,
  isSameFolder,
} from "../../../domain/documents/binding/container.ts";
import {
  evidenceOfRename,
  evidenceOfTransfer,
  type Stamps,
  sharesMostPaths,
} from "../../../domain/documents/binding/move-evidence.ts";
import { factsOf } from "../../../domain/documents/binding/stamp.ts";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { idOf } from "../../../domain/kernel/path.ts";
import { listBindings, type NamedBinding } from "../../../projections/documents/binding-queries.ts";
import { filesBetween } from "../../../projections/documents/document-queries.ts";
import { endOf } from "../../../projections/kernel/sql.ts";
import type { StoresHost } from "../host.ts";
import { sha256OfFile } from "./originals.ts";
import { prefixOf } from "./run.ts";

const EVIDENCE_FILES_HASHED = 8;

export type Folder = Readonly<{ container: Container; identity: FolderIdentity }>;

/** The last segment of a path, as it is spelled in a binding's name. */
export function wordsOf(path: string): string {
  const words = path
    .split(/[\\/]/)
    .at(-1)
    ?.toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["folder"];
  return words.join("-").slice(0, 40);
}

/** A readable name that is stable for a path and a partition. `nth` counts the earlier folders at that path. */
function nameOfFolder(partition: string, path: string, nth: number): string {
  const key = `${partition}\n${path}${nth === 0 ? "" : `\n${nth}`}`;
  return `${wordsOf(path)}-${hash("sha256", key, "hex").slice(0, 10)}`;
}

/** The name of a folder's binding without its suffix. */
export const plainNameOf = (name: string): string => name.replace(/-[0-9a-f]{10}$/, "");

/** The stamps that a binding has recorded below its last root, and the stamps that a container has there now. */
async function compare(
  { storage, readModels }: StoresHost,
  { name, partition, run }: NamedBinding,
  container: Container,
) {
  const root = run?.root ?? "";
  const prefix = prefixOf(root);
  const rows = await readModels.query((sql) =>
    filesBetween(sql, collectionPath(partition, name), prefix, endOf(prefix)),
  );
  const known: Stamps = new Map(rows.map(({ file, stamp }) => [file, stamp]));
  const found = new Map<string, string>();
  const reader = storage.open(container);
  try {
    for await (const entry of rows.some(({ stamp }) => factsOf(stamp)) ? reader.list(root, "") : [])
      if ("stamp" in entry) found.set(entry.path, entry.stamp);
  } catch (error) {
    if (!hasCode(error, "Unavailable")) throw error; // It has no such root.
  }
  /** Files that were created at the same instant have the same times, so their hashes decide. */
  async function confirms(evidence: readonly string[]): Promise<boolean> {
    const some = evidence.slice(0, EVIDENCE_FILES_HASHED);
    for (const { file, document } of rows.filter(({ file }) => some.includes(file))) {
      if ((await sha256OfFile(reader, file).catch(() => undefined)) !== idOf(document)) return false;
    }
    return some.length > 0;
  }
  return { known, found, confirms };
}

/**
 * Whether a binding's folder has moved to this path. If the folder may still be at its old path, this one counts as a
 * copy.
 */
async function hasMovedTo(host: StoresHost, binding: NamedBinding, { container, identity }: Folder): Promise<boolean> {
  const atOldPlace = await host.storage.identify(binding.container).catch(() => "unknown" as const);
  if (atOldPlace === "unknown" || isSameFolder(binding.identity, atOldPlace)) return false;
  if (isSameFolder(binding.identity, identity)) return true;
  const mayBeRenamed = (binding.identity ?? identity).inode === identity.inode;
  if (atOldPlace && !mayBeRenamed) return false;
  const { known, found, confirms } = await compare(host, binding, container);
  if (mayBeRenamed && (await confirms(evidenceOfRename(known, found)))) {
    return !atOldPlace || evidenceOfRename(known, (await compare(host, binding, binding.container)).found).length === 0;
  }
  return !atOldPlace && confirms(evidenceOfTransfer(known, found, identity));
}

/** Finds the binding of a folder that was attached under another path. */
export async function findMoved(host: StoresHost, bindings: readonly NamedBinding[], folder: Folder) {
  const elsewhere = bindings.filter(({ container }) => !isSameContainer(container, folder.container));
  const certain = elsewhere.filter(({ identity }) => isSameFolder(identity, folder.identity));
  for (const binding of certain.length > 0 ? certain : elsewhere) {
    if (binding.container.kind === folder.container.kind && (await hasMovedTo(host, binding, folder))) return binding;
  }
  return undefined;
}

/**
 * `displaced` lists the bindings whose path this folder has taken over, each with the new path of its own folder if
 * that is known.
 */
export type Recognition = Readonly<{
  name: string;
  displaced: readonly Readonly<{ binding: NamedBinding; movedTo?: Container | undefined }>[];
}>;

/**
 * The new path of a binding's folder, if it was renamed to make room for a folder with other files. If the new folder
 * has the same files, or the old one is gone, the new folder replaces it, and the rights on its paths still apply.
 */
async function renamedAside(host: StoresHost, binding: NamedBinding, path: string): Promise<Container | undefined> {
  const beside = binding.identity && (await host.storage.findBeside(path, binding.identity));
  if (beside === undefined || beside === path) return undefined;
  const { known, found } = await compare(host, binding, binding.container);
  return sharesMostPaths(known, found) ? undefined : { kind: "folder", path: beside };
}

/** The name under which a local folder is, or will be, attached to a partition. It writes nothing. */
export async function recognise(
  host: StoresHost,
  partition: string,
  path: string,
  identity: FolderIdentity,
): Promise<Recognition> {
  const container = { kind: "folder", path } as const;
  const isHere = (binding: Pick<NamedBinding, "container">) => isSameContainer(binding.container, container);
  const usual = nameOfFolder(partition, path, 0);
  const { state } = await host.streams.read(storageBinding, bindingPath(usual));
  if (state && !state.detachment && isHere(state) && isSameFolder(state.identity, identity))
    return { name: usual, displaced: [] };

  const bindings = await host.readModels.query((sql) => listBindings(sql, partition), "everyHost");
  const here = bindings.filter(isHere);
  const own =
    here.find((binding) => (binding.identity ?? identity).inode === identity.inode) ??
    (await findMoved(host, bindings, { container, identity }));
  if (own) {
    const displaced = here.filter((binding) => binding !== own && !binding.detachment);
    return { name: own.name, displaced: displaced.map((binding) => ({ binding })) };
  }
  const [before] = here;
  const movedTo = before && (await renamedAside(host, before, path));
  if (before && !movedTo) return { name: before.name, displaced: [] };
  for (let nth = 0; ; nth++) {
    const name = nameOfFolder(partition, path, nth);
    if (bindings.every((binding) => binding.name !== name))
      return { name, displaced: before ? [{ binding: before, movedTo }] : [] };
  }
}
