import { z } from "zod";
import { document, needsWork } from "../../domain/document/document.ts";
import type { Origin } from "../../domain/envelope.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import type { Step } from "../../domain/job/job.ts";
import { idOf } from "../../domain/path.ts";
import { listOutdated } from "../../projections/document-queries.ts";
import { everyItem, PAGE_ITEMS_MAX, pageOf } from "../../projections/page.ts";
import type { Host } from "../host.ts";
import { defineJob } from "../jobs/definition.ts";
import { INGEST_QUEUE, Run, runInput } from "./run.ts";
import { PAGE_FILES, Walk, type WalkedPage } from "./walk.ts";

const DAY_MS = 86_400_000;
const PAGE_STEP = "page ";

/** The pages that an ingest job has walked, from its steps. */
export const walkedPages = (steps: readonly Step[]): readonly WalkedPage[] =>
  steps.filter(({ name }) => name.startsWith(PAGE_STEP)).map(({ result }) => result as WalkedPage);

async function* outdated(host: Host, { collection, tools }: Run) {
  const rows = everyItem((after) =>
    host.readModels.query((sql) =>
      pageOf({ after, limit: PAGE_ITEMS_MAX }, (window) =>
        listOutdated(sql, collection, tools.pack, tools.embeddingModel, window),
      ),
    ),
  );
  for await (const row of rows) if (needsWork(row.state, tools)) yield row;
}

/** Claims what earlier runs left unfinished, or made with other tools. Tells whether there was any. */
async function catchUp(host: Host, run: Run, number: number): Promise<boolean> {
  let found = false;
  for await (const { path, state, source } of outdated(host, run)) {
    if (state.unread && state.run === number) continue;

    await run.meet(idOf(path), source, 0);
    found = true;
  }
  return found;
}

/** A document whose job has used up its attempts says so itself, and is tried again by the next run. */
async function publishFailures(host: Host, run: Run, origin: Origin): Promise<void> {
  for await (const { path, state } of outdated(host, run)) {
    const { state: reader } = await host.streams.read(jobKind, state.job);
    if (reader?.status !== "failed" && reader?.status !== "cancelled") continue;
    const reason = reader.failure?.message ?? "Its job was cancelled.";
    const progress = { type: "DocumentUnread", status: "failed", reason } as const;
    await host.streams.execute(
      document,
      path,
      { type: "Record", lease: { job: state.job, epoch: reader.epoch }, progress },
      origin,
    );
  }
}

export const ingestJob = (host: Host) =>
  defineJob("heddle.ingest")
    .input(runInput.extend({ root: z.string() }))
    .queue(INGEST_QUEUE)
    .timeout(DAY_MS)
    .run(async (job, input) => {
      const run = new Run(host, job, input);
      const walk = new Walk(host, run, await run.container(), input.root, job.origin);
      let after: string | null = "";
      for (let number = 0; after !== null; number++) {
        const from: string = after;
        const page: WalkedPage = await job.step(`${PAGE_STEP}${number}`, () => walk.page(from));
        after = page.last;
        // Back-pressure: the walk stays at most two pages ahead of the readers.
        if (page.changed > 0 && after !== null) await job.awaitChildren(`room after ${number}`, PAGE_FILES);
      }
      await job.awaitChildren("files");
      if (await job.step("catch up", () => catchUp(host, run, input.run))) await job.awaitChildren("caught up");
      await job.step("publish failures", () => publishFailures(host, run, job.origin));
    });
