import { partHolding } from "../../../domain/documents/annotation/annotation.ts";
import { type CorrectedLabels, readLabels } from "../../../domain/documents/annotation/corrected-labels.ts";
import {
  type CorrectionRequest,
  correctionFor,
  correctionRequest,
  SET_OF,
} from "../../../domain/documents/annotation/requests.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { isScanned } from "../../../domain/documents/document/state.ts";
import { fieldCorrection } from "../../../domain/documents/fields/corrections.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { Caller, ContentHost, LabelsHost } from "../host.ts";
import { fieldRulesOf } from "../learning/field-rules.ts";
import { taxonomyOf } from "../learning/labeller.ts";
import { getDocument } from "../reading/documents.ts";
import { type AnnotationView, annotate, erased } from "./annotations.ts";

/**
 * A document's labels with all corrections applied. Labels without a `correction` were made by `model`, under the
 * version `taxonomy`.
 */
export type LabelsView = CorrectedLabels & Readonly<{ node: string; taxonomy: string }>;

/** Finds a document by name and returns its node and state. Throws unless the caller has this right on it. */
export async function documentFor(caller: Caller<ContentHost>, name: string, right: "Read" | "Update") {
  const { host, origin } = caller;
  const { node } = await getDocument(caller, name);
  await host.access.require(origin, right, node);
  return { node, state: (await host.streams.read(document, node)).state };
}

/** Like `documentFor`, but throws if the document has no labels. */
export async function labelledFor(caller: Caller<ContentHost>, name: string, right: "Read" | "Update") {
  const { node, state } = await documentFor(caller, name, right);
  const read = state && (await readLabels(node, state, caller.host.readContent));
  if (!read || !state.labels || !state.text || !state.parts) {
    throw new HeddleError("Conflict", `${node} has no labels: it is ${state?.status}.`);
  }
  return { node, state, labels: read.labels, labelling: state.labels, text: state.text, parts: state.parts };
}

export async function correct(
  caller: Caller<LabelsHost>,
  name: string,
  request: CorrectionRequest,
): Promise<AnnotationView> {
  const { host } = caller;
  const parsed = parseArgument(correctionRequest, request, "The correction");
  const { node, state, labels, labelling, text, parts } = await labelledFor(caller, name, "Update");
  const content = await host.readContent(node, "text", text.content);
  if (!content) throw erased(node);
  if ("notField" in parsed) {
    if (!Object.hasOwn(labels.fields, parsed.notField)) {
      throw new HeddleError("InvalidArgument", `The document has no value for the field "${parsed.notField}".`);
    }
    return annotate(caller, node, 0, { correction: { about: "field", name: parsed.notField, to: null } });
  }
  if ("field" in parsed) {
    const { definitions } = await fieldRulesOf(host, partitionOf(node), labelling.pack);
    const source = { ...content, isScanned: isScanned(state) };
    const correction = fieldCorrection(source, definitions, parsed.field, parsed.value);
    return annotate(caller, node, partHolding(correction.to?.span?.[0] ?? 0, parts), { correction });
  }
  const correction = correctionFor(parsed, content.text, labels);
  const set = SET_OF[correction.about];
  if (set && correction.class !== undefined) {
    const names = Object.keys((await taxonomyOf(host, partitionOf(node), labelling.pack)).whole[set]);
    if (!names.includes(correction.class)) {
      throw new HeddleError("InvalidArgument", `"${correction.class}" is not among the ${set}: ${names.join(", ")}.`);
    }
  }
  const [start = 0] = correction.about === "messageType" ? [] : (correction.spans[0] ?? []);
  return annotate(caller, node, partHolding(start, parts), { correction });
}
