import type { Observable } from "rxjs";
import { z } from "zod";
import { causeOf, parsePlace } from "../../../domain/kernel/audit/causes.ts";
import { type Change, changesBetween } from "../../../domain/kernel/audit/changes.ts";
import { causeAt, type Origin, type Recorded } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { MeshNode } from "../../../domain/kernel/node/node.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, parsePath } from "../../../domain/kernel/path.ts";
import { checkLimit, checkPageRequest, type Page, type PageRequest } from "../../../projections/kernel/page.ts";
import type { Kernel } from "../kernel.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { nodeAt } from "../streams/head.ts";
import { readPage } from "../streams/read-page.ts";
import { decode, readLog, readStream, streamOf } from "../streams/records.ts";
import { entryOf, type HistoryEntry, isShown, mayKnowOf } from "./entries.ts";
import { headAt, type Revision, revisions$ } from "./revisions.ts";
import { type Verification, verify } from "./verify.ts";

export type { HistoryEntry };

export type ChangeEntry = HistoryEntry & Readonly<{ changes: readonly Change[] }>;

export type Causes = Page<HistoryEntry> &
  Readonly<{
    /** The chain goes on, to a node that the caller may not read. */
    isWithheld: boolean;
  }>;

/** A time is ISO 8601, with its zone. */
export type Moment = Readonly<{ revision: number }> | Readonly<{ time: string }>;

const revisionSchema = z.int().nonnegative();
const timeSchema = z.iso.datetime({ offset: true, error: "Give it with its zone, such as 2026-03-01T09:30:00Z" });

const neverExisted = (path: string) => new HeddleError("NodeNotFound", `There has never been a node at ${path}.`);

const noRevision = (path: string, revision: number) =>
  new HeddleError("NodeNotFound", `${path} has no revision ${revision}.`);

/** `mesh.audit`. Whoever may read a node now may read all of its past. */
export class Audit {
  readonly #host: Kernel;
  readonly #origin: Origin;
  readonly #reader: Readonly<{ host: Kernel; origin: Origin }>;

  constructor(host: Kernel, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
    this.#reader = { host, origin };
  }

  /** A node's events, oldest first. */
  async history(node: string, request: PageRequest = {}): Promise<Page<HistoryEntry>> {
    const { items, next } = await this.#events(parsePath(node), request);
    return { items: await Promise.all(items.map((one) => entryOf(this.#reader, one))), next };
  }

  /** Its history, with the values that each event changed. */
  async changes(node: string, request: PageRequest = {}): Promise<Page<ChangeEntry>> {
    const path = parsePath(node);
    const kind = this.#host.kinds.of(path);
    const { items, next } = await this.#events(path, request);
    const bodyOf = (state: unknown) => (state === null ? {} : kind.body(state));
    const entries: ChangeEntry[] = [];
    const revisions = new Set(items.map(({ revision }) => revision));
    for await (const record of items[0] ? readStream(this.#host.log, this.#streamOf(path), items[0].revision) : []) {
      if (!revisions.delete(record.revision)) continue;
      const transition = await this.#host.past.at(kind, record);
      const changes = changesBetween(bodyOf(transition.before), bodyOf(transition.after));
      entries.push({ ...(await entryOf(this.#reader, transition)), changes });
      if (revisions.size === 0) break;
    }
    return { items: entries, next };
  }

  /** The node as it was. Null if it did not exist then. */
  async stateAt(node: string, moment: Moment): Promise<MeshNode | null> {
    const path = parsePath(node);
    const record = "time" in moment ? await this.#lastBy(path, moment.time) : await this.#recordAt({ ...moment, path });
    return record ? nodeAt(this.#host.kinds.of(path), path, await headAt(this.#host, path, record)) : null;
  }

  /** The node after each revision that follows a given one, and then after each new one. Default: from the present. */
  revisions$(node: string, { after }: Readonly<{ after?: number | undefined }> = {}): Observable<Revision> {
    const path = parsePath(node);
    return revisions$(this.#host, this.#origin, path, after);
  }

  /** An event, by default the node's latest, then its cause, and so on back to the request that began it all. */
  async why(node: string, request: PageRequest & Readonly<{ revision?: number | undefined }> = {}): Promise<Causes> {
    const { revision, after, limit = 100 } = checkPageRequest(request, ["revision"]);
    checkLimit(limit);
    const items: HistoryEntry[] = [];
    for (let place = after === undefined ? { path: parsePath(node), revision } : parsePlace(after); ; ) {
      const recorded = await this.#shownAt(place);
      items.push(await entryOf(this.#reader, recorded));
      const cause = causeOf(recorded);
      if (cause === undefined) return { items, isWithheld: false };
      place = parsePlace(cause);
      if (!(await mayKnowOf(this.#reader, cause))) return { items, isWithheld: true };
      if (items.length === limit) return { items, next: cause, isWithheld: false };
    }
  }

  /** What someone did, or had done for them, oldest first. It scans the log, so that writes need keep no index. */
  async byActor(actor: string, request: PageRequest = {}): Promise<Page<HistoryEntry>> {
    const { after, limit = 100 } = checkPageRequest(request);
    checkLimit(limit);
    const id = parseArgument(z.string().min(1), actor, "An actor").normalize();
    const mention = JSON.stringify(id);
    const from = after === undefined ? undefined : (await this.#recordAt(parsePlace(after))).position;
    const items: HistoryEntry[] = [];
    for await (const records of readLog(this.#host.log, this.#host.kinds.prefixes, from)) {
      await this.#host.access.keepUpWith(records);
      for (const record of records) {
        if (!record.metadata.includes(mention)) continue;
        const recorded = decode(record);
        const isTheirs = recorded.envelope.actor === id || recorded.envelope.onBehalfOf === id;
        if (!isTheirs || !(await this.#mayRead(recorded.path)) || !(await isShown(this.#reader, recorded))) continue;
        const last = items[limit - 1];
        if (last) return { items, next: causeAt(last.path, last.revision) };
        items.push(await entryOf(this.#reader, recorded));
      }
    }
    return { items };
  }

  /** With an earlier digest, it also shows that nothing up to then has been changed, removed or reordered. */
  async verify(earlierDigest?: string): Promise<Verification> {
    await this.#host.access.require(this.#origin, "All", ADMIN_PARTITION);
    return verify(this.#host, earlierDigest);
  }

  async #events(path: string, request: PageRequest): Promise<Page<Recorded>> {
    const { after, limit = 100 } = checkPageRequest(request);
    const items: Recorded[] = [];
    for (let from = after; ; ) {
      const page = await readPage(this.#host.log, this.#host.kinds.of(path).category, path, { after: from, limit });
      await this.#requireRead(path);
      if (page.items.length === 0 && from === undefined) throw neverExisted(path);
      for (const recorded of page.items) {
        if (!(await isShown(this.#reader, recorded))) continue;
        if (items.length === limit) return { items, next: `${items.at(-1)?.revision}` };
        items.push(recorded);
      }
      // What follows may all be hidden, and then there is no next page.
      if (page.next === undefined || !this.#host.access.places.hidesEventsOf(path)) return { items, next: page.next };
      from = page.next;
    }
  }

  /** Without a revision, the latest that the caller is shown. */
  async #shownAt(place: Readonly<{ path: string; revision: number | undefined }>): Promise<Recorded> {
    for (let { path, revision } = place; ; ) {
      const recorded = decode(await this.#recordAt({ path, revision }));
      if (await isShown(this.#reader, recorded)) return recorded;
      if (place.revision !== undefined) throw noRevision(path, place.revision);
      revision = recorded.revision - 1;
    }
  }

  #streamOf(path: string): string {
    return streamOf(this.#host.kinds.of(path).category, path);
  }

  /** Without a revision, the latest. */
  async #recordAt({ path, revision }: Readonly<{ path: string; revision: number | undefined }>): Promise<StoredRecord> {
    const { log } = this.#host;
    const stream = this.#streamOf(path);
    const record =
      revision === undefined
        ? await log.readLast(stream)
        : (await log.read(stream, parseArgument(revisionSchema, revision, "A revision"), 1))[0];
    await this.#requireRead(path);
    if (record) return record;
    throw revision ? noRevision(path, revision) : neverExisted(path);
  }

  /** Hosts' clocks differ, so it ends at the first event that is later, whatever follows that. */
  async #lastBy(path: string, time: string): Promise<StoredRecord | undefined> {
    const untilMs = Date.parse(parseArgument(timeSchema, time, "A time"));
    await this.#recordAt({ path, revision: 0 });
    let last: StoredRecord | undefined;
    for await (const record of readStream(this.#host.log, this.#streamOf(path))) {
      if (Date.parse(decode(record).envelope.at) > untilMs) break;
      last = record;
    }
    return last;
  }

  #requireRead(path: string): Promise<void> {
    return this.#host.access.require(this.#origin, "Read", path);
  }

  #mayRead(path: string): Promise<boolean> {
    return this.#host.access.allows(this.#origin, "Read", path);
  }
}
