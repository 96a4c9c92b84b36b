import { setImmediate as nextTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Shortlist, type Sketch } from "../../../domain/documents/search/sketch.ts";
import type { Nearest } from "../../../projections/documents/search.ts";
import type { Scope } from "../../../projections/documents/search-scope.ts";
import { type PageInScope, readSketchPage, sketchPagesIn } from "../../../projections/documents/vectors.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";

type Page = Readonly<{
  version: string;
  words: Int32Array;
  sketches: readonly (Sketch & Readonly<{ place: number; model: string }>)[];
}>;

/** Enough for a million parts. Beyond that, each search reads pages again. */
const BYTES_MAX = 512_000_000;
/** The estimated size of a sketch's path and model name. */
const SKETCH_BYTES = 300;
/** Scanning yields to the event loop after this many pages, which take a few milliseconds. */
const PAGES_PER_TURN = 32;

async function readPage(sql: Sql, schema: string, { page, version }: PageInScope): Promise<Page> {
  const { rows, bits } = await readSketchPage(sql, schema, page);
  let end = 0;
  const sketches = rows.map(([place, document, model, bytes]) => {
    const start = end;
    end += bytes >> 2;
    return { place, document, model, start, end };
  });
  const words = new Int32Array(end);
  Buffer.from(words.buffer).write(bits, "base64");
  return { version, words, sketches };
}

/**
 * A host's cache of the sketches that it has searched. Each search asks the database which pages are current, so the
 * cache stays correct after any host's write and after a rebuild.
 */
export class Sketches {
  readonly #pages = new LRUCache<string, Page>({
    maxSize: BYTES_MAX,
    sizeCalculation: ({ words, sketches }) => 1 + words.byteLength + SKETCH_BYTES * sketches.length,
  });

  /** Needs no query yet, so a first search reads the sketches while its model loads. */
  async in(sql: Sql, scope: Scope): Promise<Nearest> {
    const pages: Page[] = [];
    for (const wanted of await sketchPagesIn(sql, scope)) {
      const key = `${scope.schema} ${wanted.page}`;
      const kept = this.#pages.get(key);
      const page = kept?.version === wanted.version ? kept : await readPage(sql, scope.schema, wanted);
      this.#pages.set(key, page);
      const places = wanted.places && new Set(wanted.places);
      pages.push(places ? { ...page, sketches: page.sketches.filter(({ place }) => places.has(place)) } : page);
    }
    return async ({ vector, model }, count) => {
      const shortlist = new Shortlist(vector, count);
      for (const [at, { words, sketches }] of pages.entries()) {
        if (at % PAGES_PER_TURN === PAGES_PER_TURN - 1) await nextTurn();
        shortlist.consider(
          words,
          sketches.filter((sketch) => sketch.model === model),
        );
      }
      return shortlist.parts();
    };
  }
}
