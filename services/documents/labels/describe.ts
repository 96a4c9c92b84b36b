import { valueText } from "../../../domain/documents/fields/field.ts";
import type { Trial } from "../../../domain/documents/learning/learner.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { AnnotationView } from "./annotations.ts";
import type { HeadsView } from "./heads.ts";
import type { LabelsView } from "./labels.ts";

export function describeLabels({
  model,
  taxonomy,
  messageType,
  persons,
  organisations,
  addresses,
  fields,
}: LabelsView): string {
  const line = (what: string, text: string, { confidence, correction }: { confidence: number; correction?: string }) =>
    `${what.padEnd(14)}${(correction ? "corrected" : confidence.toFixed(2)).padEnd(11)}${oneLine(text)}`;
  return [
    ...(messageType ? [line("type", messageType.name, messageType)] : []),
    ...persons.map((one) => line("person", `${one.name}: ${one.role} (${one.roleConfidence.toFixed(2)})`, one)),
    ...organisations.map((one) => line("organisation", one.name, one)),
    ...addresses.map((one) => line("address", `${one.text}: ${one.kind}`, one)),
    ...Object.entries(fields).map(([name, one]) => line("field", `${name}: ${valueText(one)}`, one)),
    `\nBy ${model}, under taxonomy ${taxonomy}.`,
  ].join("\n");
}

function saying(annotation: AnnotationView): string {
  if ("note" in annotation) return annotation.note;
  const { correction } = annotation;
  if (correction.about === "messageType") return `The type is ${correction.class}.`;
  if (correction.about === "field") {
    const { name, to } = correction;
    return to ? `The field ${name} is ${valueText(to)}.` : `The field ${name} has no value.`;
  }
  const { name, about, isFalse } = correction;
  return isFalse
    ? `${name} is not ${about === "person" ? "a" : "an"} ${about}.`
    : `${name}: ${about}${correction.class ? `, ${correction.class}` : ""}.`;
}

export const describeAnnotation = (annotation: AnnotationView): string =>
  `${annotation.path}\n  ${annotation.by}, ${annotation.at}: ${oneLine(saying(annotation))}`;

const describeTrial = ({ together, pack }: Trial): string =>
  `F1 on held-out examples went from ${together.before} to ${together.after} (on the pack's examples alone: ${pack.before} to ${pack.after})`;

export const describeHeads = ({ pack, inUse, isBehind, trial, versions }: HeadsView): string =>
  [
    `${inUse === 0 ? "*" : " "} 0  the heads of the pack ${pack}`,
    ...versions.map(({ number, taxonomy, documents }) => {
      return `${number === inUse ? "*" : " "} ${number}  taxonomy ${taxonomy}, ${counted(documents, "corrected document")}`;
    }),
    ...(trial ? [`In the last training, ${describeTrial(trial)}.`] : []),
    ...(isBehind ? ["There is more to learn. Run heddle labels learn."] : []),
  ].join("\n");
