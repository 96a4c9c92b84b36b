import { type Connection, TRIAGE_SERVICE } from "../../../domain/extensions/github/connection.ts";
import { storable } from "../../../domain/extensions/github/text.ts";
import { FinalError, type JobContext, type Mesh } from "../../kernel/public.ts";
import { connectionIn } from "./connections.ts";
import { type GitHub, type OpenGitHub, RateLimit } from "./ports.ts";

/** What a step works with. `mesh` is the triage service's. */
export type Tools = Readonly<{ github: GitHub; connection: Connection; mesh: Mesh; stepKey: string }>;

/** A job step that calls GitHub. On a rate limit, the job parks until the limit resets, without using an attempt. */
export type Step = <Result>(name: string, work: (tools: Tools) => Promise<Result>) => Promise<Result>;

export type StepsOn = (job: JobContext, repository: string, triage?: Mesh) => Step;

type Try<Result> = Readonly<{ result: Result } | { resetsInMs: number }>;

export const stepsThrough =
  (openGitHub: OpenGitHub): StepsOn =>
  (job, repository, triage) =>
  async <Result>(name: string, work: (tools: Tools) => Promise<Result>) => {
    if (!triage && job.origin.actor !== TRIAGE_SERVICE)
      throw new FinalError("Only the triage service may start this job.");
    const mesh = triage ?? job.mesh;
    async function attempt(stepKey: string): Promise<Try<Result>> {
      // Read for each step, so that new credentials and a disconnection take effect at once.
      const connection = await connectionIn(mesh, repository);
      if (!connection) throw new FinalError(`${repository} is not connected.`);
      try {
        const result = await work({ github: await openGitHub(connection), connection, mesh, stepKey });
        return JSON.parse(JSON.stringify({ result }), (_, value) =>
          typeof value === "string" ? storable(value) : value,
        );
      } catch (error) {
        if (!(error instanceof RateLimit)) throw error;
        job.log(error.message, "warning");
        return { resetsInMs: error.resetsInMs };
      }
    }
    for (let nth = 1; ; nth++) {
      const tried = await job.step(nth === 1 ? name : `${name}, try ${nth}`, (step) => attempt(step.idempotencyKey));
      if (!("resetsInMs" in tried)) return tried.result;
      await job.sleep(`${name}, rate limit ${nth}`, tried.resetsInMs);
    }
  };
