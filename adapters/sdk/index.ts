export { z } from "zod";
export { AccessDeniedError, ALL as ALL_PERMISSIONS, type Permission } from "../../domain/kernel/access/permissions.ts";
export { defineAggregate } from "../../domain/kernel/aggregate/define.ts";
export type {
  Aggregate,
  CommandOf,
  EventOf,
  EventSelection,
  RecordedEvent,
  StateOf,
} from "../../domain/kernel/aggregate/definition.ts";
export { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
export { refuse } from "../../domain/kernel/decider.ts";
export type { Blocker } from "../../domain/kernel/job/blocker.ts";
export type { Condition } from "../../domain/kernel/job/wait.ts";
export type { JsonPatch, MergePatch, Recipe } from "../../domain/kernel/node/edits.ts";
export type { ImportOutcome, ImportSummary, NewNode } from "../../domain/kernel/node/import.ts";
export type { MeshNode, NodeDetails, NodeState } from "../../domain/kernel/node/node.ts";
export type { Work } from "../../domain/kernel/node/work.ts";
export { defineProjection } from "../../domain/kernel/projection/define.ts";
export type { NodeEvent, ProjectionDefinition } from "../../domain/kernel/projection/definition.ts";
export { type QueryText, sql } from "../../domain/kernel/projection/query-text.ts";
export type { RowChange } from "../../domain/kernel/projection/tables.ts";
export type { Misfit, QueryResult } from "../../domain/kernel/query/result.ts";
export type { SelectedNode } from "../../domain/kernel/query/selection.ts";
export { quote } from "../../domain/kernel/query/terms.ts";
export { everyItem, type Page } from "../../projections/kernel/page.ts";
export type {
  AggregateHandle,
  AggregateView,
  CommandResult,
  SendOptions,
} from "../../services/kernel/aggregates/handle.ts";
export type { HistoryEntry } from "../../services/kernel/audit/entries.ts";
export type { ChangeEntry } from "../../services/kernel/audit/history.ts";
export type { ChangedEvent, ChangesPage, ChangesRequest } from "../../services/kernel/changes/follow.ts";
export { BlockedError } from "../../services/kernel/jobs/blocked.ts";
export type { JobBuilder } from "../../services/kernel/jobs/definition.ts";
export type { JobApi as JobHandle } from "../../services/kernel/jobs/jobs.ts";
export { defineModule, type Module } from "../../services/kernel/modules/module.ts";
export { awaited, type Caller, call, live } from "../../services/kernel/modules/operation.ts";
export type { ModuleApi } from "../../services/kernel/modules/typed-access.ts";
export { defineProcess, type ProcessDefinition } from "../../services/kernel/process-definitions/definition.ts";
export {
  type Effect,
  type EffectRefusal,
  enqueueJob,
  sendCommand,
} from "../../services/kernel/process-definitions/effects.ts";
export {
  defineJob,
  defineNodeType,
  derivedId,
  type ErrorCode,
  FinalError,
  HeddleError,
  hasCode,
  type Job,
  type JobContext,
  type JobDefinition,
  type JobStatus,
  type Mesh,
  messageOf,
  type NodeHandle,
  type NodeType,
  parseArgument,
  secretReference,
  type WaitOutcome,
} from "../../services/kernel/public.ts";
export type { QueryPage } from "../../services/kernel/queries/paged.ts";
export { type ConnectOptions, connectMesh, type RemoteMesh } from "../client/connect-mesh.ts";
export type { JobApi, MeshApi, NodeApi, StreamApi } from "../client/mesh-api.ts";
export * from "../documents/exports.ts";
export * from "../extensions/exports.ts";
export type { ServeOptions, Server } from "../http/server.ts";
export type * from "../modules.ts";
export * from "../workflow/exports.ts";
export { openMesh } from "./open-mesh.ts";
export type { MeshOptions, OpenMesh } from "./owners-mesh.ts";
