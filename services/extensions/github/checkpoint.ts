import { z } from "zod";
import { TRIAGE_PARTITION } from "../../../domain/extensions/github/connection.ts";
import { defineNodeType, type Mesh } from "../../kernel/public.ts";

/** Triage has received everything that happened in the repository before this node was last modified. */
const Checkpoint = defineNodeType("heddle.Heard", z.object({ delivery: z.string() }));

export const checkpointOf = (triage: Mesh, repository: string) =>
  triage.node(Checkpoint, `${TRIAGE_PARTITION}/Heard/${repository}`);

/** `id` must differ from the stored one, so that the node's modification time changes. */
export async function advanceCheckpoint(triage: Mesh, repository: string, id: string): Promise<void> {
  const checkpoint = checkpointOf(triage, repository);
  await checkpoint.createIfAbsent({ delivery: id });
  await checkpoint.mergePatch({ delivery: id });
}
