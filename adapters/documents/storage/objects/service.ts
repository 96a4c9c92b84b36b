import type { Readable } from "node:stream";

export type StoredObject = Readonly<{ key: string; bytes: number; etag: string; isFolderMarker: boolean }>;

export type ListQuery = Readonly<{
  prefix: string;
  /** A hint: the service may start at this key, just after it, or anywhere before. */
  from?: string | undefined;
  /** Gives subfolders in place of what is in them. */
  isShallow?: boolean;
  /** Default: as many as the service gives. */
  limit?: number;
  token?: string | undefined;
}>;

/** A page may be short, or even empty, and still have a `next`. */
export type ListPage = Readonly<{
  objects: readonly StoredObject[];
  folders: readonly string[];
  next: string | undefined;
}>;

/** Where a broken download goes on, if the object is still the same. */
export type Resumption = Readonly<{ offset: number; etag: string }>;

/** `bytes` is the length of this body. */
export type Download = Readonly<{ body: Readable; bytes: number; etag: string }>;

/** What Azure Blob and S3 have in common, under one credential. Each method makes one try, and throws as its SDK does. */
export interface ObjectService {
  containers(
    token: string | undefined,
    signal: AbortSignal,
  ): Promise<Readonly<{ names: readonly string[]; next: string | undefined }>>;
  create(container: string, signal: AbortSignal): Promise<unknown>;
  list(container: string, query: ListQuery, signal: AbortSignal): Promise<ListPage>;
  download(container: string, key: string, resumption: Resumption | undefined, signal: AbortSignal): Promise<Download>;
  /** The HTTP status behind an error, if the service answered, and its or the system's name for the error. */
  explain(error: unknown): Readonly<{ status: number | undefined; code: unknown }>;
}
