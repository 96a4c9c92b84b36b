import type { Notice } from "../../../domain/extensions/github/notice.ts";
import { derivedId, type Mesh } from "../../kernel/public.ts";
import { advanceCheckpoint, checkpointOf } from "./checkpoint.ts";
import { connectionsIn } from "./connections.ts";
import { delivery, laneOf, start } from "./triage-jobs.ts";

const HOUR_MS = 3_600_000;

/** A check may run this long on a pull request, and its end does not count as a change of that. */
const CHECK_MS_MAX = 6 * HOUR_MS;

/** The queue is the inbox, and a repeated id adds nothing to it. */
const enqueue = (triage: Mesh, id: string, repository: string, notice: Notice): Promise<void> =>
  start(
    triage,
    delivery,
    { repository, notice },
    { id: `delivery-${derivedId(repository, id)}`, queue: laneOf(notice.subjects) },
  );

/** GitHub never resends by itself, so triage looks at all that it may have missed. */
async function lookBack(triage: Mesh, id: string, repository: string, heardAt: string): Promise<void> {
  const since = new Date(Date.parse(heardAt) - CHECK_MS_MAX).toISOString();
  await enqueue(triage, id, repository, { subjects: [{ kind: "main" }], since });
  await advanceCheckpoint(triage, repository, id);
}

/** Resolves once the delivery is durable. Earlier ones may have been lost on the way, so once an hour it looks back. */
export async function receive(triage: Mesh, id: string, repository: string, notice: Notice, nowMs: number) {
  await enqueue(triage, id, repository, notice);
  const { modifiedAt } = (await checkpointOf(triage, repository).createIfAbsent({ delivery: id })).node;
  if (nowMs - Date.parse(modifiedAt) >= HOUR_MS) await lookBack(triage, `since ${modifiedAt}`, repository, modifiedAt);
}

/** Before a host listens, it looks back on the time in which it was down. */
export async function catchUp(triage: Mesh, newId: string): Promise<void> {
  for (const { repository } of await connectionsIn(triage)) {
    const heard = await checkpointOf(triage, repository).get();
    if (heard) await lookBack(triage, newId, repository, heard.modifiedAt);
  }
}
