import { type Circumstances, type Decision, emit, nothing, refuse } from "../../kernel/decider.ts";
import { delayAfter, type RetryPolicy } from "../../kernel/job/retry-policy.ts";
import { deletable } from "../../kernel/node/deletable.ts";
import { builtIn } from "../../kernel/node/node.ts";
import { DURABLE_CATEGORY } from "./items.ts";

/** An item is never skipped, so its attempts never run out. */
const RETRY: RetryPolicy = { attemptsMax: Number.POSITIVE_INFINITY, firstDelayMs: 1_000, delayMaxMs: 60_000 };

/** `id` distinguishes the subscribers on one host. */
export type Lease = Readonly<{ id: string; host: string; stallAfterMs: number }>;

export type OrphanReason = "released" | "died" | "stalled";

export type Subscription = Readonly<{
  /** Increases each time the lease is granted. */
  epoch: number;
  /** Who was granted the lease of this epoch. */
  subscriber?: string | undefined;
  /** Absent while the stream is orphaned. */
  lease?: Lease | undefined;
  /** The last item that has been acknowledged. */
  checkpoint: number;
  checkpointAtMs?: number | undefined;
  /** The latest failure of the item after the checkpoint. */
  failure?: Readonly<{ attempts: number; message: string; retryAtMs: number }> | undefined;
  /** The last time that a subscriber released or lost the lease. */
  orphaned?: Readonly<{ by: string | undefined; epoch: number; reason: OrphanReason; atMs: number }> | undefined;
}>;

/** Identifies one delivery of one item. */
export type Receipt = Readonly<{ epoch: number; sequence: number; attempt: number }>;

/**
 * Another subscriber's report that the lease holder died or stalled. It is valid only while the delivery `of` is still
 * outstanding.
 */
export type Abandonment = Readonly<{ reason: "died" | "stalled"; of: Receipt }>;

export type SubscriptionCommand =
  | { type: "Claim"; lease: Lease; abandonment?: Abandonment | undefined }
  | { type: "Release"; leaseId: string }
  | { type: "Acknowledge"; receipt: Receipt }
  | { type: "Fail"; receipt: Receipt; message: string };

export type SubscriptionEvent =
  | { type: "LeaseGranted"; epoch: number; subscriber: string; lease: Lease }
  | { type: "StreamOrphaned"; reason: OrphanReason; atMs: number }
  | { type: "ItemAcknowledged"; sequence: number; atMs: number }
  | { type: "ItemFailed"; sequence: number; attempts: number; message: string; retryAtMs: number };

export const UNSUBSCRIBED: Subscription = { epoch: 0, checkpoint: 0 };

export const subscriptionPath = (stream: string): string => `${stream}/_Subscription`;

/** The delivery that is under way, or will be next. */
export const nextReceipt = ({ epoch, checkpoint, failure }: Subscription): Receipt => ({
  epoch,
  sequence: checkpoint + 1,
  attempt: (failure?.attempts ?? 0) + 1,
});

const isSame = (a: Receipt, b: Receipt): boolean =>
  a.epoch === b.epoch && a.sequence === b.sequence && a.attempt === b.attempt;

function claim(
  state: Subscription,
  { lease, abandonment }: Extract<SubscriptionCommand, { type: "Claim" }>,
  { actor, nowMs }: Circumstances,
): Decision<SubscriptionEvent> {
  const granted = { type: "LeaseGranted", epoch: state.epoch + 1, subscriber: actor, lease } as const;
  if (!state.lease) return emit(granted);
  if (!abandonment || !isSame(abandonment.of, nextReceipt(state))) return nothing;
  return emit<SubscriptionEvent>({ type: "StreamOrphaned", reason: abandonment.reason, atMs: nowMs }, granted);
}

function settle(
  state: Subscription,
  command: Extract<SubscriptionCommand, { receipt: Receipt }>,
  { path, actor, nowMs }: Circumstances,
): Decision<SubscriptionEvent> {
  const { epoch, sequence, attempt } = command.receipt;
  if (epoch !== state.epoch || actor !== state.subscriber) {
    return refuse(
      "StaleLease",
      `This subscriber does not hold the lease on ${path}, which is at epoch ${state.epoch}. Subscribe again.`,
    );
  }
  const next = nextReceipt(state);
  if (sequence < next.sequence) return nothing;
  if (sequence !== next.sequence)
    return refuse("InvalidArgument", `Item ${next.sequence} comes before ${sequence}. Acknowledge items in order.`);
  if (command.type === "Acknowledge") return emit({ type: "ItemAcknowledged", sequence, atMs: nowMs });
  if (attempt !== next.attempt) return nothing;
  const retryAtMs = nowMs + delayAfter(attempt, RETRY);
  return emit({ type: "ItemFailed", sequence, attempts: attempt, message: command.message, retryAtMs });
}

function evolve(before: Subscription | null, event: SubscriptionEvent): Subscription {
  const state = before ?? UNSUBSCRIBED;
  switch (event.type) {
    case "LeaseGranted":
      return { ...state, epoch: event.epoch, subscriber: event.subscriber, lease: event.lease };
    case "StreamOrphaned": {
      const orphaned = { by: state.subscriber, epoch: state.epoch, reason: event.reason, atMs: event.atMs };
      return { ...state, lease: undefined, orphaned };
    }
    case "ItemAcknowledged":
      return { ...state, checkpoint: event.sequence, checkpointAtMs: event.atMs, failure: undefined };
    case "ItemFailed":
      return { ...state, failure: { attempts: event.attempts, message: event.message, retryAtMs: event.retryAtMs } };
  }
}

export const subscription = deletable<Subscription, SubscriptionCommand, SubscriptionEvent>({
  category: DURABLE_CATEGORY,
  ...builtIn({
    nodeType: "DurableStreamSubscription",
    paths: /\/_DurableStream\/[^/]+\/_Subscription$/,
    evolveListed: evolve,
  }),
  evolve,

  decide(before, command, circumstances) {
    const state = before ?? { ...UNSUBSCRIBED, epoch: circumstances.revision + 1 };
    if (command.type === "Claim") return claim(state, command, circumstances);
    if (command.type !== "Release") return settle(state, command, circumstances);
    if (state.lease?.id !== command.leaseId) return nothing;
    return emit({ type: "StreamOrphaned", reason: "released", atMs: circumstances.nowMs });
  },
});
