import { activity } from "../../../domain/extensions/activity/activity.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import { Activities } from "../../../services/extensions/activities/activities.ts";
import { type ActivityType, installActivity } from "../../../services/extensions/activities/definition.ts";
import type { ActivitiesHost } from "../../../services/extensions/activities/host.ts";
import { activities, webhooks } from "../../../services/extensions/activities/operations.ts";
import { subscriptionActivity } from "../../../services/extensions/activities/subscription.ts";
import { Webhooks } from "../../../services/extensions/activities/webhooks.ts";
import { byName } from "../../../services/kernel/by-name.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { startedWith } from "../../../services/kernel/processes/node-runs.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly activities: Surface<Activities>;
    readonly webhooks: Surface<Webhooks>;
  }
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    readonly activityTypes?: readonly ActivityType[];
    /** The nodes whose inbox takes webhooks. Default: none. */
    readonly webhookTargets?: readonly string[];
  }
}

export const activitiesModule = defineModule({
  name: "activities",
  kinds: [activity],
  operations: {
    mesh: {
      activities: composed(({ host, origin }: Caller<ActivitiesHost>) => new Activities(host, origin)),
      webhooks: composed(({ host, origin }: Caller<ActivitiesHost>) => new Webhooks(host, origin)),
    },
    activities,
    webhooks,
  },
  start: (host, { activityTypes = [], webhookTargets = [] }) => ({
    provides: {
      activityTypes: byName("activity types", activityTypes),
      webhookTargets: webhookTargets.map((target) => parsePath(target)),
    },
    ...startedWith([subscriptionActivity(host), ...activityTypes].map((type) => installActivity(host, type))),
  }),
});
