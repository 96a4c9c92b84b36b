import type { ReadSet } from "./access/reads.ts";
import type { DomainEvent } from "./decider.ts";

/** Who is writing, and why. */
export type Origin = Readonly<{
  actor: string;
  /** The user on whose behalf a service identity acts. */
  onBehalfOf?: string | undefined;
  /** The event that caused this write, as `path@revision`. A direct write by a caller has none. */
  cause?: string | undefined;
  /** An id shared by all writes that result from one request. A write without one gets a new id. */
  correlation?: string | undefined;
  /** Set if the caller used a token, which is valid only where they have the Api permission. It is not stored. */
  token?: Readonly<{ expiresMs: number }> | undefined;
  /** Collects everything that is read inside a job or a preview. It is not stored. */
  reads?: ReadSet | undefined;
}>;

/** The metadata that is stored with every event. */
export type Envelope = Omit<Origin, "token" | "reads"> &
  Readonly<{
    correlation: string;
    /** ISO 8601, by the writer's clock. */
    at: string;
    /** The version of the event's stored shape. Each event type is versioned separately. */
    schemaVersion: number;
    /** The hash of the event before it in its stream. The first has none. */
    previous?: string | undefined;
  }>;

export type Recorded<Event extends DomainEvent = DomainEvent> = Readonly<{
  path: string;
  revision: number;
  event: Event;
  envelope: Envelope;
}>;

export const causeAt = (path: string, revision: number): string => `${path}@${revision}`;

export const correlatedBy = (
  { actor, onBehalfOf, cause, token, reads }: Origin,
  correlation: string | undefined,
): Origin => ({
  actor,
  onBehalfOf,
  cause,
  correlation,
  token,
  reads,
});

/** Returns the origin for work that an event causes, acting as that event's writer. */
export const following = ({ actor, onBehalfOf, correlation }: Envelope, cause: string): Origin => ({
  actor,
  onBehalfOf,
  cause,
  correlation,
});
