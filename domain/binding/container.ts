/** Where originals lie: a local folder by its real path, or a container of one of the host's stores. */
export type Container =
  | Readonly<{ kind: "folder"; path: string }>
  /** `credential` replaces the store's own. It is a reference (`env:NAME` or `file:PATH`), never a value. */
  | Readonly<{ kind: "store"; store: string; name: string; credential?: string }>;

/** The credential is a way in, and no part of what a container is. */
export const isSameContainer = (a: Container, b: Container): boolean =>
  a.kind === "folder"
    ? b.kind === "folder" && a.path === b.path
    : b.kind === "store" && a.store === b.store && a.name === b.name;
