import pLimit from "p-limit";
import type { Contents, ExtractedContent } from "../../../domain/documents/document/content.ts";
import { type DocumentCommand, document, needsDescription } from "../../../domain/documents/document/document.ts";
import { batchCount, type Chunking, PARTS_PER_BATCH, partsOfBatch } from "../../../domain/documents/document/parts.ts";
import { referencesIn } from "../../../domain/documents/document/references.ts";
import { type Document, isSameLabeller, type Progress } from "../../../domain/documents/document/state.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { PART_SIZES, partCount } from "../../../domain/kernel/text-parts.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { withServices } from "../../kernel/modules/module.ts";
import { inheritErasure } from "../erasure/erasure.ts";
import type { IngestionHost } from "../host.ts";
import { fieldRulesForIngest } from "../learning/field-rules.ts";
import { labelDocument } from "../learning/label-document.ts";
import { labellerOf } from "../learning/labeller.ts";
import { writeContent } from "../reading/content.ts";
import { withWindows } from "../reading/embedding.ts";
import type { Directory } from "./discovery.ts";
import { type DocumentInput, readDocumentType } from "./job-types.ts";
import { Originals, sha256Of } from "./originals.ts";
import { Pictures } from "./pictures.ts";
import { NESTING_MAX, Run } from "./run.ts";

/** The host, with the helpers that its reading jobs share. */
type ReaderHost = IngestionHost & Readonly<{ directory: Directory; originals: Originals; pictures: Pictures }>;

/** Takes one document through its stages. Its own state says what is left to do, so a resumed job repeats nothing. */
class Reading {
  readonly #host: ReaderHost;
  readonly #job: JobContext;
  readonly #input: DocumentInput;
  readonly #run: Run;
  readonly #path: string;
  #content: ExtractedContent | undefined;
  #pictureBytes: Uint8Array | undefined;

  constructor(host: ReaderHost, job: JobContext, input: DocumentInput, run: Run) {
    this.#host = host;
    this.#job = job;
    this.#input = input;
    this.#run = run;
    this.#path = `${this.#run.collection}/${input.sha256}`;
  }

  /** Returns whether it may have spawned other jobs. */
  async finish(): Promise<boolean> {
    try {
      return await this.#goThroughStages();
    } catch (error) {
      const { state } = await this.#host.streams.read(document, this.#path);
      if (!state?.isErased && !hasCode(error, "StaleLease")) throw error;
      return true;
    }
  }

  async #goThroughStages(): Promise<boolean> {
    let { state } = await this.#host.streams.read(document, this.#path);
    if (state?.job !== this.#job.path || state.isErased)
      throw new HeddleError("StaleLease", `${this.#path} is no longer claimed by this job.`);
    if (state.unread && state.unread.extractor === undefined) state = await this.#reclaim();
    if (!state.text && !state.unread) {
      if (await inheritErasure(this.#host, this.#path, this.#job.origin)) return false;
      state = await this.#record(await this.#extract(state));
    }
    if (needsDescription(state, this.#run.tools) && !this.#input.storedOnly) state = await this.#describe(state);
    const picture = state.picture && (await this.#host.readContent(this.#path, "picture", state.picture.content));
    if (picture && !state.text) await this.#index(state, { text: picture.caption, pageStarts: [], children: [] });
    if (!state.text || state.unread) return false;

    const content = this.#content ?? (await this.#host.readContent(this.#path, "text", state.text.content));
    if (!content) throw new HeddleError("Damaged", `The text of ${this.#path} is missing from the log.`);
    const { sha256: parent, depth, storedOnly } = this.#input;
    const children = storedOnly ? [] : content.children;
    await pLimit(16).map(children, ({ sha256 }) => this.#run.meet(sha256, { parent }, depth + 1));

    const { pack, referencePattern: pattern } = this.#run.tools;
    const cited = pattern === undefined ? [] : referencesIn(content.text, pattern);
    if (state.references?.pattern !== pattern) {
      const stored = cited.length > 0 ? await this.#store("references", cited) : undefined;
      state = await this.#record({ type: "DocumentReferencesFound", pattern, content: stored });
    }
    const elsewhere = storedOnly ? 0 : await this.#follow(cited);

    state = await this.#label(state, content, pack);
    await this.#index(state, content, picture?.caption);
    return children.length > 0 || elsewhere > 0;
  }

  /** Returns the number of references that name a file outside the root. The walk finds the files inside it. */
  async #follow(references: readonly string[]): Promise<number> {
    let found = 0;
    for (const reference of references) {
      if ((await this.#host.directory.lookUp(this.#run, reference)).length === 0) continue;
      await this.#run.discover(reference);
      found++;
    }
    return found;
  }

  async #extract(state: Document): Promise<Progress> {
    const { extractor, ingestion, originals } = this.#host;
    const { binding, sha256, depth } = this.#input;
    if (depth > NESTING_MAX) {
      const reason = `It lies inside more than ${NESTING_MAX} other files.`;
      // The problem is the document's place, so it is tried again if it turns up less deeply nested.
      return { type: "DocumentUnread", status: "failed", reason };
    }
    const original = await originals.find(await this.#run.container(), this.#path, state);
    if ("problem" in original) return { type: "DocumentUnread", status: "failed", reason: original.problem };

    ingestion.parseCounts.set(binding, (ingestion.parseCounts.get(binding) ?? 0) + 1);
    ingestion.notes$.next({ type: "parsing", binding, sha256 });
    const startMs = this.#host.clock.monotonicMs();
    const extraction = await extractor.extract(
      original.bytes,
      state.password && (await this.#host.readSecret(state.password)),
    );
    ingestion.parseTimesMs$.next(this.#host.clock.monotonicMs() - startMs);
    if (extraction.isPicture) this.#pictureBytes = original.bytes;
    if (extraction.status !== "extracted") {
      return {
        type: "DocumentUnread",
        status: extraction.status,
        reason: extraction.reason,
        isPicture: extraction.isPicture,
        extractor: extractor.version,
      };
    }
    // The nesting limits are checked on the outermost file, before any of its attachments becomes a document.
    const confined = depth === 0 ? await extractor.confine(extraction.attachments, NESTING_MAX) : extraction;
    if ("excess" in confined) {
      return { type: "DocumentUnread", status: "failed", reason: confined.excess, extractor: extractor.version };
    }
    const { text, pageStarts, lineBoxes, mediaType, method, gaps, stated } = extraction;
    const attachments = confined.attachments.map((one) => ({ ...one, sha256: sha256Of(one.bytes) }));
    originals.handOver(this.#run.collection, attachments);
    this.#content = {
      text,
      pageStarts,
      lineBoxes,
      stated,
      children: attachments.map(({ name, sha256 }) => ({ name, sha256 })),
    };
    const content = await this.#store("text", this.#content);
    return {
      type: "DocumentExtracted",
      content,
      mediaType,
      method,
      extractor: extractor.version,
      children: attachments.length,
      ...(gaps && { gaps }),
      ...(extraction.isPicture && { isPicture: true }),
    };
  }

  /**
   * Checks the heads again after each commit, because a relabelling pass that began earlier has not seen this document.
   */
  async #label(state: Document, content: ExtractedContent, pack: string): Promise<Document> {
    const { heads } = await labellerOf(this.#host, partitionOf(this.#path), pack);
    const rules = await fieldRulesForIngest(this.#host, partitionOf(this.#path), pack);
    const isCurrent = state.labels?.pack === pack && isSameLabeller(state.labels, { heads, fields: rules.version });
    if (state.unread || isCurrent) return state;
    const labelling = await labelDocument(this.#host, this.#job, { path: this.#path, state, content }, pack, rules);
    return this.#label(await this.#record({ type: "DocumentLabelled", ...labelling }), content, pack);
  }

  async #describe(state: Document): Promise<Document> {
    const picture = await this.#host.pictures.describe(this.#job, this.#run, this.#path, state, this.#pictureBytes);
    if (!picture) return state;
    const content = await this.#store("picture", picture);
    return this.#record({ type: "DocumentDescribed", content, version: this.#run.tools.pictureVersion });
  }

  /** Chunks the text, and commits each batch of parts that lacks this model's vectors. */
  async #index({ parts, batches }: Document, content: ExtractedContent, caption?: string): Promise<void> {
    const model = this.#run.tools.embeddingModel;
    const count = partCount(content.text.length, PART_SIZES);
    const chunking: Chunking = parts ?? { ...PART_SIZES, count, perBatch: PARTS_PER_BATCH };
    if (!parts) await this.#record({ type: "DocumentChunked", ...chunking });
    const lacking = [...Array(batchCount(chunking)).keys()].filter((batch) => batches?.[batch]?.model !== model);
    for (const batch of lacking) {
      const models = await this.#host.models.inJob(this.#job);
      // The residency has changed. The re-embedding job that this starts will finish the document.
      if (models.embeddingModel !== model) return;
      const embedded = await withWindows(
        models,
        partsOfBatch(content, chunking, batch),
        batch === 0 ? caption : undefined,
      );
      const stored = await this.#store("parts", embedded);
      const type = batch === lacking.at(-1) ? "DocumentIndexed" : "DocumentBatchIndexed";
      await this.#record({ type, batch, content: stored, model });
    }
  }

  #store<Kind extends keyof Contents>(kind: Kind, content: Contents[Kind]) {
    return writeContent(this.#host.log, this.#path, kind, content);
  }

  /** Claims the document again when a person retries its failed job, and the file was not at fault. */
  #reclaim(): Promise<Document> {
    return this.#execute({
      type: "Reparse",
      claim: { job: this.#job.path, run: this.#input.run },
      password: undefined,
    });
  }

  #record(progress: Progress): Promise<Document> {
    const { path: job, epoch } = this.#job;
    return this.#execute({ type: "Record", lease: { job, epoch }, progress });
  }

  async #execute(command: DocumentCommand): Promise<Document> {
    const { origin, signal } = this.#job;
    const { head } = await this.#host.streams.execute(document, this.#path, command, origin);
    signal.throwIfAborted();
    if (!head.state) throw new HeddleError("NodeNotFound", `There is no document at ${this.#path}.`);
    return head.state;
  }
}

/** Running a few more documents than there are cores keeps the parsers and models busy, and bounds their memory. */
export function readDocumentJob(host: IngestionHost, directory: Directory) {
  const originals = new Originals(host);
  const readerHost = withServices(host, { directory, originals, pictures: new Pictures(host, originals) });
  return readDocumentType.concurrency(2 * host.cores + 2).run(async (job, input) => {
    const hasChildren = await new Reading(readerHost, job, input, await Run.open(host, job, input)).finish();
    host.ingestion.notes$.next({ type: "done", binding: input.binding, sha256: input.sha256 });
    if (hasChildren) await job.awaitChildren("children");
  });
}
