import type { Origin } from "../../domain/envelope.ts";
import { parsePath } from "../../domain/path.ts";
import { type JobFilter, type ListedJob, listJobs } from "../../projections/jobs.ts";
import { type Page, type PageRequest, pageOf } from "../../projections/page.ts";
import type { Host } from "../host.ts";
import type { JobDefinition } from "./definition.ts";
import type { EnqueueOptions } from "./enqueue.ts";
import { JobHandle } from "./job-handle.ts";

/** `mesh.jobs`. */
export class Jobs {
  readonly #host: Host;
  readonly #origin: Origin;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Resolves once the job is durable. */
  async enqueue<Input, Result>(
    definition: JobDefinition<Input, Result>,
    ...[input, options = {}]: undefined extends Input ? [Input?, EnqueueOptions?] : [Input, EnqueueOptions?]
  ): Promise<JobHandle<Result>> {
    const path = await this.#host.enqueuer.enqueue(definition, input, options, this.#origin);
    return new JobHandle(this.#host, this.#origin, path);
  }

  at(path: string): JobHandle {
    return new JobHandle(this.#host, this.#origin, parsePath(path));
  }

  /** In the order of their paths: by partition, and then oldest first unless they were given ids. */
  async list(request: JobFilter & PageRequest = {}): Promise<Page<ListedJob>> {
    const visibility = await this.#host.access.visibility(this.#origin);
    return this.#host.readModels.query((sql) =>
      pageOf(request, (window) => listJobs(sql, visibility, request, window)),
    );
  }
}
