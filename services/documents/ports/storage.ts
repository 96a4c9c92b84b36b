import type { Container, FolderIdentity } from "../../../domain/documents/binding/container.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";

/** Paths are relative to the container, with `/` between segments. */
export type Entry =
  /** The stamp changes whenever the content may have. */
  | Readonly<{ path: string; bytes: number; stamp: string }>
  /**
   * An entry that exists but cannot be read. A folder's path ends in `/`. `isUnreachable` means that the file is not at
   * fault, as when a network share does not answer.
   */
  | Readonly<{ path: string; problem: string; isUnreachable?: true }>;

/**
 * `path` ends in `/`, or is empty for the container itself. `isOnMount` is true on a file system mounted inside the
 * container.
 */
export type NearestFolder =
  | Readonly<{ path: string; isEmpty: boolean; isOnMount: boolean; mtimeNs: bigint }>
  | Readonly<{ path: string; problem: string }>;

/** An object store has no keys below a root. In such a store, a folder disappears with its last file. */
export class NoKeysBelowRoot extends HeddleError {
  constructor(message: string) {
    super("Unavailable", message);
  }
}

/** Read-only access to a container of original files. */
export interface ContainerReader {
  /**
   * Lists the entries below `root` (empty for all) that sort after `after`, in the byte order of their UTF-8 paths. If
   * the root cannot be listed, at the start or midway, it rejects with `Unavailable` and never appears empty.
   */
  list(root: string, after: string): AsyncIterable<Entry>;
  /**
   * Rejects with `NodeNotFound` if the file is gone, or with `AccessDenied` if it is locked, each with a message for
   * the admin. `Unavailable` means a problem with the container, not with the file.
   */
  read(path: string): AsyncIterable<Uint8Array>;
  /** Local folders only: this folder, or else the nearest above it that exists. */
  nearestFolder?(folder: string): Promise<NearestFolder>;
  /**
   * Local folders only. Yields once when watching has begun, then once after each burst of changes has settled.
   * Changes that come while the consumer is busy make one burst. Ends when the signal aborts, and rejects with
   * `Unavailable` if the root is gone.
   */
  watch?(root: string, signal: AbortSignal): AsyncIterable<void>;
}

export type StoreSummary = Readonly<{ name: string; kind: "folder" | "azure" | "s3" }>;

/**
 * Unless a method says otherwise, an unknown store or a bad name is `InvalidArgument`, a missing container is
 * `NodeNotFound`, a refused credential is `AccessDenied`, and a store that does not answer is `Unavailable`.
 */
export interface Storage {
  /**
   * The canonical path of a local folder, and of a root inside it. Rejects with `InvalidArgument` if either is missing.
   */
  locate(
    folder: string,
    root: string,
  ): Promise<Readonly<{ container: Extract<Container, { kind: "folder" }>; root: string }>>;
  /**
   * Returns undefined if the container is not a local folder, or if its folder is missing. Rejects if that cannot be
   * determined, as when this host does not have its store.
   */
  identify(container: Container): Promise<FolderIdentity | undefined>;
  /** The path of the local folder with this identity, if it has the same parent as the given one. */
  findBeside(path: string, identity: FolderIdentity): Promise<string | undefined>;
  /** The stores that the host is configured with. */
  stores(): readonly StoreSummary[];
  containers(store: string): Promise<readonly string[]>;
  /** Does nothing if it is there already. */
  createContainer(store: string, name: string): Promise<void>;
  /** Resolves if the container can be listed now. */
  check(container: Container): Promise<void>;
  /** False only if it is certain that no file lies in both, whatever their stores are called. */
  mayOverlap(a: Container, b: Container): Promise<boolean>;
  /**
   * A local folder and the ancestors whose walks would reach it, innermost first, each with the relative path to the
   * folder.
   */
  foldersAround(path: string): readonly Readonly<{ folder: string; way: string }>[];
  /**
   * The relative path of one container inside another, if it is certainly inside. It is empty if the two are the same.
   */
  wayInto(outer: Container, inner: Container): Promise<string | undefined>;
  /** Does no I/O yet. Throws `Unavailable` if this host does not have the container's store. */
  open(container: Container): ContainerReader;
}
