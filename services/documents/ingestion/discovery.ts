import { LRUCache } from "lru-cache";
import { referencesIn, stemOf } from "../../../domain/documents/document/references.ts";
import { filesNamed, listReferenced } from "../../../projections/documents/reference-queries.ts";
import { everyItem, PAGE_ITEMS_MAX, pageOf } from "../../../projections/kernel/page.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { IngestionHost } from "../host.ts";
import type { Entry } from "../ports/storage.ts";
import { discoveryType } from "./job-types.ts";
import { reconcile } from "./reconcile.ts";
import { prefixOf, Run } from "./run.ts";

/** Files by the hash of the id that is their name. */
type Names = ReadonlyMap<string, readonly Entry[]>;

const NO_NAMES: Names = new Map();

async function namesOutsideRoot(run: Run, pattern: string): Promise<Names> {
  const names = new Map<string, Entry[]>();
  const prefix = prefixOf(run.input.root);
  for await (const entry of run.list("", "")) {
    const stem = stemOf(entry.path);
    if (entry.path.startsWith(prefix) || referencesIn(stem, pattern)[0] !== stem) continue;
    const key = derivedId(stem);
    names.set(key, [...(names.get(key) ?? []), entry]);
  }
  return names;
}

/** The files outside a run's root whose names are ids. A run lists them once on each host, and only if something is cited. */
export class Directory {
  readonly #byRun = new LRUCache<string, Promise<Names>>({ max: 8 });

  lookUp(run: Run, reference: string): Promise<readonly Entry[]> {
    return this.lookUpHash(run, derivedId(reference));
  }

  async lookUpHash(run: Run, referenceHash: string): Promise<readonly Entry[]> {
    const { binding, run: number, root, referencePattern } = run.input;
    const key = `${binding}/${number}`;
    let names = root === "" || referencePattern === undefined ? Promise.resolve(NO_NAMES) : this.#byRun.get(key);
    if (!names) {
      names = namesOutsideRoot(run, referencePattern ?? "");
      this.#byRun.set(key, names);
      names.catch(() => this.#byRun.delete(key));
    }
    return (await names).get(referenceHash) ?? [];
  }
}

async function reconcileNamed(
  host: IngestionHost,
  run: Run,
  reference: string,
  entries: readonly Entry[],
): Promise<void> {
  const outside = prefixOf(run.input.root);
  const known = await host.readModels.query((sql) => filesNamed(sql, run.collection, reference, outside));
  await reconcile(host, run, entries, known);
}

/** A cycle of references ends, since a document is claimed once and only its own job follows what it cites. */
export const discoveryJob = (host: IngestionHost, directory: Directory) =>
  discoveryType.run(async (job, { referenceHash, ...input }) => {
    const run = await Run.open(host, job, input);
    await job.step("find", async () => {
      const entries = await directory.lookUpHash(run, referenceHash);
      if (entries[0]) await reconcileNamed(host, run, stemOf(entries[0].path), entries);
    });
    await job.awaitChildren("read");
  });

/**
 * Checks every reference from earlier runs again, as the cited file may have appeared, changed or been deleted since.
 */
export async function followKnownReferences(host: IngestionHost, directory: Directory, run: Run): Promise<void> {
  if (run.input.root === "") return;
  const cited = everyItem((after) =>
    host.readModels.query((sql) =>
      pageOf({ after, limit: PAGE_ITEMS_MAX }, (window) =>
        listReferenced(sql, run.collection, prefixOf(run.input.root), window),
      ),
    ),
  );
  for await (const { path: reference, stamps } of cited) {
    const entries = await directory.lookUp(run, reference);
    const readable = entries.filter((entry) => "stamp" in entry);
    const isAsKnown = readable.every(({ path, stamp }) => stamps[path] === stamp);
    if (isAsKnown && readable.length === Object.keys(stamps).length) continue;
    // A discovery job gets only the id's hash, and could not recover the id if no file has that name any more.
    await (entries.length === 0 ? reconcileNamed(host, run, reference, []) : run.discover(reference));
  }
}
