import { hash, randomUUID } from "node:crypto";
import type { DomainEvent } from "../../../domain/kernel/decider.ts";
import type { Envelope, Origin, Recorded } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { UPCASTS, upcast, versionOf } from "../../../domain/kernel/upcast.ts";
import type { EventLog, NewRecord, Position, StoredRecord } from "../ports/event-log.ts";

export const streamOf = (category: string, path: string): string => `${category}-${encodeURI(path)}`;

export function pathOf(stream: string): string {
  const encoded = stream.slice(stream.indexOf("-") + 1);
  return encoded.includes("%") ? decodeURI(encoded) : encoded;
}

/** The hash includes the record's stream and revision, so that moving the record is detected. */
export const hashOf = (stream: string, revision: number, { id, type, metadata, data }: NewRecord): string =>
  hash("sha256", `${stream}\n${revision}\n${id}\n${type}\n${metadata}\n${data}`, "base64url");

export function encode(stream: string, event: DomainEvent, origin: Origin, at: string, previous: string | undefined) {
  const id = randomUUID();
  const { type, ...data } = event;
  const { actor, onBehalfOf, cause, correlation = id } = origin;
  const schemaVersion = versionOf(stream, type);
  const envelope: Envelope = { at, actor, onBehalfOf, cause, correlation, schemaVersion, previous };
  const record: NewRecord = { id, type, data: JSON.stringify(data), metadata: JSON.stringify(envelope) };
  return { record, envelope };
}

/** Reads the version without parsing the envelope. No string value can match, because its quotes are escaped. */
const VERSION = /"schemaVersion":(\d+)/;

/** Parses an event and upcasts it to the current version. The caller knows its type from the stream's category. */
export function eventOf<Event extends DomainEvent>(
  { stream, type, data, metadata }: Pick<StoredRecord, "stream" | "type" | "data" | "metadata">,
  upcasts = UPCASTS,
): Event {
  const event = JSON.parse(data);
  event.type = type;
  return upcast(stream, event, Number(VERSION.exec(metadata)?.[1] ?? 1), upcasts);
}

export function decode<Event extends DomainEvent>(record: StoredRecord): Recorded<Event> {
  const path = pathOf(record.stream);
  const envelope: Envelope = JSON.parse(record.metadata);
  return { path, revision: record.revision, event: eventOf(record), envelope };
}

/** A record for a truncatable stream, which has no envelope and is never upcast. */
export const bareRecord = (type: string, data: object): NewRecord => ({
  id: randomUUID(),
  type,
  data: JSON.stringify(data),
  metadata: '{"schemaVersion":1}',
});

export const EVERY_STREAM = [""];

/** Whether a record is a node's event. Only those have an envelope, so this works on a host that lacks their module. */
export const isPermanent = (kinds: Kinds, { stream, metadata }: StoredRecord): boolean =>
  kinds.ofStream(stream) !== undefined || metadata.includes('"actor":');

/** Short enough that a slice fits in one record, however many bytes each character takes once escaped. */
const SLICE_LENGTH = 150_000;

/** Cuts a long text into pieces that each fit one append. */
export const slicesOf = (text: string): readonly string[] =>
  text.match(new RegExp(`[^]{1,${SLICE_LENGTH - 1}}[\\udc00-\\udfff]?`, "g")) ?? [];

export const PAGE_RECORDS = 256;

export async function* readStream(log: EventLog, stream: string, from = 0): AsyncGenerator<StoredRecord> {
  for (let next = from; ; ) {
    const page = await log.read(stream, next, PAGE_RECORDS);
    yield* page;
    const last = page[PAGE_RECORDS - 1];
    if (!last) return;
    next = last.revision + 1;
  }
}

/** What the log holds now in the streams with these prefixes, in order. */
export async function* readLog(
  log: EventLog,
  prefixes: readonly string[],
  after: Position | "start" = "start",
): AsyncGenerator<readonly StoredRecord[]> {
  const { signal } = new AbortController();
  for await (const { records, caughtUp } of log.follow({ prefixes, after, signal })) {
    yield records;
    if (caughtUp) return;
  }
  throw new HeddleError("Closed", "The log was closed before it had been read to its end.");
}
