import { document } from "../../../domain/documents/document/document.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { job } from "../../../domain/kernel/job/decider.ts";
import { ADMIN_PARTITION } from "../../../domain/kernel/path.ts";
import { approval } from "../../../domain/workflow/approval/decider.ts";
import { changesTo, type NodeChange } from "../../../projections/kernel/projection.ts";
import type { Core } from "../../kernel/core.ts";
import { INGEST_QUEUE } from "../queue.ts";

/** Global admins see a run advance, although they cannot read its documents, jobs or approval. */
export const runsSeen =
  ({ access }: Core) =>
  async (origin: Origin, changes: readonly NodeChange[]): Promise<readonly string[]> => {
    const movesRun =
      changesTo(document, changes).length > 0 ||
      changesTo(job, changes).some(
        ({ body }) => body?.content.queue === INGEST_QUEUE && body.content.jobType.startsWith("heddle."),
      ) ||
      changesTo(approval, changes).some(({ body }) => body?.content.activity === "storage.provision-content-table");
    return movesRun && (await access.allows(origin, "All", ADMIN_PARTITION)) ? ["StorageBinding"] : [];
  };
