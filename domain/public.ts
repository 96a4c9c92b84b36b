// The pure part of what "heddle" exports to users. A built-in module's rules import nothing else of the core.

export { ALL as ALL_PERMISSIONS } from "./kernel/access/permissions.ts";
export { defineAggregate, refuse } from "./kernel/aggregate/define.ts";
export type {
  Aggregate,
  CommandOf,
  EventOf,
  EventSelection,
  RecordedEvent,
  StateOf,
} from "./kernel/aggregate/definition.ts";
export { type ErrorCode, HeddleError, hasCode, messageOf } from "./kernel/errors.ts";
export type { Job, JobStatus } from "./kernel/job/job.ts";
export type { Condition, WaitOutcome } from "./kernel/job/wait.ts";
export { defineNodeType, type NodeType } from "./kernel/node/node-type.ts";
export { parseArgument } from "./kernel/parse-argument.ts";
export { secretReference } from "./kernel/secret-reference.ts";
export type { ArtifactEvent } from "./workflow/correlation/correlation.ts";
