import { hash } from "node:crypto";
import { Subject } from "rxjs";
import { INGEST_SERVICE } from "../../domain/access/subjects.ts";
import { type BindingCommand, bindingPath, type IngestRun, storageBinding } from "../../domain/binding/binding.ts";
import { collectionPath } from "../../domain/document/document.ts";
import { causeAt, type Origin } from "../../domain/envelope.ts";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import { hasEnded, jobPath } from "../../domain/job/job.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, parseSegment } from "../../domain/path.ts";
import type { Host } from "../host.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import { JobHandle } from "../jobs/job-handle.ts";
import type { DownloadProgress } from "../ports/models.ts";
import { ingestJob } from "./ingest-job.ts";
import { Originals } from "./originals.ts";
import { readDocumentJob } from "./read-document.ts";
import { type DocumentInput, ingestJobId, type RunInput } from "./run.ts";
import { type IngestSummary, summarise } from "./summary.ts";

export type IngestProgress =
  | (Readonly<{ phase: "downloading" }> & DownloadProgress)
  /** `found` grows as the walk goes on and attachments turn up. */
  | Readonly<{ phase: "reading"; done: number; found: number }>;

export type IngestOptions = Readonly<{
  /** Only this folder inside the container is walked. */
  root?: string | undefined;
  /** Default: `default`. */
  partition?: string | undefined;
  /** The name of a pack that ships with Heddle, or the absolute path of one. Default: the last run's, else `generic`. */
  pack?: string | undefined;
  onProgress?: ((progress: IngestProgress) => void) | undefined;
}>;

type Note = Readonly<{ type: "found" | "parsing" | "done"; binding: string; sha256: string }>;

/** One binding, and the caller who works with it. */
type Attached = Readonly<{ name: string; partition: string; origin: Origin }>;

const DEFAULT_PACK = "generic";

/** Readable, and the same for the same folder in the same partition. */
function bindingName(partition: string, folder: string): string {
  const label =
    folder
      .split(/[\\/]/)
      .at(-1)
      ?.toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 40) ?? "folder";
  return `${label}-${hash("sha256", `${partition}\n${folder}`, "hex").slice(0, 10)}`;
}

/** Attaches containers and starts their ingest runs. */
export class Ingestion {
  readonly originals: Originals;
  readonly ingest: JobDefinition<RunInput & { root: string }>;
  readonly readDocument: JobDefinition<DocumentInput>;
  readonly #host: Host;
  readonly #notes = new Subject<Note>();
  /** For each binding, the last run that was asked for since this host started. */
  readonly #begunHere = new Map<string, number>();

  constructor(host: Host) {
    this.#host = host;
    this.originals = new Originals(host);
    this.ingest = ingestJob(host);
    this.readDocument = readDocumentJob(host);
  }

  /** Tells callers of this host how their runs are getting on. */
  note(note: Note): void {
    this.#notes.next(note);
  }

  async ingestFolder(folder: string, options: IngestOptions, origin: Origin): Promise<IngestSummary> {
    const { storage, models, streams, readModels, access } = this.#host;
    // Attaching reaches into the host's own file system, so it is the platform's to do.
    await access.require(origin, "All", ADMIN_PARTITION);
    const partition = parseSegment(options.partition ?? DEFAULT_PARTITION, "partition");
    const { container, root } = await storage.locate(folder, options.root ?? "");
    const attached = { name: bindingName(partition, container.path), partition, origin };
    const tally = this.#tally(attached.name, options);
    try {
      const { state } = await streams.read(storageBinding, bindingPath(attached.name));
      const pack = options.pack ?? state?.run?.pack ?? DEFAULT_PACK;
      await models.prepare(pack, (progress) => options.onProgress?.({ phase: "downloading", ...progress }));
      await this.#host.meshFor(origin).access.grant(partition, INGEST_SERVICE, "Editor");
      await this.#command(attached, { type: "Attach", container, partition });
      await this.#command(attached, { type: "CreateContentTable" });
      const job = await this.#runToEnd(attached, root, pack);
      const { files, documents, ...rest } = await summarise(
        readModels,
        await access.visibility(origin),
        collectionPath(partition, attached.name),
        root,
        job,
      );
      return { files, documents, parsed: tally.parsed(), ...rest };
    } finally {
      tally.stop();
    }
  }

  /**
   * Joins the run under way if it does what was asked. Any other is seen to its end first, as is one left over from
   * an earlier process, which may have walked past files that have changed since.
   */
  async #runToEnd(attached: Attached, root: string, pack: string) {
    for (;;) {
      const { run, handle } = await this.#initialize(attached, root, pack);
      const serves = run.root === root && run.pack === pack && this.#begunHere.get(attached.name) === run.number;
      await handle.result().catch((error) => {
        if (serves || !hasCode(error, "JobFailed")) throw error;
      });
      if (serves) return handle.get();
    }
  }

  /** Starts a run unless one is under way. Callers who come at once all ask for the same number, and share it. */
  async #initialize(attached: Attached, root: string, pack: string): Promise<{ run: IngestRun; handle: JobHandle }> {
    const { streams, enqueuer } = this.#host;
    const { name: binding, partition, origin } = attached;
    let head = await streams.read(storageBinding, bindingPath(binding));
    const latest = head.state?.run;
    const job = latest && (await streams.read(jobKind, jobPath(partition, ingestJobId(binding, latest.number)))).state;
    if (!latest || (job && hasEnded(job))) {
      const number = (latest?.number ?? 0) + 1;
      this.#begunHere.set(binding, number);
      ({ head } = await this.#command(attached, { type: "Initialize", run: { number, root, pack } }));
    }
    const run = head.state?.run;
    if (!run) throw new HeddleError("NodeNotFound", `There is no storage binding at ${bindingPath(binding)}.`);
    const service: Origin = {
      actor: INGEST_SERVICE,
      onBehalfOf: origin.actor,
      cause: causeAt(bindingPath(binding), head.revision),
      correlation: head.modified?.correlation,
    };
    const input = { binding, run: run.number, root: run.root, pack: run.pack };
    const path = await enqueuer.enqueue(
      this.ingest,
      input,
      { partition, id: ingestJobId(binding, run.number) },
      service,
    );
    return { run, handle: new JobHandle(this.#host, service, path) };
  }

  #command({ name, origin }: Attached, command: BindingCommand) {
    return this.#host.streams.execute(storageBinding, bindingPath(name), command, origin);
  }

  #tally(binding: string, { onProgress }: IngestOptions) {
    const found = new Set<string>();
    const done = new Set<string>();
    let parsed = 0;
    const subscription = this.#notes.subscribe((note) => {
      if (note.binding !== binding) return;
      found.add(note.sha256);
      if (note.type === "parsing") parsed++;
      if (note.type === "done") done.add(note.sha256);
      onProgress?.({ phase: "reading", done: done.size, found: found.size });
    });
    return { parsed: () => parsed, stop: () => subscription.unsubscribe() };
  }
}
