import pLimit from "p-limit";
import { document } from "../../domain/document/document.ts";
import type { Origin } from "../../domain/envelope.ts";
import { messageOf } from "../../domain/errors.ts";
import { idOf } from "../../domain/path.ts";
import { type FileRow, filesBetween } from "../../projections/document-queries.ts";
import { endOf } from "../../projections/sql.ts";
import type { Host } from "../host.ts";
import type { ContainerReader, Entry } from "../ports/storage.ts";
import { sha256OfFile } from "./originals.ts";
import type { Run } from "./run.ts";

export const PAGE_FILES = 500;
const FILES_AT_ONCE = 16;

export type Skipped = Readonly<{ path: string; reason: string }>;

/** `last` is null on the final page. */
export type WalkedPage = Readonly<{ last: string | null; files: number; changed: number; skipped: readonly Skipped[] }>;

export const prefixOf = (root: string): string => (root === "" ? "" : `${root}/`);

/** Compares a container with what is known of it, a page at a time. Both come in the same order. */
export class Walk {
  readonly #host: Host;
  readonly #run: Run;
  readonly #container: ContainerReader;
  readonly #root: string;
  readonly #origin: Origin;
  #entries: AsyncIterator<Entry> | undefined;

  constructor(host: Host, run: Run, container: ContainerReader, root: string, origin: Origin) {
    this.#host = host;
    this.#run = run;
    this.#container = container;
    this.#root = root;
    this.#origin = origin;
  }

  /** Meets the new and changed files after a path, and parts documents from the files that are gone. */
  async page(after: string): Promise<WalkedPage> {
    const entries = await this.#take(after);
    const end = entries.length < PAGE_FILES ? undefined : entries.at(-1)?.path;
    // What lies in a folder that cannot be listed belongs to the same page as the folder.
    const last = end?.endsWith("/") ? endOf(end) : end;
    const known = await this.#host.readModels.query((sql) =>
      filesBetween(sql, this.#run.collection, after || prefixOf(this.#root), last ?? endOf(prefixOf(this.#root))),
    );
    const unchanged = new Map(known.map(({ file, stamp, document }) => [`${stamp}/${file}`, idOf(document)]));
    const contents = new Map<string, string>();
    const skipped: Skipped[] = [];
    let changed = 0;
    await pLimit(FILES_AT_ONCE).map(entries, async (entry) => {
      const { path } = entry;
      if ("problem" in entry) return void skipped.push({ path, reason: entry.problem });
      const sha256 = unchanged.get(`${entry.stamp}/${path}`);
      if (sha256) return void contents.set(path, sha256);
      const hashed = await this.#hash(path, entry.bytes);
      if (typeof hashed !== "string") return void skipped.push(hashed);
      contents.set(path, hashed);
      changed++;
      await this.#run.meet(hashed, { file: path, stamp: entry.stamp }, 0);
    });
    // What cannot be read now has not been removed.
    const isSkipped = (file: string) =>
      skipped.some(({ path }) => (path.endsWith("/") ? file.startsWith(path) : file === path));
    const gone = known.filter(({ file, document }) => contents.get(file) !== idOf(document) && !isSkipped(file));
    await pLimit(FILES_AT_ONCE).map(gone, (row) => this.#unlink(row));
    return { last: last ?? null, files: entries.filter(({ path }) => !path.endsWith("/")).length, changed, skipped };
  }

  async #take(after: string): Promise<readonly Entry[]> {
    this.#entries ??= this.#container.list(this.#root, after)[Symbol.asyncIterator]();
    const entries: Entry[] = [];
    while (entries.length < PAGE_FILES) {
      const { done, value } = await this.#entries.next();
      if (done) break;
      entries.push(value);
    }
    return entries;
  }

  async #hash(path: string, bytes: number): Promise<string | Skipped> {
    const { fileBytesMax } = this.#host.extractor;
    const megabytes = (count: number) => Math.ceil(count / 2 ** 20);
    if (bytes > fileBytesMax)
      return { path, reason: `It has ${megabytes(bytes)} MiB; the limit is ${megabytes(fileBytesMax)} MiB.` };
    return sha256OfFile(this.#container, path).catch((error) => ({ path, reason: messageOf(error) }));
  }

  #unlink({ document: path, file }: FileRow): Promise<unknown> {
    return this.#host.streams.execute(document, path, { type: "Unlink", file }, this.#origin);
  }
}
