import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Container } from "../../../domain/documents/binding/container.ts";
import { isInside } from "./paths.ts";
import type { Stores } from "./store-settings.ts";

/** What is known of where a container lies. Of one whose store is no longer configured, that is only its name. */
type Place = Readonly<{ name?: string; folder?: string; service?: string }>;

const real = (path: string): Promise<string> => realpath(path).catch(() => path);

async function placeOf(container: Container, stores: Stores): Promise<Place> {
  if (container.kind === "folder") return { folder: container.path, service: "folder" };
  const { name } = container;
  const store = Object.hasOwn(stores, container.store) ? stores[container.store] : undefined;
  if (!store) return { name };
  if (store.kind === "folder")
    return { name, folder: await real(join(await real(store.path), name)), service: "folder" };
  // One server may have any number of addresses, so they tell nothing apart.
  return { name, service: store.kind === "azure" ? `azure ${store.account}` : "s3" };
}

export async function mayOverlap(first: Container, second: Container, stores: Stores): Promise<boolean> {
  const [a, b] = await Promise.all([placeOf(first, stores), placeOf(second, stores)]);
  if (a.folder && b.folder) return isInside(a.folder, b.folder) || isInside(b.folder, a.folder);
  return a.name === b.name && (!a.service || !b.service || a.service === b.service);
}
