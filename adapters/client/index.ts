// "heddle/client". It runs in a browser, and loads no parser, model or database.
export { z } from "zod";
export { AccessDeniedError, type Permission } from "../../domain/access/permissions.ts";
export { type ErrorCode, HeddleError } from "../../domain/errors.ts";
export type { Job, JobStatus } from "../../domain/job/job.ts";
export type { MeshNode } from "../../domain/node/node.ts";
export { defineNodeType, type NodeType } from "../../domain/node/node-type.ts";
export { quote } from "../../domain/query/terms.ts";
export { everyItem, type Page } from "../../projections/page.ts";
export { UnauthenticatedError } from "../http/protocol.ts";
export { type ConnectOptions, connectMesh, type Me, type RemoteMesh } from "./connect-mesh.ts";
export type { JobApi, MeshApi, NodeApi, StreamApi } from "./mesh-api.ts";
