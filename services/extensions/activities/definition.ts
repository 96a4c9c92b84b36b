import type { z } from "zod";
import {
  activity,
  type Level,
  onActivityDeleted,
  onActivityRequest,
} from "../../../domain/extensions/activity/activity.ts";
import {
  asJson,
  copyOf,
  type DrivenJob,
  type JobContext,
  type Kernel,
  NodeRuns,
  onJobGivenUp,
  parseSegment,
  type RunInput,
  type RunPolicy,
  requireLease,
} from "../../kernel/public.ts";

const MESSAGE_LENGTH_MAX = 4_000;

/** What an activity's `run` function receives: the activity's path, its job and its log. */
export type ActivityContext = Readonly<{
  path: string;
  job: JobContext;
  /**
   * Adds a message to the activity's log. A warning makes the final status `Warning`, and an error makes it `Failed`.
   * Call it inside a step, or it is logged again each time the job resumes.
   */
  log(level: Level, text: string): Promise<void>;
}>;

/** A kind of tracked activity. Pass it to `openMesh` in `activityTypes`. */
export interface ActivityType<Input = unknown, Parsed = unknown> extends RunPolicy {
  readonly name: string;
  readonly input: z.ZodType<Parsed, Input>;
  /**
   * Does the work, in a job that runs as the activity's creator. Its return value must be JSON, and becomes the result.
   */
  run(activity: ActivityContext, input: Parsed): unknown;
}

/** Defines background work that belongs to a node, has a status and a log, and can be cancelled or restarted. */
export const defineActivityType = <Input, Parsed>(
  definition: ActivityType<Input, Parsed>,
): ActivityType<Input, Parsed> => ({ ...definition, name: parseSegment(definition.name, "activity's name") });

export function installActivity(host: Kernel, definition: ActivityType): DrivenJob {
  const { name } = definition;

  async function work(job: JobContext, { path, run }: RunInput): Promise<void> {
    const { state } = await host.streams.read(activity, path);
    if (state?.run !== run || state.status !== "Running" || state.requestedStatus) return;
    await host.access.require(job.origin, "Read", path);
    const log = async (level: Level, text: string) => {
      const command = { type: "Log", run, level, text: text.slice(0, MESSAGE_LENGTH_MAX) } as const;
      await host.streams.execute(activity, path, command, job.origin);
    };
    const returned = await definition.run({ path, job, log }, definition.input.parse(copyOf(state.input)));
    const end = { status: "Succeeded", result: asJson(returned, "An activity's result") } as const;
    await requireLease(host, job);
    await host.streams.execute(activity, path, { type: "End", run, end }, job.origin);
  }

  const runs = new NodeRuns(host, {
    ...definition,
    jobType: name,
    work,
    end: ({ path, run }, end, origin) => host.streams.execute(activity, path, { type: "End", run, end }, origin),
  });
  // Every start was explicitly requested, so those from before this type was registered are run too.
  return runs.drivenBy({
    name: `activity/${name}`,
    backfill: true,
    reactions: [onActivityRequest(name), onActivityDeleted(name), onJobGivenUp(name)],
  });
}
