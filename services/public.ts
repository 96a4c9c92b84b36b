// The node and job API, which "heddle" exports to users. A built-in module imports nothing else of the host.

export * from "../domain/public.ts";
export { derivedId } from "./kernel/derived-id.ts";
export type { JobContext } from "./kernel/jobs/context.ts";
export { defineJob, type JobBuilder, type JobDefinition } from "./kernel/jobs/definition.ts";
export { FinalError } from "./kernel/jobs/failures.ts";
export type { JobApi as JobHandle } from "./kernel/jobs/jobs.ts";
export type { Mesh } from "./kernel/mesh.ts";
export type { NodeApi as NodeHandle } from "./kernel/nodes/handles.ts";
export { type Activity, defineGovernedActivity } from "./workflow/approvals/activity.ts";
