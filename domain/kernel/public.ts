// The pure part of "heddle/module": the kernel exports that a module's domain code may import.

// Paths, identities and rights.
export { ALL as ALL_PERMISSIONS } from "./access/permissions.ts";
export { isService, OWNER_ID, SYSTEM_ID } from "./access/subjects.ts";
// Kinds of node, and their deciders.
export { type Circumstances, type Decider, type Decision, emit, notFound, nothing, refuse } from "./decider.ts";
export type { Origin } from "./envelope.ts";
// Input, errors and messages.
export { type ErrorCode, HeddleError, hasCode, messageOf } from "./errors.ts";
export type { Failure } from "./job/failure.ts";
// Jobs, as their state and history show them.
export { hasEnded, type Job, type JobEvent, type JobStatus, jobPath, type Progress } from "./job/job.ts";
export { isOwnWait, type Wait, type WaitOutcome } from "./job/wait.ts";
export { isStorableText, type Json, matches } from "./json.ts";
export { deletable } from "./node/deletable.ts";
export { builtIn, type NodeKind } from "./node/node.ts";
export { defineNodeType, type NodeType } from "./node/node-type.ts";
export { parseArgument } from "./parse-argument.ts";
export { ADMIN_PARTITION, DEFAULT_PARTITION, idOf, parsePath, parseSegment, partitionOf } from "./path.ts";
// Process managers, and work that a node asks for.
export { onEvent, onTransition, type ProcessManager, type Reaction } from "./process-manager.ts";
export { creatorOf, onJobGivenUp, type Run, type RunCommand } from "./run.ts";
export { secretReference } from "./secret-reference.ts";
export { counted, oneLine } from "./wording.ts";
