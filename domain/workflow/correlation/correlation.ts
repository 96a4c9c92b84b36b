import type { Reads } from "../../kernel/access/reads.ts";
import type { Json } from "../../kernel/json.ts";
import type { Recording } from "../../kernel/node/guarded.ts";

export type Owner = Readonly<{
  job: string;
  queue: string;
  /** The person who is responsible for the job. */
  party: string;
  thread?: string | undefined;
  /** The type of job that takes over when events come after the owner has succeeded or been cancelled. */
  successor?: string | undefined;
}>;

/** An event on an external artifact. `id` comes from the external system, and is used to detect duplicates. */
export type ArtifactEvent = Readonly<{ id: string; type: string; data?: Json | undefined }>;

/** A stored event. If a job published it, it carries that job's read record. */
export type Published = ArtifactEvent & Recording;

/** What every reader of the artifact's node may see of an event that carries a read record. */
export const withheldEvent = ({ id }: ArtifactEvent) => ({ id, isWithheld: true }) as const;

/** An artifact and its owner, without the events. Events that arrive before there is an owner are kept for it. */
export type Link = Readonly<{ artifact: string; owner?: Owner | undefined; hasPending: boolean }>;

/** `step` is the owner's step that records the event as its result. */
export type Delivery = Readonly<{ job: string; step: string; event: Published }>;

/** Identifies one end of an owner job. A retried job can end again, and each end is handled once. */
export type OwnerEnd = Readonly<{ job: string; retries: number }>;

export type Correlation = Link &
  Readonly<{
    pending: readonly Published[];
    seenIds: readonly string[];
    deliveries: readonly Delivery[];
    lastDeath?: (OwnerEnd & Readonly<{ wasAdopted: boolean }>) | undefined;
    /** True if no event has arrived or been taken since the last adoption, so that adopting again would not help. */
    isStalled: boolean;
  }>;

export type CorrelationEvent =
  | { type: "ArtifactOwned"; artifact: string; owner: Owner }
  | { type: "ArtifactEventRecorded"; artifact: string; event: ArtifactEvent; reads?: Reads }
  | { type: "ArtifactEventTaken"; job: string; step: string; hasPending: boolean }
  | { type: "OwnerResumed"; death: OwnerEnd }
  | { type: "OwnerSucceeded"; death: OwnerEnd; owner: Owner }
  | { type: "ArtifactAbandoned"; death: OwnerEnd; party: string; reason: string };

/** The state keeps this many event ids. Each older id is stored in a node of its own. */
const SEEN_IDS_KEPT = 10_000;
/** A delivery is needed only until its step is recorded. */
const DELIVERIES_KEPT = 100;

export const correlationPath = (partition: string, id: string): string => `${partition}/_Correlation/${id}`;

export function evolveLink(link: Link | null, event: CorrelationEvent): Link | null {
  switch (event.type) {
    case "ArtifactOwned":
      return { artifact: event.artifact, owner: event.owner, hasPending: link?.hasPending ?? false };
    case "ArtifactEventRecorded":
      return { artifact: event.artifact, owner: link?.owner, hasPending: true };
    case "ArtifactEventTaken":
      return link && { ...link, hasPending: event.hasPending };
    case "OwnerSucceeded":
      return link && { ...link, owner: event.owner };
    default:
      return link;
  }
}

type Backlog = Omit<Correlation, keyof Link>;

const NO_BACKLOG: Backlog = { pending: [], seenIds: [], deliveries: [], isStalled: false };

function backlogChange({ pending, seenIds, deliveries }: Backlog, event: CorrelationEvent): Partial<Backlog> {
  switch (event.type) {
    case "ArtifactOwned":
      return { isStalled: false };
    case "ArtifactEventRecorded":
      return {
        pending: [...pending, event.reads ? { ...event.event, reads: event.reads } : event.event],
        seenIds: [...seenIds, event.event.id].slice(-SEEN_IDS_KEPT),
        isStalled: false,
      };
    case "ArtifactEventTaken": {
      const taken = pending.slice(0, 1).map((one) => ({ job: event.job, step: event.step, event: one }));
      return {
        pending: pending.slice(1),
        deliveries: [...deliveries, ...taken].slice(-DELIVERIES_KEPT),
        isStalled: false,
      };
    }
    default:
      return { lastDeath: { ...event.death, wasAdopted: event.type !== "ArtifactAbandoned" }, isStalled: true };
  }
}

export function evolveCorrelation(state: Correlation | null, event: CorrelationEvent): Correlation | null {
  const link = evolveLink(state, event);
  const backlog = state ?? NO_BACKLOG;
  return link && { ...backlog, ...link, ...backlogChange(backlog, event) };
}

const shownEvent = (event: Published) => (event.reads ? withheldEvent(event) : event);

/**
 * All readers get the same content, so events with a read record are withheld here. The node's history shows them to
 * those who may see them.
 */
export const contentOf = (state: Correlation) => ({
  ...state,
  pending: state.pending.map(shownEvent),
  deliveries: state.deliveries.map((delivery) => ({ ...delivery, event: shownEvent(delivery.event) })),
});

/** The id that the next event will push out of the state. */
export const nextForgotten = (state: Correlation | null): string | undefined =>
  state && state.seenIds.length >= SEEN_IDS_KEPT ? state.seenIds[0] : undefined;

export const deliveryTo = (state: Correlation | null, job: string, step: string): Published | undefined =>
  state?.deliveries.find((delivery) => delivery.job === job && delivery.step === step)?.event;
