import { document, type ListedDocument, needsWork } from "../../../domain/documents/document/document.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import type { Step } from "../../../domain/kernel/job/job.ts";
import { idOf } from "../../../domain/kernel/path.ts";
import { listOutdated } from "../../../projections/documents/document-queries.ts";
import { presentSources } from "../../../projections/documents/source-queries.ts";
import { everyItem, PAGE_ITEMS_MAX, pageOf } from "../../../projections/kernel/page.ts";
import { FinalError } from "../../kernel/jobs/failures.ts";
import type { IngestionHost } from "../host.ts";
import { relabelFor, trainFor } from "../learning/learning.ts";
import { type Directory, followKnownReferences } from "./discovery.ts";
import { followDenials } from "./follow-denials.ts";
import { handOver } from "./inherit.ts";
import { ingestType } from "./job-types.ts";
import { delegationsOf, pathBelow } from "./overlap.ts";
import { bindingNamed, NESTING_MAX, Run } from "./run.ts";
import { PAGE_FILES, Walk, type WalkedPage } from "./walk.ts";

const PAGE_STEP = "page ";

/** The pages that an ingest job has walked, from its steps. */
export const walkedPages = (steps: readonly Step[]): readonly WalkedPage[] =>
  steps.filter(({ name }) => name.startsWith(PAGE_STEP)).map(({ result }) => result as WalkedPage);

async function* outdated(host: IngestionHost, { collection, tools, input }: Run) {
  const rows = everyItem((after) =>
    host.readModels.query((sql) =>
      pageOf({ after, limit: PAGE_ITEMS_MAX }, (window) => listOutdated(sql, collection, tools, window)),
    ),
  );
  // A document is labelled only after its attachments are claimed. If it were finished before that, no run would return
  // to them.
  const isStored = ({ text, labels, picture, unread }: ListedDocument) =>
    text ? text.children === 0 || labels : picture && unread?.extractor === tools.extractor;
  for await (const row of rows)
    if (needsWork(row.state, tools) && (!input.storedOnly || isStored(row.state))) yield row;
}

/** Claims the documents that earlier runs left unfinished, or processed with other tools. */
async function claimOutdated(host: IngestionHost, run: Run): Promise<void> {
  for await (const { path, state, source } of outdated(host, run)) {
    const [nearest] = state.unread ? await host.readModels.query((sql) => presentSources(sql, path)) : [];
    if ((nearest?.depth ?? 0) <= NESTING_MAX) await run.meet(idOf(path), source, 0);
  }
}

/**
 * Marks a document as failed if its job has used up its attempts. The next run tries it again. If the container or a
 * model was unreachable, the problem is wider than one document, so the run fails too.
 */
async function publishFailures(host: IngestionHost, run: Run): Promise<void> {
  let outOfReach: string | undefined;
  for await (const { path, state } of outdated(host, run)) {
    const { state: reader } = await host.streams.read(jobKind, state.job);
    if (reader?.status !== "failed" && reader?.status !== "cancelled") continue;
    const reason = reader.failure?.message ?? "Its job was cancelled.";
    if (reader.failure?.code === "Unavailable") outOfReach = reason;
    const progress = { type: "DocumentUnread", status: "failed", reason } as const;
    await host.streams.execute(
      document,
      path,
      { type: "Record", lease: { job: state.job, epoch: reader.epoch }, progress },
      run.origin,
    );
  }
  if (outOfReach !== undefined) throw new FinalError(outOfReach);
}

/** Makes sure that each file in the walk has only one place, and keeps its denials if it has moved. */
async function settlePlaces(host: IngestionHost, run: Run): Promise<void> {
  const { binding: name, root } = run.input;
  const own = { name, ...(await bindingNamed(host, name)) };
  const { given, taken } = await delegationsOf(host, own);
  await followDenials(host, run, own, given);
  for (const delegation of given.filter(
    ({ folder }) => (pathBelow(root, folder) ?? pathBelow(folder, root)) !== undefined,
  ))
    await handOver(
      host,
      delegation,
      delegation.way === "" ? delegation.folder : (pathBelow(delegation.way, root) ?? ""),
      run.origin,
    );
  for (const delegation of taken) await handOver(host, delegation, root, run.origin);
}

export const ingestJob = (host: IngestionHost, directory: Directory) =>
  ingestType.run(async (job, input) => {
    const run = await Run.open(host, job, input);
    await trainFor(host, job, input.pack);
    const walk = new Walk(host, run);
    let after: string | null = input.storedOnly ? null : "";
    for (let number = 0; after !== null; number++) {
      const from: string = after;
      const page: WalkedPage = await job.step(`${PAGE_STEP}${number}`, async () => {
        if (from === "") await settlePlaces(host, run);
        return walk.page(from);
      });
      after = page.last;
      // Back-pressure: the walk stays at most two pages ahead of the readers.
      if (page.changed > 0 && after !== null) await job.awaitChildren(`room after ${number}`, PAGE_FILES);
    }
    await job.awaitChildren("files");
    await job.step("catch up", async () => {
      if (!input.storedOnly) await followKnownReferences(host, directory, run);
      await claimOutdated(host, run);
    });
    await job.awaitChildren("caught up");
    await job.step("publish failures", () => publishFailures(host, run));
    await relabelFor(host, job, input.pack);
  });
