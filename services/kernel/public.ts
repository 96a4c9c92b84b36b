// The part of "heddle/module" without I/O of its own: the kernel exports that a module's services may import.

export * from "../../domain/kernel/public.ts";
// Reading and writing nodes.
export { pathsWithin } from "../../projections/kernel/nodes.ts";
export { allItems, everyItem } from "../../projections/kernel/page.ts";
export { changesTo } from "../../projections/kernel/projection.ts";
// Modules, and the interfaces that they extend.
export { byName } from "./by-name.ts";
export { derivedId } from "./derived-id.ts";
export { SYSTEM } from "./identities.ts";
// Jobs and processes.
export type { JobContext } from "./jobs/context.ts";
export { defineJob, type JobDefinition } from "./jobs/definition.ts";
export { asJson, copyOf, FinalError } from "./jobs/failures.ts";
export { lacks } from "./jobs/fit.ts";
// Operations, and the schemas of their usual fields.
export { usersOwn } from "./jobs/own-ids.ts";
export type { Kernel } from "./kernel.ts";
export type { Mesh } from "./mesh.ts";
export { defineModule, type Module, withServices } from "./modules/module.ts";
export { awaited, type Caller, call, download, type Facade, hostOnly, live } from "./modules/operation.ts";
export type { HostOptions } from "./modules/options.ts";
export { count, json, pageOf, paging, path, text } from "./modules/shapes.ts";
export { requireOwnerNotDeleted } from "./nodes/create.ts";
export type { NodeApi as NodeHandle } from "./nodes/handles.ts";
export type { TypeSource } from "./nodes/node-types.ts";
export { type Clock, pause } from "./ports/clock.ts";
export {
  type DrivenJob,
  jobsAndProcesses,
  NodeRuns,
  type RunInput,
  type RunPolicy,
  requireLease,
  requireRunner,
} from "./processes/node-runs.ts";
export type { Process } from "./processes/process.ts";
export { StateReader } from "./processes/state-reader.ts";
export { slicesOf } from "./streams/records.ts";
