import { z } from "zod";
import type { Activity } from "../../../domain/extensions/activity/activity.ts";
import type { Kernel } from "../../kernel/public.ts";
import { type ActivityType, defineActivityType } from "./definition.ts";

export const awaitedSchema = z
  .strictObject({
    /** A condition is met when its node exists and its content includes everything in `matches`. */
    nodes: z.array(z.strictObject({ node: z.string(), matches: z.record(z.string(), z.json()) })).default([]),
    /** An ISO 8601 time. */
    at: z.iso.datetime({ offset: true }).optional(),
  })
  .refine(({ nodes, at }) => nodes.length > 0 || at !== undefined, "Give nodes or a time to wait for.");

export type Awaited = z.input<typeof awaitedSchema>;

const STATUSES = {
  Running: "Pending",
  Succeeded: "Fired",
  Warning: "Fired",
  Failed: "Failed",
  Cancelled: "Cancelled",
} as const;

/** `firedBy` is a node's path, or `time`. */
export type Subscription = Readonly<{ status: (typeof STATUSES)[keyof typeof STATUSES]; firedBy?: string | undefined }>;

export const SUBSCRIPTION = "heddle.subscription";

export const subscriptionOf = ({ status, result }: Activity): Subscription => ({
  status: STATUSES[status],
  firedBy: typeof result === "string" ? result : undefined,
});

/** A subscription is an activity whose job parks, so it costs nothing while it waits, and survives a restart. */
export const subscriptionActivity = (host: Kernel): ActivityType =>
  defineActivityType({
    name: SUBSCRIPTION,
    input: awaitedSchema,
    async run({ job }, { nodes, at }) {
      const options = at === undefined ? {} : { timeoutMs: Date.parse(at) - host.clock.now() };
      const outcome = await job.waitForAny("wait", nodes, options);
      return outcome ? nodes[outcome.index]?.node : "time";
    },
  });
