import { readsOf } from "../../../domain/kernel/access/reads.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import { JOB_FILTERS, type JobFilter, type ListedJob, listJobs } from "../../../projections/kernel/jobs.ts";
import { type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { recordAskingForJobs } from "../access/asking.ts";
import type { Kernel } from "../kernel.ts";
import type { Surface } from "../mesh.ts";
import type { JobDefinition } from "./definition.ts";
import type { EnqueueOptions } from "./enqueue.ts";
import { JobHandle } from "./job-handle.ts";
import { isOwnJobType, requireCallersId } from "./own-ids.ts";

export type JobApi<Result = unknown> = Surface<JobHandle<Result>>;

/** `mesh.jobs`. */
export class Jobs {
  readonly #host: Kernel;
  readonly #origin: Origin;

  constructor(host: Kernel, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Resolves once the job is durable. */
  async enqueue<Input, Result>(
    definition: JobDefinition<Input, Result>,
    ...[input, options = {}]: undefined extends Input ? [Input?, EnqueueOptions?] : [Input, EnqueueOptions?]
  ): Promise<JobApi<Result>> {
    return this.#enqueue(definition, input, options);
  }

  /** Many jobs of one type. Each is durable by itself, so pass an `id` to make it safe to repeat a call that broke off. */
  async enqueueAll<Input, Result>(
    definition: JobDefinition<Input, Result>,
    inputs: readonly Input[],
    options: EnqueueOptions = {},
  ): Promise<readonly JobApi<Result>[]> {
    requireCallersId(options.id);
    const paths = await this.#host.enqueuer.enqueueAll(definition, inputs, options, this.#origin);
    return paths.map((path) => new JobHandle(this.#host, this.#origin, path));
  }

  /** For a caller that does not have the job type's code. Heddle's own types are started through their own methods. */
  async enqueueNamed(jobType: string, input?: unknown, options: EnqueueOptions = {}): Promise<JobApi> {
    const definition = isOwnJobType(jobType) ? undefined : this.#host.jobTypes.get(jobType);
    if (!definition)
      throw new HeddleError("InvalidArgument", `This host has no job type ${jobType}. Load it with --module.`);
    return this.#enqueue(definition, input, options);
  }

  at(path: string): JobApi {
    return new JobHandle(this.#host, this.#origin, parsePath(path));
  }

  /** In the order of their paths: by partition, and then oldest first unless they were given ids. */
  async list(request: JobFilter & PageRequest = {}): Promise<Page<ListedJob>> {
    const { access, readModels } = this.#host;
    const { items, next } = await readModels.query(async (sql) => {
      const viewer = await access.viewer(this.#origin, sql);
      return pageOf(request, (window) => listJobs(sql, viewer, request, window), JOB_FILTERS);
    });
    await recordAskingForJobs({ host: this.#host, origin: this.#origin }, request.partition);
    for (const job of items) this.#origin.reads?.add([job.path, ...readsOf(job.path, job)]);
    return { items: items.map(withoutRecord), next };
  }

  async #enqueue<Result>(definition: JobDefinition, input: unknown, options: EnqueueOptions) {
    requireCallersId(options.id);
    const path = await this.#host.enqueuer.enqueue(definition, input, options, this.#origin);
    return new JobHandle<Result>(this.#host, this.#origin, path);
  }
}
