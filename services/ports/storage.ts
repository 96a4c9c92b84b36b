import type { Container } from "../../domain/binding/binding.ts";

/** Paths are relative to the container, with `/` between segments. */
export type Entry =
  /** The stamp changes whenever the content may have. */
  | Readonly<{ path: string; bytes: number; stamp: string }>
  /** Something that is there but cannot be read. A folder's path ends in `/`. */
  | Readonly<{ path: string; problem: string }>;

/** A container of originals. There is no way to write one. */
export interface ContainerReader {
  /**
   * What lies below a root (empty for all) and after a path, in the byte order of the paths' UTF-8. A root that
   * cannot be listed rejects with `Unavailable`: it never reads as empty.
   */
  list(root: string, after: string): AsyncIterable<Entry>;
  /** Rejects with a message for the admin if the file is gone or locked. */
  read(path: string): AsyncIterable<Uint8Array>;
}

export interface Storage {
  /** The one name of a local folder, and of a root inside it. Rejects with `InvalidArgument` if either is missing. */
  locate(folder: string, root: string): Promise<Readonly<{ container: Container; root: string }>>;
  open(container: Container): ContainerReader;
}
