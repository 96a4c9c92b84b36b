import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { IngestProgress } from "../../../services/ingestion/ingestion.ts";
import type { IngestSummary } from "../../../services/ingestion/summary.ts";
import { packageFile } from "../../package-files.ts";
import { counted, oneLine, show } from "../format.ts";
import type { Commands, Progress } from "../task.ts";

/** A bare name is a pack that ships with Heddle, if there is one by that name. Anything else is a folder. */
export const packAt = (pack: string, workingFolder: string): string =>
  /^[a-z-]+$/.test(pack) && existsSync(packageFile("packs", pack)) ? pack : resolve(workingFolder, pack);

function progressOf(progress: IngestProgress): Progress {
  if (progress.phase === "reading")
    return { label: "Reading", done: progress.done, total: progress.found, unit: "documents" };
  const megabytes = (bytes: number) => Math.ceil(bytes / 1e6);
  const { model, receivedBytes, totalBytes } = progress;
  return { label: `Downloading ${model}`, done: megabytes(receivedBytes), total: megabytes(totalBytes), unit: "MB" };
}

function describe({ files, documents, parsed, duplicates, unreadable, problems }: IngestSummary): string {
  const found = `${counted(files, "file")}, ${counted(documents, "document")}`;
  return [
    `${found}: ${parsed} parsed now, ${counted(duplicates, "duplicate")}, ${unreadable} unreadable.`,
    ...problems.map(({ path, status, reason }) => `  ${oneLine(path)} (${status}): ${oneLine(reason)}`),
  ].join("\n");
}

export const ingestCommands: Commands = (program, perform) => {
  program
    .command("ingest")
    .description("attach a folder, read each of its documents once, and wait until they are searchable")
    .argument("<folder>")
    .option("--root <subfolder>", "walk only this part of the folder")
    .option("--partition <name>", 'the partition that owns the documents (default: "default")')
    .option("--pack <name|folder>", "the taxonomy to label with (default: the last run's, else generic)")
    .action((folder: string, { root, partition, pack }: { root?: string; partition?: string; pack?: string }) =>
      perform({
        access: "runs jobs",
        async run(session) {
          const { mesh, terminal, workingFolder } = session;
          const summary = await mesh.ingest(resolve(workingFolder, folder), {
            root,
            partition,
            pack: pack === undefined ? undefined : packAt(pack, workingFolder),
            onProgress: (progress) => terminal.progress(progressOf(progress)),
          });
          await show(session, summary, describe);
        },
      }),
    );
};
