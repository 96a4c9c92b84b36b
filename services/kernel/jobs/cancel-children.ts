import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { SYSTEM } from "../identities.ts";
import type { Kernel } from "../kernel.ts";
import type { RetryQueue } from "../retry-queue.ts";
import type { Backlog, BacklogListener } from "./backlog.ts";

/** Passes a job's cancellation on to its unfinished children. */
export function cancelChildren({ streams }: Kernel, backlog: Backlog, retryQueue: RetryQueue): BacklogListener {
  /** Events are replayed at startup, so this skips the child if it or its parent has been retried since. */
  function cancelWith(parent: string, child: string): void {
    const retries = backlog.job(child)?.retries;
    retryQueue.add(`cancel ${child} with its parent`, async () => {
      if (backlog.job(child)?.retries !== retries) return;
      const { state } = await streams.read(jobKind, parent);
      if (state?.status === "cancelled") await streams.execute(jobKind, child, { type: "Cancel" }, SYSTEM);
    });
  }

  return (path, { parent }, event) => {
    if (event?.type === "JobCancelled") for (const child of backlog.unfinishedChildren(path)) cancelWith(path, child);
    // A spawn that was in flight can be stored after its parent's cancellation.
    if (event?.type === "JobEnqueued" && parent && !backlog.job(parent)) cancelWith(parent, path);
  };
}
