import { Subject } from "rxjs";
import type { z } from "zod";
import type { JobDefinition } from "../../kernel/jobs/definition.ts";
import type { Activity } from "../../workflow/approvals/activity.ts";
import type { DocumentsHost } from "../host.ts";
import { erasure } from "../reading/erasure.ts";
import type { ErasureTarget } from "../reading/erasure-target.ts";
import { Directory, type discoveryInput, discoveryJob } from "./discovery.ts";
import { ingestJob } from "./ingest-job.ts";
import { type InitializeInput, initializeJob } from "./initialize.ts";
import { Originals } from "./originals.ts";
import { Pictures } from "./pictures.ts";
import { type ProvisionInput, provisioning } from "./provisioning.ts";
import { readDocumentJob } from "./read-document.ts";
import type { DocumentInput, RunInput } from "./run.ts";
import { createListings } from "./walk.ts";

export type Note = Readonly<{ type: "found" | "parsing" | "done"; binding: string; sha256: string }>;

/** The job types and activities of ingestion, and what they share on one host. */
export class Ingestion {
  readonly originals: Originals;
  readonly pictures: Pictures;
  readonly directory = new Directory();
  readonly listings = createListings();
  readonly initialize: JobDefinition<InitializeInput>;
  readonly ingest: JobDefinition<RunInput>;
  readonly discover: JobDefinition<z.infer<typeof discoveryInput>>;
  readonly readDocument: JobDefinition<DocumentInput>;
  readonly provisioning: Activity<ProvisionInput>;
  readonly erasure: Activity<ErasureTarget>;
  /** For each binding, the last run that was asked for since this host started. */
  readonly begunHere = new Map<string, number>();
  readonly #notes = new Subject<Note>();

  /** How the jobs on this host are getting on. */
  readonly notes$ = this.#notes.asObservable();

  /** How long each parse on this host took. */
  readonly parseTimesMs$ = new Subject<number>();

  constructor(host: DocumentsHost) {
    this.originals = new Originals(host);
    this.pictures = new Pictures(host);
    this.initialize = initializeJob(host);
    this.ingest = ingestJob(host);
    this.discover = discoveryJob(host);
    this.readDocument = readDocumentJob(host);
    this.provisioning = provisioning(host);
    this.erasure = erasure(host);
  }

  get jobs(): readonly JobDefinition[] {
    return [this.initialize, this.ingest, this.discover, this.readDocument];
  }

  get activities(): readonly Activity[] {
    return [this.provisioning, this.erasure];
  }

  note(note: Note): void {
    this.#notes.next(note);
  }
}
