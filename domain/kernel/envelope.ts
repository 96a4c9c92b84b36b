import type { ReadSet } from "./access/reads.ts";
import type { DomainEvent } from "./decider.ts";

/** Who is writing, and why. */
export type Origin = Readonly<{
  actor: string;
  /** The person for whom a service identity acts. */
  onBehalfOf?: string | undefined;
  /** The event that led to this write, as `path@revision`. A write straight from a caller has none. */
  cause?: string | undefined;
  /** Shared by all that follows from one request. A write without one starts its own. */
  correlation?: string | undefined;
  /** Set for a caller who came with a token, which counts only where they hold Api. It is not stored. */
  token?: Readonly<{ expiresMs: number }> | undefined;
  /** Set inside a job or a preview, and takes note of all that is read. It is not stored. */
  reads?: ReadSet | undefined;
}>;

/** What is stored beside every event. */
export type Envelope = Omit<Origin, "token" | "reads"> &
  Readonly<{
    correlation: string;
    /** ISO 8601, by the writer's clock. */
    at: string;
    /** Of the event as it is stored. Each type of event has its own. */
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

/** The origin of work that the writer of an event set in motion. */
export const following = ({ actor, onBehalfOf, correlation }: Envelope, cause: string): Origin => ({
  actor,
  onBehalfOf,
  cause,
  correlation,
});
