import { z } from "zod";
import { annotatedBy } from "../../../domain/documents/annotation/annotation.ts";
import { type CorrectionRequest, correctionRequest } from "../../../domain/documents/annotation/requests.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { learnerPath } from "../../../domain/documents/learning/learner.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { idOf, parsePath } from "../../../domain/kernel/path.ts";
import type { Page } from "../../../projections/kernel/page.ts";
import { call } from "../../kernel/modules/operation.ts";
import { count, flag, pageOf, paging, partitionFilter, path, text } from "../../kernel/modules/shapes.ts";
import type { Caller as CallerOn, LabelsHost } from "../host.ts";
import { commandLearner } from "../learning/forgetting.ts";
import { fields, located, documentName as name } from "../shapes.ts";
import { type PackScope, packIn, packScope, partitionIn } from "../taxonomy/pack-scope.ts";
import { type AnnotationView, annotate, viewOf } from "./annotations.ts";
import { describeAnnotation, describeHeads, describeLabels } from "./describe.ts";
import { type HeadsView, headsOf, learnNow } from "./heads.ts";
import { correct, documentFor, type LabelsView, labelledFor } from "./labels.ts";
import { type ReviewItem, type ReviewRequest, review } from "./review.ts";

type Caller = CallerOn<LabelsHost>;

const sure = { confidence: z.number(), correction: path.optional() };
const found = {
  ...sure,
  spans: z.array(z.tuple([count, count])).describe("Start and end offsets in the text, in UTF-16 code units."),
};

const annotation = z.object({ path, part: path, by: text, at: text });

const heads = z.object({
  pack: text,
  inUse: count,
  isBehind: flag,
  versions: z.array(z.object({ number: count, taxonomy: text, documents: count })),
});

const noteText = z.string().trim().min(1).max(10_000);

const names = { name: "document" };

const mayTrain = (scope: PackScope) => ["Update", learnerPath(partitionIn(scope))] as const;

function ownerOf(annotation: string): string {
  const owner = annotatedBy(parsePath(annotation));
  if (!owner) throw new HeddleError("InvalidArgument", `${annotation} is not the node of an annotation.`);
  return owner;
}

/**
 * `mesh.labels` reads and corrects labels. Name a document by its node's path, its SHA-256, or the path of one of its
 * files.
 */
export const labels = {
  /** Reads a document's labels and fields, with confidences and spans, and with all corrections applied. */
  get: call("GET /document/labels", {
    summary: "Read a document's labels and fields, with confidences and spans",
    args: { name },
    output: z.object({
      node: path,
      model: text,
      taxonomy: text,
      messageType: z.object({ name: text, ...sure }).nullable(),
      persons: z.array(z.object({ name: text, role: text, roleConfidence: z.number(), ...found })),
      organisations: z.array(z.object({ name: text, ...found })),
      addresses: z.array(z.object({ text, kind: text, ...found })),
      fields,
    }),
    access: "checked inside",
    method:
      (caller: Caller) =>
      async (name: string): Promise<LabelsView> => {
        const { node, labels, labelling } = await labelledFor(caller, name, "Read");
        return { node, taxonomy: labelling.taxonomy, ...labels };
      },
    command: { usage: "labels show <document>", names, print: describeLabels },
  }),

  /** Corrects or confirms a label or a field. The correction applies at once, and the partition learns from it later. */
  correct: call("POST /document/corrections", {
    summary: "Correct or confirm a label or a field",
    args: { name, correction: correctionRequest },
    output: annotation,
    access: "checked inside",
    isConfidential: true,
    method:
      (caller: Caller) =>
      (name: string, request: CorrectionRequest): Promise<AnnotationView> =>
        correct(caller, name, request),
  }),

  /** Adds a note to one part of a document. `part` counts from 0, and defaults to 0. */
  note: call("POST /document/notes", {
    summary: "Add a note to a part of a document",
    args: { name, text: text.describe("The text of the note.") },
    options: { part: count.optional().describe("The index of the part, counted from 0. Default: 0.") },
    output: annotation,
    access: "checked inside",
    isConfidential: true,
    method:
      (caller: Caller) =>
      async (
        name: string,
        text: string,
        { part = 0 }: Readonly<{ part?: number | undefined }> = {},
      ): Promise<AnnotationView> => {
        const note = parseArgument(noteText, text, "The note");
        const { node, parts } = await labelledFor(caller, name, "Update");
        return annotate(caller, node, parseArgument(z.int().min(0).lt(parts.count), part, "The part"), { note });
      },
    command: { usage: "labels note <document> <text>", names, print: describeAnnotation },
  }),

  /** Lists a document's notes and corrections, oldest first. */
  annotations: call("GET /document/annotations", {
    summary: "List a document's notes and corrections",
    args: { name },
    output: z.array(annotation),
    access: "checked inside",
    method:
      (caller: Caller) =>
      async (name: string): Promise<readonly AnnotationView[]> => {
        const { node, state } = await documentFor(caller, name, "Read");
        return Promise.all((state?.annotations ?? []).map((one) => viewOf(caller.host, node, one)));
      },
    command: {
      usage: "labels annotations <document>",
      names,
      print: describeAnnotation,
      whenEmpty: "The document has no notes or corrections.",
    },
  }),

  /** Withdraws a note or a correction, given its node's path. The label that a correction replaced appears again. */
  withdraw: call("DELETE /annotation", {
    summary: "Withdraw a note or a correction",
    args: { annotation: path.describe("The path of the note or correction.") },
    access: ({ annotation }) => ["Update", ownerOf(annotation)],
    method:
      ({ host, origin }) =>
      async (annotation: string): Promise<void> => {
        const command = { type: "Withdraw", id: idOf(annotation) } as const;
        const { events } = await host.streams.execute(document, ownerOf(annotation), command, origin);
        if (events.length === 0) throw new HeddleError("NodeNotFound", `There is no annotation at ${annotation}.`);
      },
    command: {
      usage: "labels withdraw <annotation>",
      print: (_, { annotation }) => `Withdrew ${annotation}.`,
      json: (_, { annotation }) => ({ withdrawn: annotation }),
    },
  }),

  /** Lists the labels of which the model is unsure, most useful first. `correct` removes a label from the list. */
  review: call("GET /labels/review", {
    summary: "List the labels that the model is unsure of, with the most useful to review first",
    options: { partition: partitionFilter, ...paging },
    output: pageOf(z.object({ ...located, about: text, confidence: z.number(), excerpt: text })),
    access: "checked inside",
    method:
      (caller: Caller) =>
      (request: ReviewRequest = {}): Promise<Page<ReviewItem>> =>
        review(caller, request),
  }),

  /** Trains on all pending changes now, and resolves when all of the partition's documents have been relabelled. */
  learn: call("POST /labels/learn", {
    summary: "Train on new corrections and taxonomy changes, and wait until the documents are relabelled",
    options: packScope,
    output: heads.extend({ relabelled: count }),
    access: mayTrain,
    isRepeatable: true,
    method:
      (caller: Caller) =>
      async (scope: PackScope = {}): Promise<HeadsView & Readonly<{ relabelled: number }>> => {
        const relabelled = await learnNow(caller, scope);
        return { ...(await headsOf(caller, scope)), relabelled };
      },
  }),

  /** Lists the versions of the heads that the partition has trained. */
  heads: call("GET /labels/heads", {
    summary: "List the versions of the heads (classifiers) that a partition has trained",
    options: packScope,
    output: heads,
    access: "checked inside",
    method:
      (caller: Caller) =>
      (scope: PackScope = {}): Promise<HeadsView> =>
        headsOf(caller, scope),
    command: { usage: "labels heads", print: describeHeads },
  }),

  /**
   * Returns to the previous version of the heads, or to the stored version `to`. It stays in use until the next change
   * or correction is learned.
   */
  rollBack: call("POST /labels/heads/rollback", {
    summary: "Roll back to an earlier version of a partition's heads",
    options: {
      ...packScope,
      to: count
        .optional()
        .describe("The version to use, where 0 is the pack's original. Default: the previous version."),
    },
    output: heads,
    access: mayTrain,
    method:
      (caller: Caller) =>
      async ({ to, ...scope }: PackScope & Readonly<{ to?: number | undefined }> = {}): Promise<HeadsView> => {
        const { host, origin } = caller;
        const pack = await packIn(host, scope);
        const { version: base } = await host.models.local.describe(pack);
        await commandLearner(host, partitionIn(scope), { type: "RollBack", pack, base, to }, origin);
        return headsOf(caller, scope);
      },
    command: {
      usage: "labels rollback",
      print: (heads) => `${describeHeads(heads)}\nA running host relabels now. Without one, run heddle labels learn.`,
    },
  }),
};
