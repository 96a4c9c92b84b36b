// Checks a run against the log and the acknowledgements. It derives job state itself, so a bug in the domain cannot
// hide.
import { isDeepStrictEqual } from "node:util";
import { matches } from "../../domain/kernel/json.ts";
import { plainNode } from "../../domain/kernel/node/plain-node.ts";
import type { StoredRecord } from "../../services/kernel/ports/event-log.ts";
import { eventOf, pathOf } from "../../services/kernel/streams/records.ts";
import { GREETED } from "./jobs.ts";

export const KEPT = "nothing acknowledged is lost";
export const ONCE = "no result is recorded twice";
export const WOKEN = "nothing stays parked after its event";
export const FENCED = "no two owners share an epoch";
export const FINISHED = "no job is stranded";
export const NOT_EARLY = "no wait ends before its event";
export const IN_TURN = "jobs that share a key take turns";
export const TRIGGERED = "each change fires its trigger once";

export type Violation = Readonly<{ invariant: string; detail: string }>;

export type Claim = Readonly<{
  kind: "enqueued" | "signalled" | "cancelled" | "retried" | "succeeded" | "created" | "marked";
  path: string;
  value?: unknown;
}>;

/** A claim, with the number of records in the log when the call was sent and when it was answered. */
export type Acknowledgement = Claim & Readonly<{ sentAt: number; answeredAt: number }>;

const STATUS_AFTER = {
  JobEnqueued: "queued",
  JobStarted: "running",
  JobParked: "parked",
  JobReleased: "queued",
  JobOrphaned: "queued",
  JobRetryScheduled: "queued",
  JobRetried: "queued",
  JobSucceeded: "succeeded",
  JobFailed: "failed",
  JobCancelled: "cancelled",
};
const ENDS_A_RUN = ["JobParked", "JobReleased", "JobOrphaned", "JobRetryScheduled", "JobSucceeded", "JobFailed"];

const isEnd = (status: string) => ["succeeded", "failed", "cancelled"].includes(status);

export function check(log: readonly StoredRecord[], acknowledgements: readonly Acknowledgement[]): Violation[] {
  const violations: Violation[] = [];
  const hold = (invariant: string, holds: unknown, detail: string) => holds || violations.push({ invariant, detail });
  const jobs = new Map<string, any>();
  const nodes = new Map<string, any>();
  /** For each path, its state after each of its events. */
  const pasts = new Map<string, { at: number; event: any; content: any }[]>();

  const unfinished = (test: (job) => boolean) => [...jobs.values()].filter((job) => !isEnd(job.status) && test(job));
  const isFirstInLine = ({ key, joinedAt }) =>
    key === undefined || unfinished((other) => other.key === key && other.joinedAt < joinedAt).length === 0;
  const hasMatched = ({ node, matches: pattern }) => pasts.get(node)?.some(({ content }) => matches(content, pattern));

  function isMet(job, condition): boolean {
    if ("signal" in condition) return job.signals.some(({ name }) => name === condition.signal);
    if ("node" in condition) return matches(pasts.get(condition.node)?.at(-1).content ?? {}, condition.matches);
    return unfinished(({ parent }) => parent === job.path).length <= condition.childrenAtMost;
  }

  function record(job, name: string, result: unknown): void {
    hold(ONCE, !job.results.has(name), `${job.path} has two results for "${name}"`);
    job.results.set(name, result);
  }

  function endWait(job, { name, outcome, signal }): void {
    const wait = job.waits.find((one) => one.name === name);
    const condition = outcome && wait?.any[outcome.index];
    const isDue = condition ? isMet(job, condition) || hasMatched(condition) : wait?.deadlineMs !== undefined;
    hold(NOT_EARLY, isDue, `${job.path} was woken from "${name}"`);
    record(job, name, outcome);
    if (signal) {
      const taken = job.signals.findIndex((one) => one.name === signal && one.value === outcome.value);
      if (hold(ONCE, taken >= 0, `${job.path} took a signal twice`) === true) job.signals.splice(taken, 1);
    }
    job.waits = job.waits.filter((one) => one !== wait);
    if (job.status === "parked") job.status = "queued";
  }

  function applyToJob(path: string, event, at: number) {
    const { type } = event;
    const job = jobs.get(path) ?? { path, epoch: 0, results: new Map(), signals: [], waits: [] };
    jobs.set(path, job);
    hold(ONCE, job.status !== "succeeded", `${path} has a ${type} after its success`);
    if (ENDS_A_RUN.includes(type)) hold(FENCED, job.status === "running", `${path} has a ${type} from no owner`);
    switch (type) {
      case "JobEnqueued":
      case "JobRetried":
        hold(
          ONCE,
          type === "JobRetried" ? isEnd(job.status) : !job.status,
          `${path} has a ${type} while ${job.status}`,
        );
        Object.assign(job, { parent: event.placement.parent, key: event.placement.concurrencyKey, joinedAt: at });
        break;
      case "JobStarted":
        hold(FENCED, job.status === "queued", `${path} was started while ${job.status}`);
        hold(FENCED, event.epoch > job.epoch, `${path} was given epoch ${event.epoch} again`);
        hold(IN_TURN, isFirstInLine(job), `${path} started out of turn under epoch ${event.epoch}`);
        job.epoch = event.epoch;
        break;
      case "JobStepCompleted": {
        const isOwners = job.status === "running" && (event.result?.epoch ?? job.epoch) === job.epoch;
        hold(FENCED, isOwners, `${path} has the step "${event.name}" from a former owner`);
        record(job, event.name, event.result);
        break;
      }
      case "JobParked":
      case "JobWaiting":
        job.waits = event.waits;
        break;
      case "JobSignalled":
        job.signals.push(event.signal);
        break;
      case "JobWaitEnded":
        endWait(job, event);
        break;
      case "JobSucceeded":
        for (const [name, seen] of Object.entries(event.result ?? {})) {
          hold(ONCE, isDeepStrictEqual(seen, job.results.get(name)), `${path} continued from an unrecorded "${name}"`);
        }
    }
    job.status = STATUS_AFTER[type] ?? job.status;
    return { status: job.status };
  }

  function isKept({ kind, path, value, sentAt, answeredAt }: Acknowledgement): boolean {
    const past = pasts.get(path)?.filter(({ at }) => at <= answeredAt) ?? [];
    const duringCall = past.filter((_, index) => (past[index + 1]?.at ?? Number.POSITIVE_INFINITY) > sentAt);
    switch (kind) {
      case "signalled":
        return past.some(({ event }) => event.type === "JobSignalled" && event.signal.value === value);
      case "cancelled":
      case "retried":
        return duringCall.some(({ content }) => isEnd(content.status) === (kind === "cancelled"));
      case "succeeded":
        return past.some(({ event }) => event.type === "JobSucceeded" && isDeepStrictEqual(event.result, value));
      case "marked":
        return [past, pasts.get(path)].every((until) => until?.at(-1)?.content.marks[`${value}`]);
      default:
        return past.length > 0;
    }
  }

  function checkAtRest(job): void {
    const { path, status, waits, parent } = job;
    hold(FINISHED, jobs.get(parent)?.status !== "cancelled", `${path} is ${status}, though its parent was cancelled`);
    if (status !== "parked") hold(FINISHED, status === "queued" && !isFirstInLine(job), `${path} is ${status}`);
    for (const { name, any, deadlineMs } of status === "parked" ? waits : []) {
      const isOver = deadlineMs !== undefined || any.some((condition) => isMet(job, condition));
      hold(WOKEN, !isOver, `${path} still waits for "${name}"`);
    }
  }

  for (const [index, stored] of log.entries()) {
    const isJob = stored.stream.startsWith("job-");
    if (!isJob && !stored.stream.startsWith(`${plainNode.category}-`)) continue;
    const [path, event, at] = [pathOf(stored.stream), eventOf(stored), index + 1];
    if (!isJob) nodes.set(path, plainNode.evolve(nodes.get(path) ?? null, event));
    const content = isJob ? applyToJob(path, event, at) : plainNode.body(nodes.get(path)).content;
    pasts.set(path, [...(pasts.get(path) ?? []), { at, event, content }]);
  }
  const greetings = [...pasts.values()].flat().filter(({ event }) => event.input?.key === GREETED);
  for (const [path, node] of nodes) {
    const fired = greetings.filter(({ event }) => event.input.gate === path).length;
    const isPainted = plainNode.body(node).content.marks?.painted === true;
    hold(TRIGGERED, fired === Number(isPainted), `${path} fired its trigger ${fired} times`);
  }
  for (const one of acknowledgements)
    hold(KEPT, isKept(one), `a client got the acknowledgement ${JSON.stringify(one)}`);
  for (const job of unfinished(() => true)) checkAtRest(job);
  return violations;
}
