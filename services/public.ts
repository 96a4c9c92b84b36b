// The node and job API, which "heddle" exports to users. A built-in module imports nothing else of the host.

export * from "../domain/public.ts";
export { type Activity, defineGovernedActivity } from "./approvals/activity.ts";
export { derivedId } from "./derived-id.ts";
export type { JobContext } from "./jobs/context.ts";
export { defineJob, type JobBuilder, type JobDefinition } from "./jobs/definition.ts";
export { FinalError } from "./jobs/failures.ts";
export type { JobHandle } from "./jobs/job-handle.ts";
export type { Mesh } from "./mesh.ts";
export type { NodeHandle } from "./nodes/node-handle.ts";
