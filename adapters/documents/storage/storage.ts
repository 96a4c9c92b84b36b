import { resolve } from "node:path";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Storage } from "../../../services/documents/ports/storage.ts";
import { FolderReader } from "./folder.ts";
import { folderStore } from "./folder-store.ts";
import { findBeside, identityAt } from "./identity.ts";
import { locate } from "./locate.ts";
import { objectStore } from "./objects/object-store.ts";
import { foldersAround, mayOverlap, wayInto } from "./overlap.ts";
import { type Store, unavailable } from "./store.ts";
import type { Stores } from "./store-settings.ts";

/** Local folders and the configured stores. `dataFolder` is Heddle's own, by its real path. */
export function createStorage(dataFolder: string, configured: Stores): Storage {
  const stores = new Map<string, Store>(
    Object.entries(configured).map(([name, settings]) => [
      name,
      settings.kind === "folder" ? folderStore(resolve(settings.path), dataFolder) : objectStore(name, settings),
    ]),
  );

  function storeNamed(name: string): Store {
    const store = stores.get(name);
    if (store) return store;
    const known = stores.size > 0 ? `It has: ${[...stores.keys()].join(", ")}.` : "Configure one in HEDDLE_STORES.";
    throw new HeddleError("InvalidArgument", `This host has no store named ${JSON.stringify(name)}. ${known}`);
  }

  function storeFor(storeName: string, name: string): Store {
    const store = storeNamed(storeName);
    if (typeof name === "string" && store.names.pattern.test(name)) return store;
    const refusal = `${JSON.stringify(name)} cannot name a container in ${storeName}. ${store.names.rule}`;
    throw new HeddleError("InvalidArgument", refusal);
  }

  return {
    locate: (folder, root) => locate(folder, root, dataFolder),
    identify: async (container) =>
      container.kind === "folder"
        ? identityAt(container.path)
        : storeFor(container.store, container.name).identify?.(container.name),
    findBeside,
    stores: () => Object.entries(configured).map(([name, { kind }]) => ({ name, kind })),
    containers: async (store) => storeNamed(store).containers(),
    createContainer: async (store, name) => storeFor(store, name).create(name),
    async check(container) {
      if (container.kind === "folder") await new FolderReader(container.path, dataFolder).check("");
      else await storeFor(container.store, container.name).check(container.name, container.credential);
    },
    mayOverlap: (a, b) => mayOverlap(a, b, configured),
    foldersAround,
    wayInto: (outer, inner) => wayInto(outer, inner, configured),
    open(container) {
      if (container.kind === "folder") return new FolderReader(container.path, dataFolder);
      try {
        return storeFor(container.store, container.name).open(container.name, container.credential);
      } catch (error) {
        return unavailable(error);
      }
    },
  };
}
