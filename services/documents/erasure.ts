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

const containedIn = (host: Host, path: string) => host.readModels.query((sql) => containedOnlyIn(sql, path));

/** Gives the listed documents, and those that were unpacked from them meanwhile, each after what it contained. */
async function eraseAll(host: Host, job: JobContext, listed: readonly string[]): Promise<readonly string[]> {
  const { state: approval } = await host.streams.read(approvalKind, approvalRunBy(job.path) ?? "");
  const approvedBy = approval?.signatures.map(({ signer }) => signer) ?? [];
  const origin = { ...job.origin, actor: approval?.requester ?? job.origin.actor, onBehalfOf: undefined };
  const begun = new Set<string>();
  const erased: string[] = [];

  /** The marker comes before the shredding: from then on nothing is served, and no job can commit more content. */
  async function erase(path: string): Promise<void> {
    if (begun.has(path)) return;
    begun.add(path);
    let { state } = await host.streams.read(document, path);
    while (!state?.isErased) {
      const attachments = state?.text?.children ?? 0;
      for (const inside of attachments > 0 ? await containedIn(host, path) : []) await erase(inside);
      ({ state } = (
        await host.streams.execute(document, path, { type: "Erase", approvedBy, attachments }, origin)
      ).head);
    }
    await shredContent(host.log, path);
    await forget(host, path, origin);
    erased.push(path);
  }

  for (const path of listed) await erase(path);
  return erased;
}

export const erasure = (host: Host) =>
  defineGovernedActivity("documents.erase", {
    input: z.object({ document: z.string() }),
    signerNeeds: ({ document: path }) => ({ permission: "Delete", path }),
    // It names files and never quotes them, since it outlives the erasure.
    async preview({ document: path }, mesh) {
      const found = await mesh.documents.get(path);
      if (found.status === "erased") throw new HeddleError("Conflict", `${path} has been erased already.`);
      const inside = (await containedIn(host, path)).length;
      return [
        `Erase the text, labels and vectors of ${found.paths[0] ?? path} for good.`,
        ...(inside > 0 ? [`Do the same to the ${inside} documents that only it contains.`] : []),
        "Its original stays in the container, and is not read again.",
      ].join("\n");
    },
    async execute(job, { document: path }): Promise<Erased> {
      const listed = await job.step("list", async () => [...(await containedIn(host, path)), path]);
      const erased = await job.step("erase", () => eraseAll(host, job, listed));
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
