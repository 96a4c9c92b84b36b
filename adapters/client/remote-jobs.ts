import { map, type Observable } from "rxjs";
import { v4 as uuid } from "uuid";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Blocker } from "../../domain/kernel/job/blocker.ts";
import { type Job, jobIdAt } from "../../domain/kernel/job/job.ts";
import type { MeshNode } from "../../domain/kernel/node/node.ts";
import { parsePath } from "../../domain/kernel/path.ts";
import type { PageRequest } from "../../projections/kernel/page.ts";
import type { EnqueueOptions } from "../../services/kernel/jobs/enqueue.ts";
import type { JobApi, MeshApi } from "./mesh-api.ts";
import type { Wire } from "./wire.ts";

/** A class, since a bulk enqueue makes thousands at a time. */
class RemoteJob<Result> implements JobApi<Result> {
  readonly path: string;
  readonly #wire: Wire;

  constructor(wire: Wire, path: string) {
    this.#wire = wire;
    this.path = path;
  }

  get changes$(): Observable<Job> {
    return this.#wire.follow<{ node: MeshNode | null }>("audit.revisions$", [this.path]).pipe(
      map(({ node }) => {
        if (node?.nodeType !== "Job") throw new HeddleError("NodeNotFound", `There is no job at ${this.path}.`);
        return node.content as Job;
      }),
    );
  }

  get() {
    return this.#methods.get();
  }

  result() {
    return this.#methods.result();
  }

  log(request?: PageRequest) {
    return this.#methods.log(request);
  }

  /** Its id makes a resend harmless without an idempotency key. */
  async signal(name: string, value?: unknown, { id = uuid() }: { id?: string | undefined } = {}): Promise<void> {
    await this.#wire.call("job.signal", [this.path, name, value, { id }], true);
  }

  cancel() {
    return this.#methods.cancel();
  }

  retry() {
    return this.#methods.retry();
  }

  triage(blocker: Blocker) {
    return this.#methods.triage(blocker);
  }

  get #methods(): JobApi<Result> {
    return this.#wire.methods("job", this.path);
  }
}

/** The id is chosen here, which makes a resend harmless without an idempotency key. */
const withId = (options: EnqueueOptions = {}) => ({ ...options, id: options.id ?? jobIdAt(Date.now(), uuid()) });

/** A definition gives its name and its types. The host's own definition of that name is the one that counts. */
export function remoteJobs(wire: Wire): MeshApi["jobs"] {
  const enqueue = async <Result>(jobType: string, input: unknown, options: EnqueueOptions | undefined) =>
    new RemoteJob<Result>(
      wire,
      (await wire.call<{ path: string }>("jobs.enqueueNamed", [jobType, input, withId(options)], true)).path,
    );
  return {
    ...wire.methods<MeshApi["jobs"]>("jobs"),
    at: (path) => new RemoteJob(wire, parsePath(path)),
    enqueue: ({ name }, ...[input, options]) => enqueue(name, input, options),
    enqueueNamed: enqueue,
    async enqueueAll({ name }, inputs, options) {
      const all = inputs.map((input) => ({ input }));
      const enqueued = await wire.call<{ path: string }[]>("jobs.enqueueAll", [name, all, withId(options)], true);
      return enqueued.map(({ path }) => new RemoteJob(wire, path));
    },
  };
}
