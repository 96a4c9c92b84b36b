import type { DomainEvent } from "./decider.ts";
import { HeddleError } from "./errors.ts";

/** Converts an event to its next version. It must keep the event's type, and must not mutate its argument. */
export type Upcast = (event: DomainEvent & Readonly<Record<string, unknown>>) => DomainEvent;

/**
 * The conversion steps from version 1 onwards, by event type and then by stream category. The category matters because
 * a user's aggregate or module may use the same type name as a built-in event.
 */
export type Upcasts = ReadonlyMap<string, Readonly<Record<string, readonly Upcast[]>>>;

/**
 * To change an event's shape incompatibly, add a step here, which raises its version. Stored bytes never change, so
 * hashes and digests stay valid. Never remove a step.
 */
export const UPCASTS: Upcasts = new Map();

const stepsOf = (stream: string, type: string, upcasts: Upcasts) =>
  upcasts.get(type)?.[stream.slice(0, stream.indexOf("-"))];

/** The version in which events of this type are written to this stream. */
export const versionOf = (stream: string, type: string, upcasts = UPCASTS): number =>
  1 + (stepsOf(stream, type, upcasts)?.length ?? 0);

export function upcast<Event extends DomainEvent>(
  stream: string,
  stored: DomainEvent,
  version: number,
  upcasts = UPCASTS,
): Event {
  const { type } = stored;
  const current = versionOf(stream, type, upcasts);
  if (version > current) {
    throw new HeddleError("Unavailable", `A newer Heddle has written a ${type} event. Upgrade this host to read it.`);
  }
  const steps = version === current ? undefined : stepsOf(stream, type, upcasts)?.slice(version - 1);
  return (steps?.reduce((event, step) => step(event), stored) ?? stored) as Event;
}
