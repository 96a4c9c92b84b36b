import { z } from "zod";
import { TRIAGE_PARTITION } from "../../../domain/extensions/github/connection.ts";
import { defineNodeType, type Mesh } from "../../kernel/public.ts";

/** Triage has heard of all that happened in the repository before this node was last modified. */
const Heard = defineNodeType("heddle.Heard", z.object({ delivery: z.string() }));

export const heardOf = (triage: Mesh, repository: string) =>
  triage.node(Heard, `${TRIAGE_PARTITION}/Heard/${repository}`);

/** `id` must be new. */
export async function markHeard(triage: Mesh, repository: string, id: string): Promise<void> {
  const heard = heardOf(triage, repository);
  await heard.createIfAbsent({ delivery: id });
  await heard.mergePatch({ delivery: id });
}
