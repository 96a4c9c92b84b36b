import type { Json } from "../../domain/kernel/json.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import type { JobDefinition } from "../../services/kernel/jobs/definition.ts";
import type { EnqueueOptions } from "../../services/kernel/jobs/enqueue.ts";
import type { JobHandle } from "../../services/kernel/jobs/job-handle.ts";
import type { Jobs } from "../../services/kernel/jobs/jobs.ts";
import type { Mesh } from "../../services/kernel/mesh.ts";
import type { NodeHandle } from "../../services/kernel/nodes/node-handle.ts";
import type { DurableStream } from "../../services/workflow/durable-streams/durable-stream.ts";
import type { FacadeName } from "../http/operations/index.ts";

/** A class without its private members, which would make it a type that nothing else can have. */
export type Surface<Class> = { readonly [Key in keyof Class]: Class[Key] };

export type NodeApi<Content = unknown, Input = Content> = Surface<NodeHandle<Content, Input>>;
export type JobApi<Result = unknown> = Surface<JobHandle<Result>>;
export type StreamApi<Value = Json> = Surface<DurableStream<Value>>;

export interface JobsApi extends Omit<Jobs, "enqueue" | "enqueueAll" | "enqueueNamed" | "at"> {
  enqueue<Input, Result>(
    definition: JobDefinition<Input, Result>,
    ...rest: undefined extends Input ? [Input?, EnqueueOptions?] : [Input, EnqueueOptions?]
  ): Promise<JobApi<Result>>;
  enqueueAll<Input, Result>(
    definition: JobDefinition<Input, Result>,
    inputs: readonly Input[],
    options?: EnqueueOptions,
  ): Promise<readonly JobApi<Result>[]>;
  enqueueNamed(jobType: string, input?: unknown, options?: EnqueueOptions): Promise<JobApi>;
  at(path: string): JobApi;
}

type Facades = { readonly [Name in Exclude<FacadeName, "jobs">]: Surface<Mesh[Name]> };

/** What `openMesh` and `connectMesh` have in common. Code that takes this type runs on both. */
export interface MeshApi extends Facades, Omit<Mesh, FacadeName | "node" | "durableStream"> {
  readonly jobs: JobsApi;
  node<Content, Input>(type: NodeType<Content, Input>, path: string): NodeApi<Content, Input>;
  node(path: string): NodeApi;
  durableStream<Value = Json>(owner: string, family: string): StreamApi<Value>;
}

type Fitting<Implementation extends MeshApi> = Implementation;

/** Does not compile if the embedded mesh drifts from the interface. */
export type EmbeddedMesh = Fitting<Mesh>;
