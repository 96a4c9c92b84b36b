import type { Notice } from "../../../domain/extensions/github/notice.ts";
import { derivedId, type Mesh } from "../../kernel/public.ts";
import { advanceCheckpoint, checkpointOf } from "./checkpoint.ts";
import { connectionsIn } from "./connections.ts";
import { delivery, laneOf, start } from "./triage-jobs.ts";

const HOUR_MS = 3_600_000;

/** The longest that a check can run. GitHub does not count its end as a change to the pull request. */
const CHECK_MS_MAX = 6 * HOUR_MS;

/** The job queue stores the deliveries, and ignores a repeated id. */
const enqueue = (triage: Mesh, id: string, repository: string, notice: Notice): Promise<void> =>
  start(
    triage,
    delivery,
    { repository, notice },
    { id: `delivery-${derivedId(repository, id)}`, queue: laneOf(notice.subjects) },
  );

/** GitHub does not resend failed deliveries, so triage checks everything that it may have missed. */
async function lookBack(triage: Mesh, id: string, repository: string, heardAt: string): Promise<void> {
  const since = new Date(Date.parse(heardAt) - CHECK_MS_MAX).toISOString();
  await enqueue(triage, id, repository, { subjects: [{ kind: "main" }], since });
  await advanceCheckpoint(triage, repository, id);
}

/** Resolves once the delivery is durable. Once an hour it also checks for deliveries that were lost. */
export async function receive(triage: Mesh, id: string, repository: string, notice: Notice, nowMs: number) {
  await enqueue(triage, id, repository, notice);
  const { modifiedAt } = (await checkpointOf(triage, repository).createIfAbsent({ delivery: id })).node;
  if (nowMs - Date.parse(modifiedAt) >= HOUR_MS) await lookBack(triage, `since ${modifiedAt}`, repository, modifiedAt);
}

/** Checks for changes that happened while the host was down. It runs before the host starts listening. */
export async function catchUp(triage: Mesh, newId: string): Promise<void> {
  for (const { repository } of await connectionsIn(triage)) {
    const heard = await checkpointOf(triage, repository).get();
    if (heard) await lookBack(triage, newId, repository, heard.modifiedAt);
  }
}
