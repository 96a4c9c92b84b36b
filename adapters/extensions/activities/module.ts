import { activity } from "../../../domain/extensions/activity/activity.ts";
import { activities } from "../../../services/extensions/activities/activities.ts";
import { type ActivityType, installActivity } from "../../../services/extensions/activities/definition.ts";
import { subscriptionActivity } from "../../../services/extensions/activities/subscription.ts";
import { webhooks } from "../../../services/extensions/activities/webhooks.ts";
import { byName, defineModule, type Facade, jobsAndProcesses, parsePath } from "../../kernel/public.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Starts, cancels and follows tracked activities: background work that belongs to a node. */
    readonly activities: Facade<typeof activities>;
    /** Stores incoming webhook requests as nodes. */
    readonly webhooks: Facade<typeof webhooks>;
  }
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** The activity types that this host can start and run. Create them with `defineActivityType`. */
    readonly activityTypes?: readonly ActivityType[];
    /** The paths of the nodes that accept webhooks. Default: none. */
    readonly webhookTargets?: readonly string[];
  }
}

/** Provides `mesh.activities` and `mesh.webhooks`: tracked background work on nodes, and stored webhook requests. */
export const activitiesModule = defineModule({
  name: "activities",
  kinds: [activity],
  operations: { activities, webhooks },
  start: (host, { activityTypes = [], webhookTargets = [] }) => ({
    provides: {
      activityTypes: byName("activity types", activityTypes),
      webhookTargets: webhookTargets.map((target) => parsePath(target)),
    },
    ...jobsAndProcesses([subscriptionActivity(host), ...activityTypes].map((type) => installActivity(host, type))),
  }),
});
