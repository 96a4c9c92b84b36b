import type { Kernel } from "../../kernel/kernel.ts";
import type { ActivityType } from "./definition.ts";

export type ActivitiesHost = Kernel &
  Readonly<{ activityTypes: ReadonlyMap<string, ActivityType>; webhookTargets: readonly string[] }>;
