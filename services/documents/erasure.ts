import { z } from "zod";
import { approvalRunBy } from "../../domain/approval/approval.ts";
import { approval as approvalKind } from "../../domain/approval/decider.ts";
import { document } from "../../domain/document/document.ts";
import { HeddleError } from "../../domain/errors.ts";
import { containedOnlyIn } from "../../projections/document-queries.ts";
import { defineGovernedActivity } from "../approvals/activity.ts";
import type { Host } from "../host.ts";
import type { JobContext } from "../jobs/context.ts";
import { forget } from "../learning/forgetting.ts";
import { shredContent } from "./content.ts";

export type Erased = Readonly<{
  /** The nodes of the document and of what only it contained. */
  erased: readonly string[];
  /** What still holds traces until an operator, or a server's own housekeeping, has done this. */
  awaiting: readonly string[];
}>;

const doomed = async (host: Host, path: string): Promise<readonly string[]> => [
  ...(await host.readModels.query((sql) => containedOnlyIn(sql, path))),
  path,
];

/** The marker comes first: from then on nothing is served, and no job can commit more content. */
async function erase(host: Host, job: JobContext, paths: readonly string[]): Promise<void> {
  const { state: approval } = await host.streams.read(approvalKind, approvalRunBy(job.path) ?? "");
  const command = { type: "Erase", approvedBy: approval?.signatures.map(({ signer }) => signer) ?? [] } as const;
  const origin = { ...job.origin, actor: approval?.requester ?? job.origin.actor, onBehalfOf: undefined };
  for (const path of paths) {
    await host.streams.execute(document, path, command, origin);
    await shredContent(host.log, path);
    await forget(host, path, origin);
  }
}

export const erasure = (host: Host) =>
  defineGovernedActivity("documents.erase", {
    input: z.object({ document: z.string() }),
    signerNeeds: ({ document: path }) => ({ permission: "Delete", path }),
    // It names files and never quotes them, since it outlives the erasure.
    async preview({ document: path }, mesh) {
      const found = await mesh.documents.get(path);
      if (found.status === "erased") throw new HeddleError("Conflict", `${path} has been erased already.`);
      const inside = (await doomed(host, path)).length - 1;
      return [
        `Erase the text, labels and vectors of ${found.paths[0] ?? path} for good.`,
        ...(inside > 0 ? [`Do the same to the ${inside} documents that only it contains.`] : []),
        "Its original stays in the container, and is not read again.",
      ].join("\n");
    },
    async execute(job, { document: path }): Promise<Erased> {
      const erased = await job.step("list", () => doomed(host, path));
      await job.step("erase", () => erase(host, job, erased));
      const isPurged = await job.step("purge", () => host.readModels.purge());
      const awaiting = [
        ...(host.isSoleHost
          ? []
          : ["a scavenge of EventStoreDB", "heddle rebuild on each other host that has read models of its own"]),
        ...(isPurged ? [] : ["a VACUUM FULL of PostgreSQL, and the recycling of its write-ahead log"]),
      ];
      return { erased, awaiting };
    },
  });
