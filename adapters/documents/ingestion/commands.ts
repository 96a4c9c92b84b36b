import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { IngestProgress } from "../../../services/documents/ingestion/run-to-end.ts";
import type { IngestOptions, RunOptions } from "../../../services/documents/ingestion/start-run.ts";
import type { IngestSummary } from "../../../services/documents/ingestion/summary.ts";
import type { DownloadProgress } from "../../../services/documents/ports/models.ts";
import { show, showEach } from "../../cli/format.ts";
import type { Commands, Progress, Session } from "../../cli/task.ts";
import { packageFile } from "../../kernel/package-files.ts";

/**
 * Resolves a pack argument. The name of a pack that ships with Heddle is returned as it is. Anything else is a folder,
 * relative to `workingFolder`.
 */
export const packAt = (pack: string, workingFolder: string): string =>
  /^[a-z-]+$/.test(pack) && existsSync(packageFile("packs", pack)) ? pack : resolve(workingFolder, pack);

export function downloading({ model, receivedBytes, totalBytes }: DownloadProgress): Progress {
  const megabytes = (bytes: number) => Math.ceil(bytes / 1e6);
  return { label: `Downloading ${model}`, done: megabytes(receivedBytes), total: megabytes(totalBytes), unit: "MB" };
}

const progressOf = (progress: IngestProgress): Progress =>
  progress.phase === "reading"
    ? { label: "Reading", done: progress.done, total: progress.found, unit: "documents" }
    : downloading(progress);

function describe({ files, documents, parsed, duplicates, unreadable, problems }: IngestSummary): string {
  const found = `${counted(files, "file")}, ${counted(documents, "document")}`;
  return [
    `${found}: ${parsed} parsed now, ${counted(duplicates, "duplicate")}, ${unreadable} unreadable.`,
    ...problems.map(({ path, status, reason }) => `  ${oneLine(path)} (${status}): ${oneLine(reason)}`),
  ].join("\n");
}

type RunFlags = RunOptions & { watch?: boolean };

const withRunFlags = (command: Command): Command =>
  command
    .option("--root <subfolder>", "ingest only this subfolder, and the files that its documents refer to")
    .option(
      "--pack <name|folder>",
      "the pack to label documents with (default: the pack of the last ingestion, or generic)",
    )
    .option("--approver <user>", "the user to ask if creating the partition's content table needs an approval")
    .option("--watch", "keep ingesting changes to a local folder until interrupted");

const optionsOf = ({ workingFolder, terminal }: Session, { root, pack, approver, owner }: RunFlags): IngestOptions => ({
  root,
  approver,
  owner,
  pack: pack === undefined ? undefined : packAt(pack, workingFolder),
  onProgress: (progress) => terminal.progress(progressOf(progress)),
});

async function ingest(session: Session, name: string, flags: RunFlags): Promise<void> {
  const { mesh, signal } = session;
  const options = optionsOf(session, flags);
  const summaries = flags.watch
    ? mesh.storage.watch(name, options, signal)
    : [await mesh.storage.ingest(name, options)];
  for await (const summary of summaries) await show(session, summary, describe);
}

export const ingestCommands: Commands = (program, perform) => {
  withRunFlags(program.command("ingest").argument("<folder>", "the local folder to ingest"))
    .description("attach a folder, parse and label its documents, and wait until they are searchable")
    .option("--partition <name>", 'the partition that owns the documents (default: "default")')
    .action((folder: string, flags: RunFlags & { partition?: string }) =>
      perform({
        access: "runs jobs",
        async run(session) {
          const path = resolve(session.workingFolder, folder);
          const options = { ...optionsOf(session, flags), partition: flags.partition };
          if (!flags.watch) return show(session, await session.local().ingest(path, options), describe);
          const { name, root } = await session.local().storage.attachFolder(path, options);
          await ingest(session, name, { ...flags, root });
        },
      }),
    );

  const storage = program.command("storage").description("attach, ingest and detach containers");
  storage
    .command("containers")
    .description("list the containers of each store in HEDDLE_STORES")
    .action(() =>
      perform({
        access: "writes",
        async run(session) {
          const { storage } = session.mesh;
          const lists = (await storage.stores()).map(async ({ name: store }) =>
            (await storage.containers(store)).map((container) => ({ store, container })),
          );
          await showEach(
            session,
            (await Promise.all(lists)).flat(),
            ({ store, container }) => `${store}  ${container}`,
            "There are no containers.",
          );
        },
      }),
    );
  withRunFlags(storage.command("ingest").argument("<name>", "the name under which the container is attached"))
    .description("ingest an attached container, or join the ingestion in progress, and wait until it ends")
    .option("--owner <user>", "the owner of the partition, if it has to be created (default: you)")
    .action((name: string, flags: RunFlags) =>
      perform({ access: "runs jobs", run: (session) => ingest(session, name, flags) }),
    );
};
