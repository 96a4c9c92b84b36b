// What the services of a module may import of the workflow group.

export * from "../../domain/workflow/public.ts";
export { type Activity, defineGovernedActivity } from "./approvals/activity.ts";
