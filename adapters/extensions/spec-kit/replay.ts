import { CHILDS_RESULT, endOfWait } from "../../../domain/extensions/spec-kit/recording.ts";
import type { Scenario } from "../../../domain/extensions/spec-kit/scenario.ts";
import {
  FinalError,
  type JobContext,
  type JobDefinition,
  jobPath,
  partitionOf,
  type WaitOutcome,
} from "../../kernel/public.ts";
import { ownJobId, revive, type Thrown } from "../../sdk/test-hooks.ts";

type Recorded = NonNullable<Scenario["recorded"]>;

/** Replaces the calls that have effects outside the job. Each records the same steps as the real call. */
function callsFrom(recorded: Recorded, job: JobContext): Partial<JobContext> {
  const [realStep, realWait] = [job.step.bind(job), job.waitForAny.bind(job)];
  const entriesOf = (name: string, of = job.path) => recorded.filter((one) => one.job === of && one.name === name);
  /** A handler may catch a failure and try the same name again. */
  const tries = new Map<string, number>();
  const failsNext = (name: string) => !!entriesOf(name)[tries.get(name) ?? 0]?.thrown;

  function outcomeOf<Result>(entry: Recorded[number] | undefined, what: string): Result {
    if (!entry) throw new FinalError(`${what} is not in the recording.`);
    if (entry.thrown) throw revive(entry.thrown as Thrown);
    return entry.result as Result;
  }

  function step<Result>(name: string): Promise<Result> {
    const earlier = tries.get(name) ?? 0;
    tries.set(name, earlier + 1);
    const entry = entriesOf(name)[earlier];
    return realStep(name, () => outcomeOf<Result>(entry, `The step "${name}"`));
  }

  /** A signal from the scenario replaces each external condition. */
  const waitForAny: JobContext["waitForAny"] = async (name, any, options) => {
    if (failsNext(name)) return step(name);
    const standIns = any.map((condition) => ("signal" in condition ? condition : { signal: endOfWait(name) }));
    const outcome = await realWait(name, standIns, options);
    return outcome && standIns[outcome.index]?.signal === endOfWait(name) ? (outcome.value as WaitOutcome) : outcome;
  };

  async function govern<Result>(name: string, round = 1): Promise<Result> {
    const nth = round === 1 ? "" : `-${round}`;
    await step(`${name}: request${nth}`);
    const verdict = await step<{ result: Result } | { refusal: string }>(`${name}: verdict${nth}`);
    if (!("refusal" in verdict)) return verdict.result;
    if (entriesOf(`${name}: request-${round + 1}`).length > 0) return govern(name, round + 1);
    throw new FinalError(verdict.refusal);
  }

  async function spawn<Result>(name: string, _type: unknown, _input: unknown, { id = ownJobId(job.path, name) } = {}) {
    if (failsNext(name)) await step(name);
    const path = jobPath(partitionOf(job.path), id);
    const hearing = `${name}: ${CHILDS_RESULT}`;
    let heard: Promise<unknown> | undefined;
    async function result(): Promise<Result> {
      if (entriesOf(hearing).length > 0) heard ??= step(hearing);
      await heard?.catch((error) => {
        heard = undefined;
        throw error;
      });
      return outcomeOf(entriesOf(CHILDS_RESULT, path)[0], `The result of the child "${name}"`);
    }
    return { path, result };
  }

  return {
    step,
    waitForAny,
    spawn,
    spawnAll: step,
    nextEvent: step,
    own: (artifact) => step(`own ${artifact}`),
    govern: (name) => govern(name),
    awaitChildren: async (name) => ({ failed: Number((await waitForAny(name, [{ childrenAtMost: 0 }]))?.value) }),
  };
}

/**
 * Makes a job replay a recording. No step, child or activity really runs, even if the recording lacks it, so that a
 * replay cannot repeat a side effect such as a payment.
 */
export const replaying = (definition: JobDefinition, recorded: Recorded): JobDefinition => ({
  ...definition,
  handler: (job, input) => definition.handler(Object.assign(job, callsFrom(recorded, job)), input),
});
