import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, idOf, partitionOf } from "../path.ts";
import { TIERS, type Tier } from "./tiers.ts";

export const DEFAULT_QUEUE = "default";

export type Queue = Readonly<{ tier: Tier; paused: boolean }>;

/** Any command creates the queue if needed, so that it can be configured before its first job. */
export type QueueCommand = { type: "Use" } | { type: "Pause" } | { type: "Resume" } | { type: "SetTier"; tier: Tier };

export type QueueEvent =
  | { type: "QueueCreated"; tier: Tier }
  | { type: "QueuePaused" }
  | { type: "QueueResumed" }
  | { type: "QueueTierChanged"; tier: Tier };

export const queuePath = (partition: string, name: string): string => `${partition}/_Queue/${name}`;

export const pausedNotice = (partition: string, name: string): string =>
  `Its queue is paused. Run heddle queues resume ${name} --partition ${partition}`;

/**
 * A queue named after a tier starts in that tier, but only in the Admin and default partitions. Tiers apply across
 * partitions, so a tenant must not be able to choose one.
 */
export function newQueue(path: string): Queue {
  const isHosts = [ADMIN_PARTITION, DEFAULT_PARTITION].includes(partitionOf(path));
  return { tier: TIERS.find((tier) => isHosts && tier === idOf(path)) ?? "standard", paused: false };
}

function changes({ tier, paused }: Queue, command: QueueCommand): readonly QueueEvent[] {
  if (command.type === "Pause" && !paused) return [{ type: "QueuePaused" }];
  if (command.type === "Resume" && paused) return [{ type: "QueueResumed" }];
  if (command.type === "SetTier" && command.tier !== tier) return [{ type: "QueueTierChanged", tier: command.tier }];
  return [];
}

function evolve(state: Queue | null, event: QueueEvent): Queue | null {
  if (event.type === "QueueCreated") return { tier: event.tier, paused: false };
  if (event.type === "QueueTierChanged") return state && { ...state, tier: event.tier };
  return state && { ...state, paused: event.type === "QueuePaused" };
}

export const queue: Decider<Queue, QueueCommand, QueueEvent> & NodeKind<Queue, QueueEvent> = {
  category: "queue",
  ...builtIn({ nodeType: "Queue", paths: /^[^/]+\/_Queue\/[^/]+$/, evolveListed: evolve }),
  evolve,
  decide(state, command, { path }) {
    if (state) return command.type === "Use" ? nothing : emit(...changes(state, command));
    const created = newQueue(path);
    return emit<QueueEvent>({ type: "QueueCreated", tier: created.tier }, ...changes(created, command));
  },
};
