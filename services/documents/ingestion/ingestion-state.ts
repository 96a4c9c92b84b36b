import { LRUCache } from "lru-cache";
import { Subject } from "rxjs";
import type { Entry } from "../ports/storage.ts";

type Note = Readonly<{ type: "found" | "parsing" | "done"; binding: string; sha256: string }>;

/** Spelled out, since the cache's own type would make a user's compiler ask for Node's. */
interface Listings {
  get(key: string): AsyncIterator<Entry> | undefined;
  set(key: string, listing: AsyncIterator<Entry>): void;
  delete(key: string): void;
}

/** What ingestion keeps in the memory of one host. */
export class IngestionState {
  /**
   * Where each walk has got to. Its job parks between pages, and to list a large folder anew after each would take
   * quadratic time. A job that resumes on another host does list anew.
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
