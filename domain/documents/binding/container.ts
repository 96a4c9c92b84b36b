/** Where the original files are: a local folder, given by its real path, or a container in one of the host's stores. */
export type Container =
  | Readonly<{ kind: "folder"; path: string }>
  /** `credential` replaces the store's own. It is a reference (`env:NAME` or `file:PATH`), never a value. */
  | Readonly<{ kind: "store"; store: string; name: string; credential?: string }>;

/** Ignores the credential, which gives access to a container but does not identify it. */
export const isSameContainer = (a: Container, b: Container): boolean =>
  a.kind === "folder"
    ? b.kind === "folder" && a.path === b.path
    : b.kind === "store" && a.store === b.store && a.name === b.name;

/**
 * Identifies a local folder across renames. The inode alone is not enough, because a new folder can reuse the inode of
 * a deleted one. `bornNs` is "0" if the file system records no creation time.
 */
export type FolderIdentity = Readonly<{ inode: string; bornNs: string }>;

export const isSameFolder = (a: FolderIdentity | undefined, b: FolderIdentity | undefined): boolean =>
  a !== undefined && a.bornNs !== "0" && a.inode === b?.inode && a.bornNs === b.bornNs;
