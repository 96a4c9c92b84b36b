import { map } from "rxjs";
import { v4 as uuid } from "uuid";
import { HeddleError } from "../../domain/errors.ts";
import { type Job, jobIdAt } from "../../domain/job/job.ts";
import { parsePath } from "../../domain/path.ts";
import type { EnqueueOptions } from "../../services/jobs/enqueue.ts";
import { audit } from "../http/operations/audit.ts";
import { jobHandle, jobs } from "../http/operations/jobs.ts";
import type { JobApi, JobsApi } from "./mesh-api.ts";
import type { Wire } from "./wire.ts";

function remoteJob<Result>(wire: Wire, path: string): JobApi<Result> {
  return {
    ...wire.methods<JobApi<Result>>(jobHandle, path),
    path,
    get changes$() {
      return wire.follow(audit.revisions$, [path]).pipe(
        map(({ node }) => {
          if (node?.nodeType !== "Job") throw new HeddleError("NodeNotFound", `There is no job at ${path}.`);
          return node.content as Job;
        }),
      );
    },
  };
}

/** The id is chosen here, which makes a resend harmless without an idempotency key. */
const withId = (options: EnqueueOptions = {}) => ({ ...options, id: options.id ?? jobIdAt(Date.now(), uuid()) });

/** A definition gives its name and its types. The host's own definition of that name is the one that counts. */
export function remoteJobs(wire: Wire): JobsApi {
  const enqueue = async <Result>(jobType: string, input: unknown, options: EnqueueOptions | undefined) =>
    remoteJob<Result>(wire, (await wire.call(jobs.enqueueNamed, [jobType, input, withId(options)], true)).path);
  return {
    ...wire.methods<JobsApi>(jobs),
    at: (path) => remoteJob(wire, parsePath(path)),
    enqueue: ({ name }, ...[input, options]) => enqueue(name, input, options),
    enqueueNamed: enqueue,
    async enqueueAll({ name }, inputs, options) {
      const all = inputs.map((input) => ({ input }));
      const enqueued = await wire.call(jobs.enqueueAll, [name, all, withId(options)], true);
      return enqueued.map(({ path }) => remoteJob(wire, path));
    },
  };
}
