import { document } from "../../domain/document/document.ts";
import { filesBetween } from "../../projections/document-queries.ts";
import { endOf } from "../../projections/sql.ts";
import type { Host } from "../host.ts";
import { FinalError } from "../jobs/failures.ts";
import type { Entry } from "../ports/storage.ts";
import { reconcile, type Skipped } from "./reconcile.ts";
import { prefixOf, type Run } from "./run.ts";

export const PAGE_FILES = 500;

/** Some file systems keep times in steps of two seconds. */
const FILE_TIME_STEP_MS = 2_000;

/** `last` is null on the final page. */
export type WalkedPage = Readonly<{ last: string | null; files: number; changed: number; skipped: readonly Skipped[] }>;

/** Compares a run's root with what is known of it, a page at a time. Both come in the same order. */
export class Walk {
  readonly #host: Host;
  readonly #run: Run;
  #entries: AsyncIterator<Entry> | undefined;

  constructor(host: Host, run: Run) {
    this.#host = host;
    this.#run = run;
  }

  async page(after: string): Promise<WalkedPage> {
    const { collection, input } = this.#run;
    const entries = await this.#take(after);
    const end = entries.length < PAGE_FILES ? undefined : entries.at(-1)?.path;
    // What lies in a folder that cannot be listed belongs to the same page as the folder.
    const last = end?.endsWith("/") ? endOf(end) : end;
    const prefix = prefixOf(input.root);
    const known = await this.#host.readModels.query((sql) =>
      filesBetween(sql, collection, after || prefix, last ?? endOf(prefix)),
    );
    if (after === "" && entries.length === 0 && known[0]) await this.#refuseIfUnmounted(known[0].document);
    const files = entries.filter(({ path }) => !path.endsWith("/")).length;
    return { last: last ?? null, files, ...(await reconcile(this.#host, this.#run, entries, known)) };
  }

  /** Removing files changes their folder. One that has been empty since before they were found is a bare mount point. */
  async #refuseIfUnmounted(known: string): Promise<void> {
    const emptySinceMs = await (await this.#run.container()).emptySinceMs?.(this.#run.input.root);
    const { created } = await this.#host.streams.read(document, known);
    if (emptySinceMs === undefined || !created || emptySinceMs >= Date.parse(created.at) - FILE_TIME_STEP_MS) return;
    throw new FinalError("The folder is empty, and is not the one that held the files. Is its disk mounted?");
  }

  async #take(after: string): Promise<readonly Entry[]> {
    this.#entries ??= (await this.#run.container()).list(this.#run.input.root, after)[Symbol.asyncIterator]();
    const entries: Entry[] = [];
    while (entries.length < PAGE_FILES) {
      const { done, value } = await this.#entries.next();
      if (done) break;
      entries.push(value);
    }
    return entries;
  }
}
