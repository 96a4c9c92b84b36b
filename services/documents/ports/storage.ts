import type { Container, FolderIdentity } from "../../../domain/documents/binding/container.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";

/** Paths are relative to the container, with `/` between segments. */
export type Entry =
  /** The stamp changes whenever the content may have. */
  | Readonly<{ path: string; bytes: number; stamp: string }>
  /**
   * Something that is there but cannot be read. A folder's path ends in `/`. With `isUnreachable` the fault is not the file's,
   * as when a share does not answer.
   */
  | Readonly<{ path: string; problem: string; isUnreachable?: true }>;

/** `path` ends in `/`, or is empty for the container itself. `isOnMount` is for a file system mounted below that. */
export type NearestFolder =
  | Readonly<{ path: string; isEmpty: boolean; isOnMount: boolean; mtimeNs: bigint }>
  | Readonly<{ path: string; problem: string }>;

/** The store has answered that nothing lies below a root. There, a folder ceases to exist with its last file. */
export class NoKeysBelowRoot extends HeddleError {
  constructor(message: string) {
    super("Unavailable", message);
  }
}

/** A container of originals. There is no way to write one. */
export interface ContainerReader {
  /**
   * What lies below a root (empty for all) and after a path, in the byte order of the paths' UTF-8. Whatever keeps
   * the root from being listed, at the start or midway, rejects with `Unavailable`: it never reads as empty.
   */
  list(root: string, after: string): AsyncIterable<Entry>;
  /**
   * Rejects with `NodeNotFound` if this one file is gone, or `AccessDenied` if it is locked, each with a message for
   * the admin. `Unavailable` is trouble with the container, and says nothing of the file.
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
 * Where a method names no other, an unknown store or a bad name is `InvalidArgument`, a missing container is
 * `NodeNotFound`, a refused credential is `AccessDenied`, and a store that does not answer is `Unavailable`.
 */
export interface Storage {
  /** The one name of a local folder, and of a root inside it. Rejects with `InvalidArgument` if either is missing. */
  locate(
    folder: string,
    root: string,
  ): Promise<Readonly<{ container: Extract<Container, { kind: "folder" }>; root: string }>>;
  /**
   * Nothing for a container that is not a local folder, or whose folder is not there. Rejects if that cannot be told,
   * as when this host does not have its store.
   */
  identify(container: Container): Promise<FolderIdentity | undefined>;
  /** The path of the local folder with this identity, if it has the same parent as the given one. */
  findBeside(path: string, identity: FolderIdentity): Promise<string | undefined>;
  /** Those that whoever runs the host has configured. */
  stores(): readonly StoreSummary[];
  containers(store: string): Promise<readonly string[]>;
  /** Does nothing if it is there already. */
  createContainer(store: string, name: string): Promise<void>;
  /** Resolves if the container can be listed now. */
  check(container: Container): Promise<void>;
  /** False only if it is certain that no file lies in both, whatever their stores are called. */
  mayOverlap(a: Container, b: Container): Promise<boolean>;
  /** A local folder and those above it whose walks reach it, innermost first, each with the way from there to it. */
  foldersAround(path: string): readonly Readonly<{ folder: string; way: string }>[];
  /** The folder of one container that is the other, if that is certain. It is empty if the two are the same. */
  wayInto(outer: Container, inner: Container): Promise<string | undefined>;
  /** Reaches nothing yet. Throws `Unavailable` if this host does not have the container's store. */
  open(container: Container): ContainerReader;
}
