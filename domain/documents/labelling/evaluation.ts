import type { Labels } from "../document/labels.ts";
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

export type Evaluation = Readonly<{ documents: number; labels: readonly LabelScore[] }>;

type Outcome = "expected" | "found" | "right";
type Count = (label: string, outcome: Outcome) => void;

export async function evaluateHeads(
  examples: readonly Example[],
  heads: Heads,
  encoders: Encoders,
): Promise<Evaluation> {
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
    compare(example, await concludeLabels(example.text, mentions, heads, encoders.embedder), count);
  }
  const labels = [...tallies].map(([label, { expected, found, right }]) => ({
    label,
    expected,
    found,
    precision: rounded(right / (found || 1)),
    recall: rounded(right / (expected || 1)),
    f1: rounded((2 * right) / (expected + found)),
  }));
  return { documents: examples.length, labels: labels.sort((a, b) => (a.label < b.label ? -1 : 1)) };
}

function compare(example: Example, labels: Omit<Labels, "model">, count: Count): void {
  const compareKind = (kind: EntityKind, total: string, set: string, found: { name: string; class?: string }[]) => {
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
      if (classes.length === 0) continue;
      const isRight = classes.includes(match?.class ?? "");
      count(`${set}/${isRight ? match?.class : classes[0]}`, "expected");
      if (match) count(`${set}/${match.class}`, "found");
      if (isRight) count(`${set}/${match?.class}`, "right");
    }
    for (const each of extra) {
      count(total, "found");
      if (each.class && judgesClasses) count(`${set}/${each.class}`, "found");
    }
  };
  const persons = labels.persons.map(({ name, role }) => ({ name, class: role }));
  const addresses = labels.addresses.map(({ text, kind }) => ({ name: text, class: kind }));
  compareKind("person", "persons", "roles", persons);
  compareKind("organisation", "organisations", "", [...labels.organisations]);
  compareKind("address", "addresses", "addressKinds", addresses);

  if (!example.messageType) return;
  count(`messageTypes/${example.messageType}`, "expected");
  if (labels.messageType) count(`messageTypes/${labels.messageType.name}`, "found");
  if (labels.messageType?.name === example.messageType) count(`messageTypes/${example.messageType}`, "right");
}

/** The Jaccard similarity of the words of two names. */
function likeness(a: string, b: string): number {
  const wordsOf = (name: string) => new Set(fold(name).match(/[\p{L}\d]+/gu));
  const [ofA, ofB] = [wordsOf(a), wordsOf(b)];
  const shared = [...ofA].filter((word) => ofB.has(word)).length;
  return shared / (ofA.size + ofB.size - shared);
}
