import type { Json } from "../../domain/kernel/json.ts";
import type { Surface } from "../../services/kernel/mesh.ts";
import type { DurableStream } from "../../services/workflow/durable-streams/durable-stream.ts";

export type { JobApi } from "../../services/kernel/jobs/jobs.ts";
export type { Mesh as MeshApi } from "../../services/kernel/mesh.ts";
export type { NodeApi } from "../../services/kernel/nodes/handles.ts";

/** The client's handle of a durable stream. */
export type StreamApi<Value = Json> = Surface<DurableStream<Value>>;
