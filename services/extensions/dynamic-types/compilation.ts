import {
  dynamicType,
  isSettled,
  onCompilationRequest,
  type Verdict,
} from "../../../domain/extensions/dynamic-type/dynamic-type.ts";
import { type Release, release, releasePath } from "../../../domain/extensions/dynamic-type/release.ts";
import {
  ADMIN_PARTITION,
  type DrivenJob,
  FinalError,
  type JobContext,
  type Kernel,
  messageOf,
  NodeRuns,
  type Origin,
  onJobGivenUp,
  type Run,
} from "../../kernel/public.ts";
import type { Compiler } from "./compiler.ts";

const JOB_TYPE = "heddle.compile";

const verdictOn = ({ code, diagnostics }: Release): Verdict => ({
  status: code === undefined ? "Error" : "Ok",
  diagnostics,
});

/** The job that compiles dynamic node types. It writes the release before the status that refers to it. */
export function installCompilation(host: Kernel, compiler: Compiler): DrivenJob {
  const end = ({ path, run }: Run, verdict: Verdict, origin: Origin) =>
    host.streams.execute(dynamicType, path, { type: "End", run, verdict }, origin);

  async function work(job: JobContext, { path, run }: Run): Promise<void> {
    const { state } = (await host.streams.execute(dynamicType, path, { type: "Begin", run }, job.origin)).head;
    if (state?.run !== run || isSettled(state)) return;
    const { source, requestedBy } = state;
    // The right may have been taken away since the request was filed.
    const compiled = await host.access
      .require({ actor: requestedBy }, "Compile", ADMIN_PARTITION)
      .then(() => compiler.compile(source, job.signal))
      .catch((error) => Promise.reject(job.signal.aborted ? error : new FinalError(messageOf(error))));
    const made = { ...compiled, source, platform: compiler.platform };
    const { head } = await host.streams.execute(release, releasePath(path, run), made, job.origin);
    await end({ path, run }, verdictOn(head.state ?? made), job.origin);
  }

  const runs = new NodeRuns(host, {
    jobType: JOB_TYPE,
    concurrency: host.cores,
    work,
    end(run, ending, origin) {
      const message = ending.status === "Failed" ? ending.failure.message : "The compilation was cancelled.";
      return end(run, { status: "Unavailable", diagnostics: [{ message }] }, origin);
    },
  });
  const reactions = [onCompilationRequest, onJobGivenUp(JOB_TYPE)];
  return runs.drivenBy({ name: "compilation", backfill: true, reactions });
}
