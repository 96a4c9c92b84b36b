import { z } from "zod";
import { causeOf, parsePlace } from "../../../domain/kernel/audit/causes.ts";
import { type Change, changesBetween } from "../../../domain/kernel/audit/changes.ts";
import { causeAt, type Recorded } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { MeshNode } from "../../../domain/kernel/node/node.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { checkLimit, type Page, type PageRequest } from "../../../projections/kernel/page.ts";
import type { Caller } from "../modules/operation.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { nodeAt } from "../streams/head.ts";
import { readPage } from "../streams/read-page.ts";
import { decode, readLog, readStream, streamOf } from "../streams/records.ts";
import { entryOf, type HistoryEntry, isShown, mayKnowOf } from "./entries.ts";
import { headAt } from "./revisions.ts";

// Reads the history of nodes. Anyone who can read a node now can read its whole history.

/** One event in a node's history, with the values that it changed. */
export type ChangeEntry = HistoryEntry &
  Readonly<{
    changes: readonly Change[];
    /** Why this host cannot compute the aggregate's state. If set, `changes` is empty. */
    stateFault?: string;
  }>;

export type Causes = Page<HistoryEntry> &
  Readonly<{
    /** True if the chain continues on a node that the caller may not read. */
    isWithheld: boolean;
  }>;

/** A point in a node's history: a revision, or an ISO 8601 time with its zone. */
export type Moment = Readonly<{ revision: number }> | Readonly<{ time: string }>;

export type WhyRequest = PageRequest & Readonly<{ revision?: number | undefined }>;

/** Without a revision, the latest event. */
type Place = Readonly<{ path: string; revision: number | undefined }>;

const revisionSchema = z.int().nonnegative();
const timeSchema = z.iso.datetime({ offset: true, error: "Give it with its zone, such as 2026-03-01T09:30:00Z" });

const neverExisted = (path: string) => new HeddleError("NodeNotFound", `There has never been a node at ${path}.`);

const noRevision = (path: string, revision: number) =>
  new HeddleError("NodeNotFound", `${path} has no revision ${revision}.`);

const streamAt = ({ host }: Caller, path: string): string => streamOf(host.kinds.of(path).category, path);

async function recordAt(caller: Caller, { path, revision }: Place): Promise<StoredRecord> {
  const { log, access } = caller.host;
  const stream = streamAt(caller, path);
  const record =
    revision === undefined
      ? await log.readLast(stream)
      : (await log.read(stream, parseArgument(revisionSchema, revision, "A revision"), 1))[0];
  await access.require(caller.origin, "Read", path);
  if (record) return record;
  throw revision ? noRevision(path, revision) : neverExisted(path);
}

/** Without a revision, returns the latest event that the caller may see. */
async function shownAt(caller: Caller, place: Place): Promise<Recorded> {
  for (let { path, revision } = place; ; ) {
    const recorded = decode(await recordAt(caller, { path, revision }));
    if (await isShown(caller, recorded)) return recorded;
    if (place.revision !== undefined) throw noRevision(path, place.revision);
    revision = recorded.revision - 1;
  }
}

/**
 * Finds the last event up to a time. Hosts' clocks differ, so it stops at the first later event and ignores the rest.
 */
async function lastBy(caller: Caller, path: string, time: string): Promise<StoredRecord | undefined> {
  const untilMs = Date.parse(parseArgument(timeSchema, time, "A time"));
  await recordAt(caller, { path, revision: 0 });
  let last: StoredRecord | undefined;
  for await (const record of readStream(caller.host.log, streamAt(caller, path))) {
    if (Date.parse(decode(record).envelope.at) > untilMs) break;
    last = record;
  }
  return last;
}

async function shownEvents(caller: Caller, path: string, { after, limit = 100 }: PageRequest): Promise<Page<Recorded>> {
  const { log, kinds, access } = caller.host;
  const items: Recorded[] = [];
  for (let from = after; ; ) {
    const page = await readPage(log, kinds.of(path).category, path, { after: from, limit });
    await access.require(caller.origin, "Read", path);
    if (page.items.length === 0 && from === undefined) throw neverExisted(path);
    for (const recorded of page.items) {
      if (!(await isShown(caller, recorded))) continue;
      if (items.length === limit) return { items, next: `${items.at(-1)?.revision}` };
      items.push(recorded);
    }
    // The remaining events may all be hidden, in which case there must be no next page.
    if (page.next === undefined || !access.places.hidesEventsOf(path)) return { items, next: page.next };
    from = page.next;
  }
}

export async function historyOf(caller: Caller, path: string, request: PageRequest): Promise<Page<HistoryEntry>> {
  const { items, next } = await shownEvents(caller, path, request);
  return { items: await Promise.all(items.map((one) => entryOf(caller, one))), next };
}

export async function changesOf(caller: Caller, path: string, request: PageRequest): Promise<Page<ChangeEntry>> {
  const { log, kinds, past } = caller.host;
  const kind = kinds.of(path);
  const { items, next } = await shownEvents(caller, path, request);
  const bodyOf = (state: unknown) => (state === null ? {} : kind.body(state));
  const entries: ChangeEntry[] = [];
  const revisions = new Set(items.map(({ revision }) => revision));
  for await (const record of items[0] ? readStream(log, streamAt(caller, path), items[0].revision) : []) {
    if (!revisions.delete(record.revision)) continue;
    const transition = await past.at(kind, record);
    const stateFault = transition.after === null ? undefined : kind.faultOf?.(transition.after);
    const changes = stateFault ? [] : changesBetween(bodyOf(transition.before), bodyOf(transition.after));
    entries.push({ ...(await entryOf(caller, transition)), changes, ...(stateFault && { stateFault }) });
    if (revisions.size === 0) break;
  }
  return { items: entries, next };
}

export async function stateAt(
  caller: Caller,
  path: string,
  { revision, time }: Readonly<{ revision?: number; time?: string }> = {},
): Promise<MeshNode | null> {
  if (revision === undefined && time === undefined)
    throw new HeddleError("InvalidArgument", "Give a revision or a time.");
  const record = await (time === undefined ? recordAt(caller, { path, revision }) : lastBy(caller, path, time));
  return record ? nodeAt(caller.host.kinds.of(path), path, await headAt(caller.host, path, record)) : null;
}

export async function causesOf(
  caller: Caller,
  path: string,
  { revision, after, limit = 100 }: WhyRequest,
): Promise<Causes> {
  checkLimit(limit);
  const items: HistoryEntry[] = [];
  for (let place = after === undefined ? { path, revision } : parsePlace(after); ; ) {
    const recorded = await shownAt(caller, place);
    items.push(await entryOf(caller, recorded));
    const cause = causeOf(recorded);
    if (cause === undefined) return { items, isWithheld: false };
    place = parsePlace(cause);
    if (!(await mayKnowOf(caller, cause))) return { items, isWithheld: true };
    if (items.length === limit) return { items, next: cause, isWithheld: false };
  }
}

export async function eventsBy(
  caller: Caller,
  actor: string,
  { after, limit = 100 }: PageRequest,
): Promise<Page<HistoryEntry>> {
  checkLimit(limit);
  const { log, kinds, access } = caller.host;
  const mention = JSON.stringify(actor);
  const from = after === undefined ? undefined : (await recordAt(caller, parsePlace(after))).position;
  const items: HistoryEntry[] = [];
  for await (const records of readLog(log, kinds.prefixes, from)) {
    await access.keepUpWith(records);
    for (const record of records) {
      if (!record.metadata.includes(mention)) continue;
      const recorded = decode(record);
      if (recorded.envelope.actor !== actor && recorded.envelope.onBehalfOf !== actor) continue;
      if (!(await access.allows(caller.origin, "Read", recorded.path)) || !(await isShown(caller, recorded))) continue;
      const last = items[limit - 1];
      if (last) return { items, next: causeAt(last.path, last.revision) };
      items.push(await entryOf(caller, recorded));
    }
  }
  return { items };
}
