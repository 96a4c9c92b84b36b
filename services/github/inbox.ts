import { z } from "zod";
import { TRIAGE_PARTITION } from "../../domain/github/connection.ts";
import type { Notice } from "../../domain/github/notice.ts";
import { defineNodeType, derivedId, type Mesh } from "../public.ts";
import { connectionsIn } from "./connections.ts";
import { delivery, laneOf, start } from "./triage-jobs.ts";

/** A check may run this long on a pull request, and its end does not count as a change of that. */
const CHECK_MS_MAX = 6 * 3_600_000;

/** It was modified when the repository's latest delivery came. */
const Heard = defineNodeType("heddle.Heard", z.object({ delivery: z.string() }));

const heardOf = (triage: Mesh, repository: string) => triage.node(Heard, `${TRIAGE_PARTITION}/Heard/${repository}`);

/** The queue is the inbox, and a repeated id adds nothing to it. */
const enqueue = (triage: Mesh, id: string, repository: string, notice: Notice): Promise<void> =>
  start(
    triage,
    delivery,
    { repository, notice },
    { id: `delivery-${derivedId(repository, id)}`, queue: laneOf(notice.subjects) },
  );

/** Resolves once the delivery is durable. */
export async function receive(triage: Mesh, id: string, repository: string, notice: Notice): Promise<void> {
  await enqueue(triage, id, repository, notice);
  const heard = heardOf(triage, repository);
  await heard.createIfAbsent({ delivery: id });
  await heard.mergePatch({ delivery: id });
}

/** GitHub never resends by itself. So before a host listens, it has triage look at all that it may have missed. */
export async function catchUp(triage: Mesh, newId: string): Promise<void> {
  for (const { repository } of await connectionsIn(triage)) {
    const heard = await heardOf(triage, repository).get();
    if (!heard) continue;
    const since = new Date(Date.parse(heard.modifiedAt) - CHECK_MS_MAX).toISOString();
    await enqueue(triage, newId, repository, { subjects: [{ kind: "main" }], since });
  }
}
