import { filesBetween } from "../../../projections/documents/document-queries.ts";
import { endOf } from "../../../projections/kernel/sql.ts";
import type { IngestionHost } from "../host.ts";
import { type Entry, NoKeysBelowRoot } from "../ports/storage.ts";
import { reconcile, type Skipped } from "./reconcile.ts";
import { prefixOf, type Run } from "./run.ts";

export const PAGE_FILES = 500;

/** `last` is null on the final page. */
export type WalkedPage = Readonly<{ last: string | null; files: number; changed: number; skipped: readonly Skipped[] }>;

/** Compares a run's root with its known files, one page at a time. Both are listed in the same order. */
export class Walk {
  readonly #host: IngestionHost;
  readonly #run: Run;

  constructor(host: IngestionHost, run: Run) {
    this.#host = host;
    this.#run = run;
  }

  async page(after: string): Promise<WalkedPage> {
    const listing = this.#listingAfter(after);
    const entries = await pageFrom(listing).catch(async (error) => {
      const hasLostLastFile = error instanceof NoKeysBelowRoot && (await this.#known(after)).length > 0;
      return hasLostLastFile ? [] : Promise.reject(error);
    });
    const end = entries.length < PAGE_FILES ? undefined : entries.at(-1)?.path;
    // What lies in a folder that cannot be listed belongs to the same page as the folder.
    const last = end?.endsWith("/") ? endOf(end) : end;
    if (last !== undefined) this.#host.ingestion.listings.set(this.#keyOf(last), listing);
    const known = await this.#known(after, last);
    const files = entries.filter(({ path }) => !path.endsWith("/")).length;
    return { last: last ?? null, files, ...(await reconcile(this.#host, this.#run, entries, known)) };
  }

  #known(after: string, last?: string) {
    const { collection, input } = this.#run;
    const prefix = prefixOf(input.root);
    return this.#host.readModels.query((sql) => filesBetween(sql, collection, after || prefix, last ?? endOf(prefix)));
  }

  /**
   * A cached listing is used only once, so that a retried page does not continue from where the failed attempt ended.
   */
  #listingAfter(after: string): AsyncIterator<Entry> {
    const { listings } = this.#host.ingestion;
    const begun = listings.get(this.#keyOf(after));
    listings.delete(this.#keyOf(after));
    return begun ?? this.#run.list(this.#run.input.root, after);
  }

  #keyOf(after: string): string {
    return `${this.#run.input.binding}/${this.#run.input.run}/${after}`;
  }
}

async function pageFrom(listing: AsyncIterator<Entry>): Promise<readonly Entry[]> {
  const entries: Entry[] = [];
  while (entries.length < PAGE_FILES) {
    const { done, value } = await listing.next();
    if (done) break;
    entries.push(value);
  }
  return entries;
}
