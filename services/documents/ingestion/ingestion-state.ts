import { LRUCache } from "lru-cache";
import { Subject } from "rxjs";
import type { Entry } from "../ports/storage.ts";

type Note = Readonly<{ type: "found" | "parsing" | "done"; binding: string; sha256: string }>;

/** Declared here, because the cache's own type would make a user's project depend on Node's type definitions. */
interface Listings {
  get(key: string): AsyncIterator<Entry> | undefined;
  set(key: string, listing: AsyncIterator<Entry>): void;
  delete(key: string): void;
}

/** What ingestion keeps in the memory of one host. */
export class IngestionState {
  /**
   * The open listing of each walk. Its job parks between pages, and listing a large folder again after each page would
   * take quadratic time. A job that resumes on another host does list again.
   */
  readonly listings: Listings = new LRUCache<string, AsyncIterator<Entry>>({ max: 8, ttl: 3_600_000 });
  /** For each binding, the last run that was asked for since this host started. */
  readonly begunHere = new Map<string, number>();
  /** How many parses this host has begun, by binding. */
  readonly parseCounts = new Map<string, number>();
  /** The progress of the jobs on this host. */
  readonly notes$ = new Subject<Note>();
  /** How long each parse on this host took. */
  readonly parseTimesMs$ = new Subject<number>();
}
