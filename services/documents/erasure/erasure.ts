import { document } from "../../../domain/documents/document/document.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { approvalRunBy } from "../../../domain/workflow/approval/approval.ts";
import { approval as approvalKind } from "../../../domain/workflow/approval/decider.ts";
import { attachedOnlyTo, listCopies } from "../../../projections/documents/erasure-queries.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { FinalError } from "../../kernel/jobs/failures.ts";
import { shredContent } from "../../kernel/streams/content.ts";
import { streamOf } from "../../kernel/streams/records.ts";
import { defineGovernedActivity } from "../../workflow/approvals/activity.ts";
import type { ErasureHost } from "../host.ts";
import { forget } from "../learning/forgetting.ts";
import { previewErasure } from "./preview.ts";
import { documentsNamed, type ErasureTarget, erasureTarget, readableAmong } from "./target.ts";

export type Erased = Readonly<{
  /**
   * The nodes of the erased versions, their copies, and the attachments that only they contained. It lists only those
   * that the requester can read.
   */
  erased: readonly string[];
  /** The maintenance that an operator, or a server itself, must still do to remove the last traces. */
  awaiting: readonly string[];
}>;

/** Erases documents, their copies in the partition, and the attachments that only they contain. It is idempotent. */
class Eraser {
  /** Each document comes after its attachments. */
  readonly erased: string[] = [];
  readonly #begun = new Set<string>();
  readonly #host: ErasureHost;
  readonly #origin: Origin;
  readonly #approvedBy: readonly string[];
  readonly #named: readonly string[];

  constructor(host: ErasureHost, origin: Origin, approvedBy: readonly string[], named: readonly string[]) {
    this.#host = host;
    this.#origin = origin;
    this.#approvedBy = approvedBy;
    this.#named = named;
  }

  /**
   * Copies are looked up after the erasure events are written. A copy that is claimed later finds the erasure itself.
   */
  async eraseWithCopies(documents: readonly string[]): Promise<void> {
    for (const path of documents) await this.#erase(path);
    const copies = await this.#host.readModels.query((sql) => listCopies(sql, documents));
    for (const { path } of copies) await this.#erase(path);
  }

  /**
   * The erasure event is written before the content is deleted. From then on nothing is served, and no job can commit
   * more content.
   */
  async #erase(path: string): Promise<void> {
    if (this.#begun.has(path)) return;
    this.#begun.add(path);
    const { streams, readModels, log } = this.#host;
    let { state } = await streams.read(document, path);
    while (!state?.isErased) {
      const attachments = state?.text?.children ?? 0;
      if (attachments > 0)
        await this.eraseWithCopies(await readModels.query((sql) => attachedOnlyTo(sql, path, this.#named)));
      const command = { type: "Erase", approvedBy: this.#approvedBy, attachments } as const;
      ({ state } = (await streams.execute(document, path, command, this.#origin)).head);
    }
    await shredContent(log, path);
    await forget(this.#host, path, this.#origin);
    this.erased.push(path);
  }
}

/**
 * Marks a claimed document as erased if the same bytes were erased in any container of the partition. Returns whether
 * it did.
 */
export async function inheritErasure(host: ErasureHost, path: string, origin: Origin): Promise<boolean> {
  // An erasure that comes after the claim finds this copy by itself, so there is no need to wait for later events.
  const claimed = await host.log.readLast(streamOf(document.category, path));
  const copies = await host.readModels.query((sql) => listCopies(sql, [path]), claimed?.position);
  if (!copies.some(({ status }) => status === "erased")) return false;
  await host.streams.execute(document, path, { type: "Erase", approvedBy: [], attachments: 0 }, origin);
  await shredContent(host.log, path);
  return true;
}

async function eraseApproved(host: ErasureHost, job: JobContext, target: ErasureTarget): Promise<readonly string[]> {
  const { state: approval } = await host.streams.read(approvalKind, approvalRunBy(job.path) ?? "");
  const approvedBy = approval?.signatures.map(({ signer }) => signer) ?? [];
  const origin = { ...job.origin, actor: approval?.requester ?? job.origin.actor, onBehalfOf: undefined };
  const named = await documentsNamed(host, target);
  for (const actor of approvedBy) {
    for (const path of named.filter((version) => version !== target.document)) {
      if (!(await host.access.allows({ actor }, "Delete", path)))
        throw new FinalError(`${actor} may not delete every version of ${target.file}. Ask an approver who may.`);
    }
  }
  const eraser = new Eraser(host, origin, approvedBy, named);
  await eraser.eraseWithCopies(named);
  return readableAmong(host, origin, eraser.erased);
}

export const erasure = (host: ErasureHost) =>
  defineGovernedActivity("documents.erase", {
    input: erasureTarget,
    signerNeeds: ({ document: path }) => ({ permission: "Delete", path }),
    preview: (target, _mesh, requester) => previewErasure(host, requester, target),
    async execute(job, target): Promise<Erased> {
      const erased = await job.step("erase", () => eraseApproved(host, job, target));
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
