// "heddle/client". It runs in a browser, and loads no parser, model or database.

export { z } from "zod";
export { AccessDeniedError, type Permission } from "../../domain/kernel/access/permissions.ts";
export { defineAggregate } from "../../domain/kernel/aggregate/define.ts";
export type { Aggregate, CommandOf, EventOf, StateOf } from "../../domain/kernel/aggregate/definition.ts";
export { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
export { refuse } from "../../domain/kernel/decider.ts";
export { type ErrorCode, HeddleError } from "../../domain/kernel/errors.ts";
export type { Job, JobStatus } from "../../domain/kernel/job/job.ts";
export type { MeshNode } from "../../domain/kernel/node/node.ts";
export { defineNodeType, type NodeType } from "../../domain/kernel/node/node-type.ts";
export { quote } from "../../domain/kernel/query/terms.ts";
export { everyItem, type Page } from "../../projections/kernel/page.ts";
export type {
  AggregateHandle,
  AggregateView,
  CommandResult,
  SendOptions,
} from "../../services/kernel/aggregates/handle.ts";
export type { ModuleApi } from "../../services/kernel/modules/typed-access.ts";
export { UnauthenticatedError } from "../http/protocol.ts";
export type * from "../modules.ts";
export { type ConnectOptions, connectMesh, type Me, type RemoteMesh } from "./connect-mesh.ts";
export type { JobApi, MeshApi, NodeApi, StreamApi } from "./mesh-api.ts";
