import { z } from "zod";
import { guardianOf, isRead } from "../../../domain/kernel/access/reads.ts";
import { addressOf } from "../../../domain/kernel/aggregate/address.ts";
import { withoutKey } from "../../../domain/kernel/aggregate/events.ts";
import { parsePlace } from "../../../domain/kernel/audit/causes.ts";
import type { DomainEvent } from "../../../domain/kernel/decider.ts";
import type { Envelope, Recorded } from "../../../domain/kernel/envelope.ts";
import { type Recording, withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import type { Caller } from "../modules/operation.ts";
import { count, flag, json, path, text } from "../modules/shapes.ts";
import { decode, streamOf } from "../streams/records.ts";

// What a caller is shown of an event. A node's history and the changes feed both follow these rules.

type Reader = Pick<Caller, "host" | "origin">;

/** One event in a node's history, with its actor, time and cause. */
export type HistoryEntry = Envelope &
  Readonly<{
    path: string;
    revision: number;
    type: string;
    data: object;
    /** True if the cause is left out, because it is on a node that the caller may not read. */
    isCauseWithheld?: true;
  }>;

export const entry = z.object({
  path,
  revision: count,
  type: text,
  at: text,
  actor: text,
  onBehalfOf: text.optional(),
  cause: text.optional(),
  isCauseWithheld: flag.optional(),
  correlation: text,
  data: json,
});

/** Whether a reader of the event's node is shown the event. */
export const isShown = ({ host, origin }: Reader, recorded: Recorded): Promise<boolean> =>
  host.access.places.showsEvent(origin, recorded);

/** Whether the caller is shown the event that a cause names. */
export async function mayKnowOf(reader: Reader, cause: string): Promise<boolean> {
  const { host, origin } = reader;
  const path = cause.slice(0, cause.lastIndexOf("@"));
  if (!(await host.access.allows(origin, "Read", path))) return false;
  if (!host.access.places.hidesEventsOf(path)) return true;
  const [record] = await host.log.read(streamOf(host.kinds.of(path).category, path), parsePlace(cause).revision, 1);
  return record !== undefined && isShown(reader, decode(record));
}

/** Filters an event's read record. A job can inherit entries that its launcher cannot read, as through a signal. */
async function withReadable({ host, origin }: Reader, event: DomainEvent & Recording) {
  if (!event.reads) return event;
  // The ends of a span that was searched may name scopes that the reader does not know of.
  const reads = event.reads.filter(isRead);
  const isReadable = await Promise.all(reads.map((one) => host.access.records.mayReadAll(origin, [one])));
  return { ...event, reads: reads.filter((_, index) => isReadable[index]) };
}

/** Returns the part of an event that anyone who can read its node may see, whatever else they can read. */
export function shownToAll(kinds: Kinds, { path, event }: Recorded): DomainEvent {
  if (addressOf(path)) return withoutKey(event);
  const withheld = (event as Recording).reads && kinds.of(path).withheld?.(event);
  return withheld || guardianOf(path) === path ? withoutRecord<DomainEvent & Recording>(withheld || event) : event;
}

async function eventShown(reader: Reader, { path, envelope, event }: Recorded): Promise<DomainEvent> {
  const { host, origin } = reader;
  if (guardianOf(path) === path) return withReadable(reader, event);
  if (addressOf(path)) return withoutKey(event);
  const { reads } = event as Recording;
  const withheld = reads && host.kinds.of(path).withheld?.(event);
  if (!withheld) return event;
  const isWhole = await host.access.records.shows(origin, path, { reads }, envelope);
  return withoutRecord<DomainEvent & Recording>(isWhole ? event : withheld);
}

/** Builds the history entry for an event that the caller may see. */
export async function entryOf(reader: Reader, recorded: Recorded): Promise<HistoryEntry> {
  const { path, revision, envelope } = recorded;
  const { type, ...data } = await eventShown(reader, recorded);
  const { cause, ...rest } = envelope;
  const isCauseShown = cause === undefined || (await mayKnowOf(reader, cause));
  return { path, revision, type, ...(isCauseShown ? envelope : { ...rest, isCauseWithheld: true }), data };
}
