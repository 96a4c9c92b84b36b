import type { Labels } from "../document/labels.ts";
import { type Calibrated, calibrationFrom, type Verdict } from "./calibration.ts";
import type { Encoders } from "./encoder.ts";
import type { Example } from "./examples.ts";
import { rounded } from "./head.ts";
import type { Heads } from "./heads-file.ts";
import { concludeLabels, type Mention, readSection } from "./labelling.ts";
import { nameAt } from "./merging.ts";
import { splitSections } from "./sections.ts";
import type { EntityKind } from "./spans.ts";
import { fold } from "./words.ts";

/**
 * The scores of one label. `label` is `persons`, `organisations`, `addresses`, a set such as `roles`, or a member of a
 * set such as `roles/sender`.
 */
export type LabelScore = Readonly<{
  label: string;
  expected: number;
  found: number;
  precision: number;
  recall: number;
  f1: number;
}>;

/** Of the labels with a confidence from `from` to below `to`, how many there are and the share that is right. */
export type ConfidenceBand = Readonly<{ from: number; to: number; labels: number; right: number }>;

export type Evaluation = Readonly<{
  documents: number;
  labels: readonly LabelScore[];
  confidences: readonly ConfidenceBand[];
}>;

const BAND_EDGES = [0, 0.5, 0.7, 0.85, 0.95, 1];

type Outcome = "expected" | "found" | "right";
type Count = (label: string, outcome: Outcome) => void;

/** Labels the examples, and compares the result with their marks. */
async function examine(examples: readonly Example[], heads: Heads, encoders: Encoders) {
  const verdicts: Verdict[] = [];
  const tallies = new Map<string, Record<Outcome, number>>();
  const count: Count = (label, outcome) => {
    for (const key of new Set([label, label.replace(/\/.*/, "")])) {
      const tally = tallies.get(key) ?? { expected: 0, found: 0, right: 0 };
      tallies.set(key, { ...tally, [outcome]: tally[outcome] + 1 });
    }
  };
  for (const example of examples) {
    const mentions: Mention[] = [];
    for (const section of splitSections(example.text)) mentions.push(...(await readSection(section, heads, encoders)));
    verdicts.push(...compare(example, await concludeLabels(example.text, mentions, heads, encoders.embedder), count));
  }
  return { tallies, verdicts };
}

/** Calibrates the heads on examples that they were not trained on. Where those are too few, nothing changes. */
export async function calibrateHeads(examples: readonly Example[], heads: Heads, encoders: Encoders): Promise<Heads> {
  const { verdicts } = await examine(examples, { ...heads, calibration: {} }, encoders);
  return { ...heads, calibration: { ...heads.calibration, ...calibrationFrom(verdicts) } };
}

export async function evaluateHeads(
  examples: readonly Example[],
  heads: Heads,
  encoders: Encoders,
): Promise<Evaluation> {
  const { tallies, verdicts } = await examine(examples, heads, encoders);
  const confidences = BAND_EDGES.slice(1).flatMap((to, index) => {
    const from = BAND_EDGES[index] ?? 0;
    const within = verdicts.filter(({ confidence }) => confidence >= from && (confidence < to || to === 1));
    const right = within.filter(({ isRight }) => isRight).length;
    return within.length > 0 ? [{ from, to, labels: within.length, right: rounded(right / within.length) }] : [];
  });
  const labels = [...tallies].map(([label, { expected, found, right }]) => ({
    label,
    expected,
    found,
    precision: rounded(right / (found || 1)),
    recall: rounded(right / (expected || 1)),
    f1: rounded((2 * right) / (expected + found)),
  }));
  return { documents: examples.length, labels: labels.sort((a, b) => (a.label < b.label ? -1 : 1)), confidences };
}

type Found = Readonly<{ name: string; confidence: number; class?: string; roleConfidence?: number }>;

function compare(example: Example, labels: Omit<Labels, "model">, count: Count): Verdict[] {
  const verdicts: Verdict[] = [];
  const compareKind = (kind: EntityKind, total: Calibrated, set: string, found: readonly Found[]) => {
    const wanted = example.entities.filter((entity) => entity.kind === kind);
    const judgesClasses = wanted.length === 0 || wanted.some((entity) => entity.classes.length > 0);
    const extra = [...found];
    for (const { spans, classes } of wanted) {
      const [fullest = ""] = spans
        .map((span) => nameAt(example.text, { kind, span }))
        .sort((a, b) => b.length - a.length);
      const index = extra.findIndex(({ name }) => likeness(name, fullest) >= (kind === "person" ? 1 : 0.7));
      const [match] = index < 0 ? [] : extra.splice(index, 1);
      count(total, "expected");
      if (match) for (const outcome of ["found", "right"] as const) count(total, outcome);
      if (match) verdicts.push({ of: total, confidence: match.confidence, isRight: true });
      if (classes.length === 0) continue;
      const isRight = classes.includes(match?.class ?? "");
      count(`${set}/${isRight ? match?.class : classes[0]}`, "expected");
      if (match) count(`${set}/${match.class}`, "found");
      if (match?.roleConfidence) verdicts.push({ of: "roles", confidence: match.roleConfidence, isRight });
      if (isRight) count(`${set}/${match?.class}`, "right");
    }
    for (const each of extra) {
      count(total, "found");
      verdicts.push({ of: total, confidence: each.confidence, isRight: false });
      if (each.class && judgesClasses) count(`${set}/${each.class}`, "found");
    }
  };
  const persons = labels.persons.map((person) => ({ ...person, class: person.role }));
  const addresses = labels.addresses.map(({ text, kind, confidence }) => ({ name: text, class: kind, confidence }));
  compareKind("person", "persons", "roles", persons);
  compareKind("organisation", "organisations", "", labels.organisations);
  compareKind("address", "addresses", "addressKinds", addresses);

  const [wanted, given] = [example.messageType, labels.messageType];
  if (wanted) count(`messageTypes/${wanted}`, "expected");
  if (!wanted || !given) return verdicts;
  count(`messageTypes/${given.name}`, "found");
  if (given.name === wanted) count(`messageTypes/${wanted}`, "right");
  return [...verdicts, { of: "messageTypes", confidence: given.confidence, isRight: given.name === wanted }];
}

/** The Jaccard similarity of the words of two names. */
function likeness(a: string, b: string): number {
  const wordsOf = (name: string) => new Set(fold(name).match(/[\p{L}\d]+/gu));
  const [ofA, ofB] = [wordsOf(a), wordsOf(b)];
  const shared = [...ofA].filter((word) => ofB.has(word)).length;
  return shared / (ofA.size + ofB.size - shared);
}
