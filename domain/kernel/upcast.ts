import type { DomainEvent } from "./decider.ts";
import { HeddleError } from "./errors.ts";

/** Converts an event to its next version. It must keep the event's type, and must not mutate its argument. */
export type Upcast = (event: DomainEvent & Readonly<Record<string, unknown>>) => DomainEvent;

/** For each event type whose shape has changed, the conversion steps from version 1 onwards. */
export type Upcasts = ReadonlyMap<string, readonly Upcast[]>;

/**
 * To change an event's shape incompatibly, add a step here, which raises its version. Stored bytes never change, so
 * hashes and digests stay valid. Never remove a step.
 */
export const UPCASTS: Upcasts = new Map();

/** The version in which events of this type are written. */
export const versionOf = (type: string, upcasts = UPCASTS): number => 1 + (upcasts.get(type)?.length ?? 0);

export function upcast<Event extends DomainEvent>(stored: DomainEvent, version: number, upcasts = UPCASTS): Event {
  const { type } = stored;
  const current = versionOf(type, upcasts);
  if (version > current) {
    throw new HeddleError("Unavailable", `A newer Heddle has written a ${type} event. Upgrade this host to read it.`);
  }
  const steps = version === current ? undefined : upcasts.get(type)?.slice(version - 1);
  return (steps?.reduce((event, step) => step(event), stored) ?? stored) as Event;
}
