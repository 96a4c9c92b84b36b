import { addressOf } from "../../../domain/kernel/aggregate/address.ts";
import { deciderOf } from "../../../domain/kernel/aggregate/decider.ts";
import { emit, nothing } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { storableText } from "../../../domain/kernel/json.ts";
import type { NodeBody } from "../../../domain/kernel/node/node.ts";
import { plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { supersedes, type Work } from "../../../domain/kernel/node/work.ts";
import type { Fault } from "../../../domain/kernel/trigger/node-change.ts";
import { failureOf } from "../jobs/failures.ts";
import type { Kernel } from "../kernel.ts";

/** Records the status of some work on its node, unless the node has a newer status, and returns the node. */
export async function reportWork(host: Kernel, path: string, watcher: string, report: Work, origin: Origin) {
  const failure = report.failure && { ...report.failure, message: storableText(failureOf(report.failure).message) };
  const work = { ...report, failure };
  const address = addressOf(path);
  if (address) {
    const decider = deciderOf(host.kinds.aggregateNamed(address.name));
    const { head } = await host.streams.execute(decider, path, { type: "NodeWorkReported", watcher, work }, origin);
    return head.state?.body ?? null;
  }
  const decide = ({ nodeType, work: known }: NodeBody) =>
    supersedes(work, known?.[watcher]) ? emit({ type: "NodeWorkReported", nodeType, watcher, work }) : nothing;
  const { head } = await host.streams.execute(plainNode, path, { type: "Watch", decide }, origin);
  if (!head.state && failure) host.warn(`${watcher} failed for ${path}, which no longer exists`, failure);
  return head.state;
}

export const reportFault = (host: Kernel, watcher: string, { path, revision, failure }: Fault, origin: Origin) =>
  reportWork(host, path, watcher, { status: "Failed", run: revision, retries: 0, failure }, origin);
