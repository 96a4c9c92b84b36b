import { z } from "zod";
import { correctionRequest } from "../../../domain/documents/annotation/requests.ts";
import { LABEL_SETS } from "../../../domain/documents/labelling/taxonomy.ts";
import { call } from "../../kernel/modules/operation.ts";
import {
  count,
  flag,
  located,
  documentName as name,
  pageOf,
  paging,
  partition,
  path,
  text,
  texts,
} from "../../kernel/modules/shapes.ts";

const scope = { partition, pack: text.optional().describe("Default: that of the partition's last ingest.") };
const label = { set: z.enum(LABEL_SETS), name: text };

const terms = z.array(
  z.object({ name: text, description: text, examples: texts, from: z.enum(["pack", "partition"]) }),
);
const whole = z.object({ pack: text, version: text, roles: terms, messageTypes: terms, addressKinds: terms });

export const taxonomy = {
  get: call("GET /taxonomy", {
    summary: "Read a partition's roles, message types and address kinds",
    options: scope,
    output: whole,
    run: ({ mesh }, options) => mesh.taxonomy.get(options),
  }),
  define: call("PUT /taxonomy/label", {
    summary: "Add or change a role, message type or address kind",
    args: { ...label, change: z.strictObject({ description: text.optional(), examples: texts.optional() }) },
    options: scope,
    output: whole,
    run: ({ mesh }, { set, name, change, ...options }) => mesh.taxonomy.define(set, name, change, options),
  }),
  remove: call("DELETE /taxonomy/label", {
    summary: "Remove a role, message type or address kind",
    args: label,
    options: scope,
    output: whole,
    run: ({ mesh }, { set, name, ...options }) => mesh.taxonomy.remove(set, name, options),
  }),
  reset: call("POST /taxonomy/label/reset", {
    summary: "Go back to the pack's word on a label",
    args: label,
    options: scope,
    output: whole,
    run: ({ mesh }, { set, name, ...options }) => mesh.taxonomy.reset(set, name, options),
  }),
};

const sure = { confidence: z.number(), correction: path.optional() };
const found = { ...sure, spans: z.array(z.tuple([count, count])).describe("In UTF-16 code units of the text.") };

const annotation = z.object({ path, part: path, by: text, at: text });

const heads = z.object({
  pack: text,
  inUse: count,
  isBehind: flag,
  versions: z.array(z.object({ number: count, taxonomy: text, documents: count })),
});

export const labels = {
  get: call("GET /document/labels", {
    summary: "Read a document's labels, with confidences and spans",
    args: { name },
    output: z.object({
      node: path,
      model: text,
      taxonomy: text,
      messageType: z.object({ name: text, ...sure }).nullable(),
      persons: z.array(z.object({ name: text, role: text, roleConfidence: z.number(), ...found })),
      organisations: z.array(z.object({ name: text, ...found })),
      addresses: z.array(z.object({ text, kind: text, ...found })),
    }),
    run: ({ mesh }, { name }) => mesh.labels.get(name),
  }),
  correct: call("POST /document/corrections", {
    summary: "Correct or confirm a label",
    args: { name, correction: correctionRequest },
    output: annotation,
    isConfidential: true,
    run: ({ mesh }, { name, correction }) => mesh.labels.correct(name, correction),
  }),
  note: call("POST /document/notes", {
    summary: "Put a note on a part of a document",
    args: { name, text },
    options: { part: count.optional() },
    output: annotation,
    isConfidential: true,
    run: ({ mesh }, { name, text, ...options }) => mesh.labels.note(name, text, options),
  }),
  annotations: call("GET /document/annotations", {
    summary: "List a document's notes and corrections",
    args: { name },
    output: z.array(annotation),
    run: ({ mesh }, { name }) => mesh.labels.annotations(name),
  }),
  withdraw: call("DELETE /annotation", {
    summary: "Withdraw a note or a correction",
    args: { annotation: path },
    run: ({ mesh }, { annotation }) => mesh.labels.withdraw(annotation),
  }),
  review: call("GET /labels/review", {
    summary: "List the labels of which the model is unsure, most useful first",
    options: { partition, ...paging },
    output: pageOf(z.object({ ...located, about: text, confidence: z.number(), excerpt: text })),
    run: ({ mesh }, request) => mesh.labels.review(request),
  }),
  learn: call("POST /labels/learn", {
    summary: "Train on what has changed, and wait until the documents are relabelled",
    options: scope,
    output: heads.extend({ relabelled: count }),
    isRepeatable: true,
    run: ({ mesh }, options) => mesh.labels.learn(options),
  }),
  heads: call("GET /labels/heads", {
    summary: "List the versions of the heads that a partition has learned",
    options: scope,
    output: heads,
    run: ({ mesh }, options) => mesh.labels.heads(options),
  }),
  rollBack: call("POST /labels/heads/rollback", {
    summary: "Go back to an earlier version of the heads",
    options: { ...scope, to: count.optional() },
    output: heads,
    run: ({ mesh }, options) => mesh.labels.rollBack(options),
  }),
};
