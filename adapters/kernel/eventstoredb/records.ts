import { type JSONEventData, jsonEvent, type RecordedEvent } from "@eventstore/db-client";
import { NIL, validate } from "uuid";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { NewRecord, StoredRecord } from "../../../services/kernel/ports/event-log.ts";

/** The prefix of every stream name on the server. A namespace cannot hold a colon, so no prefix starts with another. */
export function prefixOf(namespace: string): string {
  if (/^[\w.-]+$/.test(namespace)) return `${namespace}:`;
  throw new HeddleError(
    "InvalidArgument",
    `A namespace can hold only letters, digits, "_", "." and "-", not "${namespace}".`,
  );
}

/** Validates the record here, because the client does not, and the server's error for it looks like a transient one. */
export function toEvent({ id, type, data, metadata }: NewRecord): JSONEventData {
  if (!validate(id) || id === NIL || type === "") {
    throw new HeddleError("InvalidArgument", `A record needs a UUID and a type, not "${id}" and "${type}".`);
  }
  return jsonEvent({ id, type, data: parseExactly(data, id), metadata: parseExactly(metadata, id) });
}

export function toRecord(event: RecordedEvent, prefix: string): StoredRecord {
  if (!event.position) throw new HeddleError("Unavailable", "EventStoreDB gave no position. Use 23.10 or later.");
  return {
    id: event.id,
    type: event.type,
    data: JSON.stringify(event.data),
    metadata: JSON.stringify(event.metadata ?? {}),
    stream: event.streamId.slice(prefix.length),
    revision: Number(event.revision),
    // For events appended over gRPC, the commit and prepare positions are equal.
    position: event.position.commit,
  };
}

/** The client accepts and returns JSON only as values, so only text that survives that round trip can be stored. */
function parseExactly(text: string, id: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text);
    if (text.startsWith("{") && JSON.stringify(value) === text) return value;
  } catch {
    // The parser's message would quote the text, which may be personal.
  }
  throw new HeddleError("InvalidArgument", `Record ${id} must hold objects exactly as JSON.stringify writes them.`);
}
