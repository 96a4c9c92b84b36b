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

/**
 * What a local folder keeps when it is renamed. Its inode alone would not do, as the next folder to be made gets that
 * of a deleted one. Where the file system keeps no time of birth, that is "0".
 */
export type FolderIdentity = Readonly<{ inode: string; bornNs: string }>;

export const isSameFolder = (a: FolderIdentity | undefined, b: FolderIdentity | undefined): boolean =>
  a !== undefined && a.bornNs !== "0" && a.inode === b?.inode && a.bornNs === b.bornNs;
