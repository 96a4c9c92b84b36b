import { z } from "zod";
import { type RoundReport, thread } from "../../../domain/extensions/thread/decider.ts";
import { onRound, onThreadDeleted, type RoundCommand } from "../../../domain/extensions/thread/rounds.ts";
import { responseId, responseOf } from "../../../domain/extensions/thread/thread.ts";
import {
  type DrivenJob,
  derivedId,
  FinalError,
  hasCode,
  type JobContext,
  type Kernel,
  messageOf,
  NodeRuns,
  onJobGivenUp,
  type Process,
  parseArgument,
  partitionOf,
  type RunInput,
  requireLease,
} from "../../kernel/public.ts";
import { type Responder, roundJobType } from "./responder.ts";
import { ResponseWriter } from "./response-writer.ts";

export type ThreadsHost = Kernel &
  Readonly<{
    /** Whether a partition's text may be sent to a region. */
    allowsRegion(partition: string, region: string | undefined): Promise<boolean>;
  }>;

const usageSchema = z.object({
  model: z.string().max(500).optional(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
});

async function answerOf(job: JobContext, name: string, delegate: string): Promise<string> {
  const atRest = ["Idle", "Cancelled", "Done"].map((status) => ({ node: delegate, matches: { status } }));
  await job.waitForAny(`delegate ${name}`, atRest);
  const response = responseOf(await job.mesh.threads.get(delegate));
  if (response?.status === "complete") return response.text;
  throw new FinalError(`The delegate ${delegate} gave no answer.`);
}

async function isUnderWay(host: ThreadsHost, { path, run }: RunInput): Promise<boolean> {
  const { state } = await host.streams.read(thread, path);
  return state?.round === run && state.status === "Executing" && !state.requestedStatus;
}

async function requireResidency(
  host: ThreadsHost,
  partition: string,
  name: string,
  { remote }: Responder,
): Promise<void> {
  if (!remote || (await host.allowsRegion(partition, remote.region))) return;
  const where = remote.region === undefined ? "declares no region" : `is in the region ${remote.region}`;
  throw new FinalError(
    `The responder ${name} ${where}, so the residency of ${partition} does not allow sending this thread to it. Use another responder.`,
  );
}

async function runRound(
  host: ThreadsHost,
  responderName: string,
  responder: Responder,
  job: JobContext,
  input: RunInput,
) {
  const { path, run: round } = input;
  const report = (report: RoundReport) =>
    host.streams.execute(thread, path, { type: "Report", round, epoch: job.epoch, report }, job.origin);
  await host.access.require(job.origin, "Read", path);
  const all = (await report({ type: "Begin" })).head.state?.messages ?? [];
  await requireResidency(host, partitionOf(path), responderName, responder);
  const responseIndex = all.findLastIndex(({ id }) => id === responseId(round));
  const writer = new ResponseWriter(host.clock, (text) => report({ type: "Extend", text }));
  const responding = responder.respond({
    thread: path,
    messages: all.slice(0, responseIndex).map((message) => ({ ...message })),
    job,
    write: (text) => writer.write(text),
    async delegate(name, text, options) {
      const start = { id: derivedId(round, name), responder: options?.responder ?? responderName };
      const delegate = await job.mesh.threads.start(path, text, start);
      await report({ type: "Delegate", thread: delegate }).catch(async (error) => {
        // If the round ended before this delegate was recorded, nothing else would cancel the delegate.
        if (!(await isUnderWay(host, input))) await job.mesh.threads.cancel(delegate);
        throw error;
      });
      return answerOf(job, name, delegate);
    },
  });
  const usage = await responding.finally(() => writer.finish());
  await requireLease(host, job);
  await report({ type: "End", end: { ...parseArgument(usageSchema, usage ?? {}, "The usage"), status: "complete" } });
}

export function installResponder(host: ThreadsHost, name: string, responder: Responder): DrivenJob {
  const jobType = roundJobType(name);
  const runs = new NodeRuns(host, {
    ...responder,
    jobType,
    work: (job, input) =>
      runRound(host, name, responder, job, input).catch((error) => {
        if (hasCode(error, "TooLarge")) throw new FinalError(messageOf(error));
        // After a stale lease, whoever cancelled or took over the round is responsible for ending it.
        if (!hasCode(error, "StaleLease")) throw error;
      }),
    end({ path, run: round }, ending, origin) {
      const report: RoundReport =
        ending.status === "Failed"
          ? { type: "End", end: { status: "failed" }, error: ending.failure.message }
          : { type: "End", end: { status: "cancelled" } };
      return host.streams.execute(thread, path, { type: "Report", round, epoch: undefined, report }, origin);
    },
  });
  const process: Process<RoundCommand> = {
    name: `rounds/${name}`,
    backfill: true,
    reactions: [onRound(name), onThreadDeleted(name), onJobGivenUp(jobType)],
    perform: (command, origin) =>
      command.type === "CancelThread"
        ? host.streams.execute(thread, command.path, { type: "Cancel", round: 1 }, origin)
        : runs.perform(command, origin),
  };
  return { job: runs.job, process };
}
