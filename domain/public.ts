// The pure part of what "heddle" exports to users. A built-in module's rules import nothing else of the core.

export { ALL as ALL_PERMISSIONS } from "./access/permissions.ts";
export type { ArtifactEvent } from "./correlation/correlation.ts";
export { type ErrorCode, HeddleError, hasCode, messageOf } from "./errors.ts";
export type { Job, JobStatus } from "./job/job.ts";
export type { Condition, WaitOutcome } from "./job/wait.ts";
export { defineNodeType, type NodeType } from "./node/node-type.ts";
export { parseArgument } from "./parse-argument.ts";
export { secretReference } from "./secret-reference.ts";
