import type { Readable } from "node:stream";

export type StoredObject = Readonly<{ key: string; bytes: number; etag: string; isFolderMarker: boolean }>;

export type ListQuery = Readonly<{
  prefix: string;
  /** A hint: the service may start at this key, just after it, or anywhere before. */
  from?: string | undefined;
  /** List subfolders instead of their contents. */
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

/** Where to resume a broken download, if the object has not changed. */
export type Resumption = Readonly<{ offset: number; etag: string }>;

/** `bytes` is the length of this body. */
export type Download = Readonly<{ body: Readable; bytes: number; etag: string }>;

/**
 * What Azure Blob and S3 have in common, under one credential. Each method makes one attempt, and throws its SDK's
 * errors.
 */
export interface ObjectService {
  containers(
    token: string | undefined,
    signal: AbortSignal,
  ): Promise<Readonly<{ names: readonly string[]; next: string | undefined }>>;
  create(container: string, signal: AbortSignal): Promise<unknown>;
  list(container: string, query: ListQuery, signal: AbortSignal): Promise<ListPage>;
  download(container: string, key: string, resumption: Resumption | undefined, signal: AbortSignal): Promise<Download>;
  /** An error's HTTP status, if the service answered, and the service's or the system's code for it. */
  explain(error: unknown): Readonly<{ status: number | undefined; code: unknown }>;
}
