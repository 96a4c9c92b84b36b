import { HeddleError } from "../../../domain/kernel/errors.ts";
import { pausedNotice, queue as queueKind, queuePath } from "../../../domain/kernel/queue/queue.ts";
import type { Kernel } from "../kernel.ts";

/** Throws `Parked` if the queue is paused. Call it before waiting for a job, which would otherwise never start. */
export async function requireUnpaused(
  { streams }: Kernel,
  partition: string,
  name: string,
  work: string,
): Promise<void> {
  const { state } = await streams.read(queueKind, queuePath(partition, name));
  if (state?.paused) throw new HeddleError("Parked", `${work} cannot start. ${pausedNotice(partition, name)}`);
}
