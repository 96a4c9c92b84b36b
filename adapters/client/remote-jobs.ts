import { map } from "rxjs";
import { v4 as uuid } from "uuid";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { type Job, jobIdAt } from "../../domain/kernel/job/job.ts";
import type { MeshNode } from "../../domain/kernel/node/node.ts";
import { parsePath } from "../../domain/kernel/path.ts";
import type { EnqueueOptions } from "../../services/kernel/jobs/enqueue.ts";
import type { JobApi, MeshApi } from "./mesh-api.ts";
import type { Wire } from "./wire.ts";

/** Handles share their methods, since a bulk enqueue makes thousands at a time. */
function jobFinder(wire: Wire): <Result>(path: string) => JobApi<Result> {
  const shared: JobApi = {
    ...wire.methodsAtPath<JobApi>("job"),
    get changes$() {
      return wire.follow<{ node: MeshNode | null }>("audit.revisions$", [this.path]).pipe(
        map(({ node }) => {
          if (node?.nodeType !== "Job") throw new HeddleError("NodeNotFound", `There is no job at ${this.path}.`);
          return node.content as Job;
        }),
      );
    },
    // The signal's id makes a resend harmless, so the call needs no idempotency key.
    async signal(name, value, options = {}) {
      await wire.call("job.signal", [this.path, name, value, { ...options, id: options.id ?? uuid() }], true);
    },
  };
  return (path) => Object.assign(Object.create(shared), { path });
}

/** The id is chosen here, which makes a resend harmless without an idempotency key. */
const withId = (options: EnqueueOptions = {}) => ({ ...options, id: options.id ?? jobIdAt(Date.now(), uuid()) });

/** A job definition supplies only its name and types. The host runs its own definition of that name. */
export function remoteJobs(wire: Wire): MeshApi["jobs"] {
  const jobAt = jobFinder(wire);
  const enqueue = async <Result>(jobType: string, input: unknown, options: EnqueueOptions | undefined) =>
    jobAt<Result>(
      (await wire.call<{ path: string }>("jobs.enqueueNamed", [jobType, input, withId(options)], true)).path,
    );
  return {
    ...wire.methods<MeshApi["jobs"]>("jobs"),
    at: (path) => jobAt(parsePath(path)),
    enqueue: ({ name }, ...[input, options]) => enqueue(name, input, options),
    enqueueNamed: enqueue,
    async enqueueAll({ name }, inputs, options) {
      const all = inputs.map((input) => ({ input }));
      const enqueued = await wire.call<{ path: string }[]>("jobs.enqueueAll", [name, all, withId(options)], true);
      return enqueued.map(({ path }) => jobAt(path));
    },
  };
}
