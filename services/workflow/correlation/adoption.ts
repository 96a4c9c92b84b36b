import { z } from "zod";
import { following } from "../../../domain/kernel/envelope.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { endOf, hasEnded, jobPath } from "../../../domain/kernel/job/job.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { DEFAULT_QUEUE } from "../../../domain/kernel/queue/queue.ts";
import { correlation as correlationKind } from "../../../domain/workflow/correlation/decider.ts";
import { delivery } from "../../../domain/workflow/correlation/delivery.ts";
import { defineJob, type JobDefinition } from "../../kernel/jobs/definition.ts";
import { ownJobId } from "../../kernel/jobs/own-ids.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { asProcess, type Process } from "../../kernel/processes/process.ts";

const WATCH = "heddle.watch-owner";

/** A job that parks until an artifact's events are taken, or its owner has ended without them. */
export const ownerWatch = (host: Kernel): JobDefinition =>
  defineJob(WATCH)
    .input(z.object({ link: z.string(), owner: z.string() }))
    .run(async (job, { link, owner }) => {
      const { streams } = host;
      const taken = { node: link, matches: { hasPending: false } };

      for (let round = 1; (await job.waitForAny(`watch ${round}`, [taken, ...endOf(owner)]))?.index; round++) {
        const { state } = await streams.read(jobKind, owner);
        if (!state || !hasEnded(state)) continue; // The owner was retried in the meantime.
        const death = { job: owner, retries: state.retries };
        const successorJob = jobPath(partitionOf(owner), ownJobId(link, owner, job.origin.correlation));
        await streams.execute(
          correlationKind,
          link,
          { type: "Adopt", death, status: state.status, successorJob },
          job.origin,
        );
        return;
      }
    });

export const deliveryProcess = (host: Kernel): Process =>
  asProcess(delivery, async (command, origin) => {
    const { streams, enqueuer } = host;
    switch (command.type) {
      case "Watch": {
        const { link, owner, revision } = command;
        const path = jobPath(partitionOf(link), ownJobId(link, revision, origin.correlation));
        return enqueuer.enqueuePlaced(path, { jobType: WATCH, queue: DEFAULT_QUEUE }, { link, owner }, origin);
      }
      case "Resume": {
        const { job, retries } = command.death;
        return streams.execute(jobKind, job, { type: "Retry", afterRetries: retries }, origin);
      }
      case "StartSuccessor": {
        // It runs as whoever launched its predecessor, so adoption gives nobody a new right.
        const { predecessor, owner, jobType, artifact } = command;
        const { created } = await streams.read(jobKind, predecessor);
        const launcher = created && following(created, origin.cause ?? predecessor);
        return launcher && enqueuer.enqueuePlaced(owner.job, { jobType, queue: owner.queue }, { artifact }, launcher);
      }
    }
  });
