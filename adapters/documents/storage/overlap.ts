import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { type Container, isSameContainer } from "../../../domain/documents/binding/container.ts";
import { IGNORED_NAMES, isInside } from "./paths.ts";
import type { Stores } from "./store-settings.ts";

/** What is known of a container's location. If its store is no longer configured, only its name is known. */
type Place = Readonly<{ name?: string; folder?: string; service?: string }>;

const real = (path: string): Promise<string> => realpath(path).catch(() => path);

async function placeOf(container: Container, stores: Stores): Promise<Place> {
  if (container.kind === "folder") return { folder: container.path, service: "folder" };
  const { name } = container;
  const store = Object.hasOwn(stores, container.store) ? stores[container.store] : undefined;
  if (!store) return { name };
  if (store.kind === "folder")
    return { name, folder: await real(join(await real(store.path), name)), service: "folder" };
  // One server may have many addresses, so different endpoints do not prove that two stores differ.
  return { name, service: store.kind === "azure" ? `azure ${store.account}` : "s3" };
}

export async function mayOverlap(first: Container, second: Container, stores: Stores): Promise<boolean> {
  const [a, b] = await Promise.all([placeOf(first, stores), placeOf(second, stores)]);
  if (a.folder && b.folder) return isInside(a.folder, b.folder) || isInside(b.folder, a.folder);
  return a.name === b.name && (!a.service || !b.service || a.service === b.service);
}

/** What two stores have in common if they are one service under two names. */
function addressOf(container: Container, stores: Stores): string | undefined {
  const store = container.kind === "store" && Object.hasOwn(stores, container.store) && stores[container.store];
  if (!store || store.kind === "folder") return undefined;
  return `${store.kind === "azure" ? `azure ${store.account}` : "s3"} ${store.endpoint?.replace(/\/+$/, "")}`;
}

export async function wayInto(outer: Container, inner: Container, stores: Stores): Promise<string | undefined> {
  if (isSameContainer(outer, inner)) return "";
  const [a, b] = await Promise.all([placeOf(outer, stores), placeOf(inner, stores)]);
  if (a.folder && b.folder) {
    if (!b.folder.startsWith(a.folder) || !isInside(a.folder, b.folder)) return undefined;
    const segments = relative(a.folder, b.folder).split(sep);
    // A walk of the outer folder skips these names.
    return segments.some((segment) => IGNORED_NAMES.has(segment)) ? undefined : segments.join("/");
  }
  const address = addressOf(outer, stores);
  return address !== undefined && address === addressOf(inner, stores) && a.name === b.name ? "" : undefined;
}

export function foldersAround(folder: string, way = ""): readonly Readonly<{ folder: string; way: string }>[] {
  const name = basename(folder);
  const above =
    name === "" || IGNORED_NAMES.has(name) ? [] : foldersAround(dirname(folder), way ? `${name}/${way}` : name);
  return [{ folder, way }, ...above];
}
