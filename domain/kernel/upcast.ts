import type { DomainEvent } from "./decider.ts";
import { HeddleError } from "./errors.ts";

/** Makes the next version of an event from one version. It keeps the type, and changes nothing that it is given. */
export type Upcast = (event: DomainEvent & Readonly<Record<string, unknown>>) => DomainEvent;

/** For each type of event whose shape has ever changed, the steps from version 1 on. */
export type Upcasts = ReadonlyMap<string, readonly Upcast[]>;

/**
 * To change an event so that older ones no longer fit, add a step here: that raises its version. Stored bytes never
 * change, so hashes and digests hold. Steps are never taken out.
 */
export const UPCASTS: Upcasts = new Map();

/** The version in which events of this type are written. */
export const versionOf = (type: string, upcasts = UPCASTS): number => 1 + (upcasts.get(type)?.length ?? 0);

export function upcast<Event extends DomainEvent>(stored: DomainEvent, version: number, upcasts = UPCASTS): Event {
  const { type } = stored;
  const current = versionOf(type, upcasts);
  if (version > current) {
    throw new HeddleError("Unavailable", `A newer Heddle has written a ${type}. Upgrade this one to read it.`);
  }
  const steps = version === current ? undefined : upcasts.get(type)?.slice(version - 1);
  return (steps?.reduce((event, step) => step(event), stored) ?? stored) as Event;
}
