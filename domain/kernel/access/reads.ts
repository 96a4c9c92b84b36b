import type { Decision } from "../decider.ts";
import { ancestorsOf, namespaceOf, partitionOf } from "../path.ts";
import { askedEntry, contains, isAsked, joinNearest, type Span, spanOf } from "./asked.ts";
import { documentAt, holdsCollections } from "./places.ts";

/**
 * A read record: the nodes whose content may have gone into a job, a question or an approval. An entry that ends in a
 * slash stands for that path and everything below it. An entry that starts with a slash is a searched span or a time.
 */
export type Reads = readonly string[];

export type ReadsRecorded = { type: "ReadsRecorded"; reads: Reads };

/** Beyond this many entries, siblings are replaced by their folder. That can only reduce who sees the content. */
const ENTRIES_MAX = 100;

/** The prefix of the entry that says when an inherited record began. Earlier erasures cannot affect its content. */
export const SINCE = "/since ";

export const isSince = (entry: string): boolean => entry.startsWith(SINCE);

/** Whether an entry names content that was read, and is not a span or a time. */
export const isRead = (entry: string): boolean => !entry.startsWith("/");

export const mayHoldDocuments = (entry: string): boolean =>
  isRead(entry) && (documentAt(entry) !== undefined || (isSubtree(entry) && holdsCollections(rootOf(entry))));

export const subtree = (root: string): string => `${root}/`;

export const isSubtree = (entry: string): boolean => entry.endsWith("/");

export const rootOf = (entry: string): string => (isSubtree(entry) ? entry.slice(0, -1) : entry);

/** A node that was stored without a read record counts as having read its whole partition. */
export const readsOf = (path: string, state: Readonly<{ reads?: Reads | undefined }>): Reads =>
  state.reads ?? [subtree(partitionOf(path))];

const GUARDED = /^([^/]+\/_(?:Job|Question|Approval)\/[^/]+)(?:\/_(?:Log|Flag)(?:\/.+)?)?$/;

/**
 * Returns the node whose read record controls access to this path. A job controls itself, its log and its flag. A
 * question or an approval controls itself.
 */
export const guardianOf = (path: string): string | undefined => GUARDED.exec(path)?.[1];

/** A read record that grows as its owner reads. */
export class ReadSet {
  readonly #entries: Set<string>;
  readonly #begunAt: string | undefined;
  #asked: readonly Span[];
  #since: string | undefined;

  /** `begunAt` is the time when the record's owner was created. */
  constructor(reads: Reads = [], begunAt?: string) {
    this.#entries = new Set(reads.filter(isRead));
    this.#asked = reads.filter(isAsked).map(spanOf);
    this.#since = reads.filter(isSince).sort()[0];
    this.#begunAt = begunAt;
  }

  /**
   * The entries to pass on to a node that inherits the record. That node may be newer than the content that was read.
   */
  get entries(): Reads {
    const own = this.#own;
    if (this.#begunAt === undefined || !own.some(mayHoldDocuments)) return own;
    return new ReadSet(own).add([`${SINCE}${this.#begunAt}`]).#own;
  }

  get #own(): Reads {
    return [...this.#entries, ...this.#asked.map(askedEntry), ...(this.#since ? [this.#since] : [])];
  }

  add(reads: Iterable<string>): this {
    for (const entry of reads) {
      if (this.covers(entry)) continue;
      if (isSince(entry)) this.#since = entry;
      else if (isAsked(entry)) this.#ask(spanOf(entry));
      else this.#put(entry);
      if (this.#entries.size > ENTRIES_MAX) this.#widen();
    }
    return this;
  }

  /** The entries that another record does not cover. */
  beyond(known: Reads): Reads {
    if (this.#entries.size === 0 && this.#asked.length === 0 && this.#since === undefined) return [];
    const other = new ReadSet(known);
    return this.#own.filter((entry) => !other.covers(entry));
  }

  covers(entry: string): boolean {
    if (isSince(entry)) return this.#since !== undefined && this.#since <= entry;
    if (isAsked(entry)) {
      const asked = spanOf(entry);
      return this.#asked.some((span) => contains(span, asked));
    }
    const root = rootOf(entry);
    return this.#entries.has(entry) || [root, ...ancestorsOf(root)].some((one) => this.#entries.has(subtree(one)));
  }

  #ask(span: Span): void {
    this.#asked = [...this.#asked.filter((one) => !contains(span, one)), span];
    const joined = this.#asked.length > ENTRIES_MAX && joinNearest(this.#asked);
    if (joined) this.#ask(joined);
  }

  #put(entry: string): void {
    if (isSubtree(entry))
      for (const one of this.#entries) if (subtree(one).startsWith(entry)) this.#entries.delete(one);
    this.#entries.add(entry);
  }

  /** Merges the entries of the deepest folder that has several. Entries in different partitions are never merged. */
  #widen(): void {
    const counts = new Map<string, number>();
    for (const entry of this.#entries) {
      for (let at = namespaceOf(rootOf(entry)); at !== ""; at = namespaceOf(at))
        counts.set(at, (counts.get(at) ?? 0) + 1);
    }
    const depthOf = (path: string) => path.split("/").length;
    const [folder] = [...counts]
      .filter(([, count]) => count > 1)
      .sort(([a, inA], [b, inB]) => depthOf(b) - depthOf(a) || inB - inA);
    if (folder) this.#put(subtree(folder[0]));
  }
}

export const withReads = (known: Reads | undefined, more: Reads): Reads =>
  known?.length ? new ReadSet(known).add(more).entries : more;

/** Records any new reads before the decision's events, because those events may reveal what was read. */
export function afterRecording<Event>(
  path: string,
  state: Readonly<{ reads?: Reads | undefined }>,
  more: Reads | undefined,
  decision: Decision<Event>,
): Decision<Event | ReadsRecorded> {
  if (!more?.length || "refused" in decision) return decision;
  const known = readsOf(path, state);
  const added = new ReadSet(more).beyond(known);
  if (added.length === 0) return decision;
  const reads = state.reads ? added : [...known, ...added];
  return { events: [{ type: "ReadsRecorded", reads }, ...decision.events] };
}

/** The message does not name what was read, because the caller may not be allowed to know that it exists. */
export const withheldMessage = (path: string): string =>
  `The content of ${path} is withheld, because it draws on data that you may not read, or that has been erased.`;

/** A job, a question or an approval. */
export type Guardian = Readonly<{ reads?: Reads | undefined; requester?: string; jobType?: string; activity?: string }>;
