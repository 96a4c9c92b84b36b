import type { Reads } from "../../kernel/access/reads.ts";
import type { Json } from "../../kernel/json.ts";
import type { Recording } from "../../kernel/node/guarded.ts";

export type Owner = Readonly<{
  job: string;
  queue: string;
  /** The person who answers for the job. */
  party: string;
  thread?: string | undefined;
  /** The type of job that takes over when events come after the owner has succeeded or been cancelled. */
  successor?: string | undefined;
}>;

/** Something that happened to an artifact. The id is the outside system's, and tells a resend from news. */
export type ArtifactEvent = Readonly<{ id: string; type: string; data?: Json | undefined }>;

/** An event as it is stored. One that a job has published comes with the record of what that job had read. */
export type Published = ArtifactEvent & Recording;

/** What anyone who reads the artifact's node may know of an event that has a record. */
export const withheldEvent = ({ id }: ArtifactEvent) => ({ id, isWithheld: true }) as const;

/** An entry of the correlation map, without its bulk. Events that come before any owner wait for one. */
export type Link = Readonly<{ artifact: string; owner?: Owner | undefined; hasPending: boolean }>;

/** `step` is the owner's, which records the event as its result. */
export type Delivery = Readonly<{ job: string; step: string; event: Published }>;

/** A job may be retried and end again, and each of those ends is dealt with once. */
export type Death = Readonly<{ job: string; retries: number }>;

export type Correlation = Link &
  Readonly<{
    pending: readonly Published[];
    seenIds: readonly string[];
    deliveries: readonly Delivery[];
    lastDeath?: (Death & Readonly<{ wasAdopted: boolean }>) | undefined;
    /** No event has come or been taken since the last adoption, so another would be in vain. */
    isStalled: boolean;
  }>;

export type CorrelationEvent =
  | { type: "ArtifactOwned"; artifact: string; owner: Owner }
  | { type: "ArtifactEventRecorded"; artifact: string; event: ArtifactEvent; reads?: Reads }
  | { type: "ArtifactEventTaken"; job: string; step: string; hasPending: boolean }
  | { type: "OwnerResumed"; death: Death }
  | { type: "OwnerSucceeded"; death: Death; owner: Owner }
  | { type: "ArtifactAbandoned"; death: Death; party: string; reason: string };

/** Older ids have a node each. */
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

type Bulk = Omit<Correlation, keyof Link>;

const NO_BULK: Bulk = { pending: [], seenIds: [], deliveries: [], isStalled: false };

function bulkChange({ pending, seenIds, deliveries }: Bulk, event: CorrelationEvent): Partial<Bulk> {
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
  const bulk = state ?? NO_BULK;
  return link && { ...bulk, ...link, ...bulkChange(bulk, event) };
}

const shownEvent = (event: Published) => (event.reads ? withheldEvent(event) : event);

/** A node's content is the same for all of its readers. Its history gives each what they may see. */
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
