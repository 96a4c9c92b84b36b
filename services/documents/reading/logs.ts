import { covers, logVectors, logVectorsPathOf } from "../../../domain/documents/search/log-vectors.ts";
import { job } from "../../../domain/kernel/job/decider.ts";
import { jobLog, logPathOf } from "../../../domain/kernel/job/job-log.ts";
import { onEvent, onTransition } from "../../../domain/kernel/process-manager.ts";
import { asProcess, type Process } from "../../kernel/processes/process.ts";
import type { SearchHost } from "../host.ts";
import { withWindows } from "./embedding.ts";

/**
 * Seals the logs of failed and cancelled jobs. A job that succeeds seals its own, so the many that never log cost
 * nothing here.
 */
const sealing = (host: SearchHost): Process =>
  asProcess(
    {
      name: "log-sealing",
      reactions: [
        onTransition(job, ["JobFailed", "JobCancelled"], ({ path, after }) =>
          after?.epoch ? [{ log: logPathOf(path), epoch: after.epoch }] : [],
        ),
      ],
    },
    ({ log, epoch }, origin) => host.streams.execute(jobLog, log, { type: "Seal", epoch }, origin),
  );

/** It has a checkpoint for each model, and starts with the first log, so another model embeds them all again. */
function embedding({ models: { local: models }, streams }: SearchHost): Process {
  const model = models.embeddingModel;
  const completed = onEvent(jobLog, ["LineLogged", "TextLogged", "LogSealed"], ({ path, event }) =>
    (event.completes ?? []).map((part) => ({ log: path, part })),
  );
  return asProcess(
    { name: `log-embedding-${model}`, backfill: true, reactions: [{ ...completed, mentions: '"completes"' }] },
    async ({ log, part }, origin) => {
      const path = logVectorsPathOf(log, part.index);
      const wanted = { log, index: part.index, model, characters: part.text.length };
      if (covers((await streams.read(logVectors, path)).state, wanted)) return;
      for (const { windows } of await withWindows(models, [part])) {
        await streams.execute(logVectors, path, { type: "LogPartEmbedded", ...wanted, windows }, origin);
      }
    },
  );
}

export const logProcesses = (host: SearchHost): readonly Process[] => [
  sealing(host),
  ...(host.embedsLogs ? [embedding(host)] : []),
];
