import { z } from "zod";
import { annotatedBy, partHolding } from "../../../domain/documents/annotation/annotation.ts";
import { type CorrectedLabels, readLabels } from "../../../domain/documents/annotation/corrected-labels.ts";
import {
  type CorrectionRequest,
  correctionFor,
  correctionRequest,
  SET_OF,
} from "../../../domain/documents/annotation/requests.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { learnerPath, storedVersions, type Trial } from "../../../domain/documents/learning/learner.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { idOf, parsePath, partitionOf } from "../../../domain/kernel/path.ts";
import type { Page } from "../../../projections/kernel/page.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import { JobHandle } from "../../kernel/jobs/job-handle.ts";
import { requireUnpaused } from "../../kernel/queues/paused.ts";
import type { Caller, DocumentsHost } from "../host.ts";
import { INGEST_QUEUE } from "../ingestion/run.ts";
import { instruct } from "../learning/forgetting.ts";
import { labellerOf, learnerOf, taxonomyOf } from "../learning/labeller.ts";
import { planTraining } from "../learning/training.ts";
import { type PackScope, packIn, partitionIn } from "../taxonomy/taxonomy.ts";
import { type AnnotationView, annotate, erased, viewOf } from "./annotations.ts";
import { type ReviewItem, type ReviewRequest, review } from "./review.ts";

/** `model` and the version of the `taxonomy` made each label that has no `correction`. */
export type LabelsView = CorrectedLabels & Readonly<{ node: string; taxonomy: string }>;

export type HeadsView = Readonly<{
  pack: string;
  /** The number of the version that labels now: 0 for the pack's own heads. */
  inUse: number;
  /** Whether there are changes or corrections that no training has seen yet. */
  isBehind: boolean;
  /** Of the last training, whether its heads took over or not. */
  trial?: Trial | undefined;
  /** Oldest first. `documents` counts the corrected ones, with those kept out. */
  versions: readonly Readonly<{ number: number; taxonomy: string; documents: number; trial?: Trial | undefined }>[];
}>;

const noteText = z.string().trim().min(1).max(10_000);

/** `mesh.labels`. A document goes by its node, its SHA-256, or the path of one of its files. */
export class DocumentLabels {
  readonly #caller: Caller;

  constructor(host: DocumentsHost, origin: Origin) {
    this.#caller = { host, origin };
  }

  /** With confidences and spans, and with all corrections applied. */
  async get(name: string): Promise<LabelsView> {
    const { node, labels, labelling } = await this.#labelled(name, "Read");
    return { node, taxonomy: labelling.taxonomy, ...labels };
  }

  /** Says what is right, which may be what the model said. It wins at once, and trains the partition's heads later. */
  async correct(name: string, request: CorrectionRequest): Promise<AnnotationView> {
    const { host } = this.#caller;
    const parsed = parseArgument(correctionRequest, request, "The correction");
    const { node, labels, labelling, text, parts } = await this.#labelled(name, "Update");
    const content = await host.readContent(node, "text", text.content);
    if (!content) throw erased(node);
    const correction = correctionFor(parsed, content.text, labels);
    const set = SET_OF[correction.about];
    if (set && correction.class !== undefined) {
      const names = Object.keys((await taxonomyOf(host, partitionOf(node), labelling.pack)).whole[set]);
      if (!names.includes(correction.class)) {
        throw new HeddleError("InvalidArgument", `"${correction.class}" is not among the ${set}: ${names.join(", ")}.`);
      }
    }
    const [start = 0] = correction.about === "messageType" ? [] : (correction.spans[0] ?? []);
    return annotate(this.#caller, node, partHolding(start, parts), { correction });
  }

  /** A note on one part, counted from 0. */
  async note(
    name: string,
    text: string,
    { part = 0 }: Readonly<{ part?: number | undefined }> = {},
  ): Promise<AnnotationView> {
    const note = parseArgument(noteText, text, "The note");
    const { node, parts } = await this.#labelled(name, "Update");
    return annotate(this.#caller, node, parseArgument(z.int().min(0).lt(parts.count), part, "The part"), { note });
  }

  /** A document's notes and corrections, oldest first. */
  async annotations(name: string): Promise<readonly AnnotationView[]> {
    const { node, state } = await this.#find(name, "Read");
    return Promise.all((state?.annotations ?? []).map((one) => viewOf(this.#caller.host, node, one)));
  }

  /** By the annotation's node. What a correction hid shows again. */
  async withdraw(annotation: string): Promise<void> {
    const { host, origin } = this.#caller;
    const owner = annotatedBy(parsePath(annotation));
    if (!owner) throw new HeddleError("InvalidArgument", `${annotation} is not the node of an annotation.`);
    await host.access.require(origin, "Update", owner);
    const { events } = await host.streams.execute(document, owner, { type: "Withdraw", id: idOf(annotation) }, origin);
    if (events.length === 0) throw new HeddleError("NodeNotFound", `There is no annotation at ${annotation}.`);
  }

  /** The labels of which the model is unsure, most useful first. `correct` takes one off the list. */
  review(request: ReviewRequest = {}): Promise<Page<ReviewItem>> {
    return review(this.#caller, request);
  }

  /** Trains now on what has changed, and resolves when all of the partition's documents have the resulting labels. */
  async learn(scope: PackScope = {}): Promise<HeadsView & Readonly<{ relabelled: number }>> {
    const { host, origin } = this.#caller;
    const partition = partitionIn(scope);
    await host.access.require(origin, "Update", learnerPath(partition));
    await requireUnpaused(host, partition, INGEST_QUEUE, "The training");
    const training = await host.enqueuer.enqueue(host.learning.train, { pack: scope.pack }, { partition }, origin);
    const relabelling = await new JobHandle<string>(host, SYSTEM, training).result();
    const relabelled = await new JobHandle<number>(host, SYSTEM, relabelling).result();
    return { ...(await this.heads(scope)), relabelled };
  }

  /** The versions of the heads that the partition has learned. */
  async heads(scope: PackScope = {}): Promise<HeadsView> {
    const { host, origin } = this.#caller;
    const partition = partitionIn(scope);
    await host.access.require(origin, "Read", learnerPath(partition));
    const pack = await packIn(host, scope);
    const isBehind = (await planTraining(host, partition, pack)) !== undefined;
    const state = await learnerOf(host, partition);
    const versions = storedVersions(state, pack).map(({ number, taxonomy, learnedFrom, trial }) => {
      return { number, taxonomy, documents: learnedFrom.length, trial };
    });
    const inUse = (await labellerOf(host, partition, pack)).learned?.number ?? 0;
    return { pack, inUse, isBehind, trial: state.packs[pack]?.trial, versions };
  }

  /** Goes back to the version before, or `to` any that is kept, until the next change or correction is learned. */
  async rollBack({ to, ...scope }: PackScope & Readonly<{ to?: number | undefined }> = {}): Promise<HeadsView> {
    const { host, origin } = this.#caller;
    const partition = partitionIn(scope);
    await host.access.require(origin, "Update", learnerPath(partition));
    const pack = await packIn(host, scope);
    const { version: base } = await host.models.local.describe(pack);
    await instruct(host, partition, { type: "RollBack", pack, base, to }, origin);
    return this.heads(scope);
  }

  async #find(name: string, right: "Read" | "Update") {
    const { host, origin } = this.#caller;
    const { node } = await host.meshFor(origin).documents.get(name);
    await host.access.require(origin, right, node);
    return { node, state: (await host.streams.read(document, node)).state };
  }

  async #labelled(name: string, right: "Read" | "Update") {
    const { node, state } = await this.#find(name, right);
    const read = state && (await readLabels(node, state, this.#caller.host.readContent));
    if (!read || !state.labels || !state.text || !state.parts) {
      throw new HeddleError("Conflict", `${node} has no labels: it is ${state?.status}.`);
    }
    return { node, labels: read.labels, labelling: state.labels, text: state.text, parts: state.parts };
  }
}
