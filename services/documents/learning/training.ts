import type { Annotation } from "../../../domain/documents/annotation/annotation.ts";
import { readLabels } from "../../../domain/documents/annotation/corrected-labels.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { examplesOf, headsCorrectedBy } from "../../../domain/documents/learning/corrected-example.ts";
import { headsPath, type Lesson, learnerPath, versionInUse } from "../../../domain/documents/learning/learner.ts";
import { KEPT_OUT_ONE_IN } from "../../../domain/documents/learning/teaching.ts";
import { withTerms } from "../../../domain/documents/taxonomy/term.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { correctedDocuments, termsOf } from "../../../projections/documents/learning-queries.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { LabelsHost } from "../host.ts";
import { writeContent } from "../reading/content.ts";
import { commandLearner, fingerprintOf } from "./forgetting.ts";
import { learnerOf, readHeads, versionOf } from "./labeller.ts";

/**
 * Only the most recently corrected documents are used. This keeps training to seconds, however many corrections there
 * are.
 */
const DOCUMENTS_MAX = 100;

/**
 * Holds out every fifth document, starting with the third, in the order of their first corrections. Later corrections
 * do not change that order, so the heads in use have not been trained on a held-out document either.
 */
function divide(corrected: readonly Readonly<{ path: string; corrections: readonly Annotation[] }>[]) {
  const byCorrection = (index: number) => (a: (typeof corrected)[number], b: typeof a) =>
    Date.parse(a.corrections.at(index)?.at ?? "") - Date.parse(b.corrections.at(index)?.at ?? "");
  const recent = new Set(corrected.toSorted(byCorrection(-1)).slice(-DOCUMENTS_MAX));
  const inOrder = corrected.toSorted(byCorrection(0));
  const those = (areKeptOut: boolean) =>
    inOrder
      .filter((one, place) => recent.has(one) && (place % KEPT_OUT_ONE_IN === 2) === areKeptOut)
      .map(({ path }) => path);
  return { trainingSet: those(false), keptOut: those(true) };
}

/** Plans the partition's next training with this pack. Returns undefined if the last training had the same inputs. */
export async function planTraining(host: LabelsHost, partition: string, pack: string) {
  const { version: base, taxonomy: ofPack } = await host.models.local.describe(pack);
  const [terms, corrected] = await host.readModels.query(
    (sql) => Promise.all([termsOf(sql, partition), correctedDocuments(sql, partition, pack)]),
    "everyHost",
  );
  const state = await learnerOf(host, partition);
  const taxonomy = versionOf(withTerms(ofPack, terms));
  const digest = derivedId(
    base,
    taxonomy,
    corrected.flatMap(({ corrections }) => corrections.map(({ id }) => id)).join(),
  );
  if (digest === (state.packs[pack]?.digest ?? derivedId(base, versionOf(ofPack), ""))) return undefined;

  const { trainingSet, keptOut } = divide(corrected);
  const lesson: Lesson = { pack, base, taxonomy, digest, learnedFrom: [...trainingSet, ...keptOut].map(fingerprintOf) };
  // Heads for another taxonomy, or trained on withdrawn corrections, must be replaced however well they score.
  const inUse = versionInUse(state, pack, base);
  const standing = new Set(corrected.map(({ path }) => fingerprintOf(path)));
  const mayStay = inUse?.taxonomy === taxonomy && inUse.learnedFrom.every((one) => standing.has(one));
  return { lesson, terms, trainingSet, keptOut, incumbent: mayStay ? inUse : undefined };
}

async function examplesIn(host: LabelsHost, paths: readonly string[]) {
  const found = [];
  for (const path of paths) {
    const { state } = await host.streams.read(document, path);
    const content = state?.text && (await host.readContent(path, "text", state.text.content));
    const read = state && (await readLabels(path, state, host.readContent));
    const corrections = read?.corrections.filter((one) => one.about !== "field") ?? [];
    if (content && read) found.push({ corrections, examples: examplesOf(content.text, read.labels, corrections) });
  }
  return {
    examples: found.flatMap(({ examples }) => examples),
    heads: found.flatMap(({ corrections }) => corrections.flatMap(headsCorrectedBy)),
  };
}

/**
 * A version records its documents before it reads them. So an erasure either finds the version and deletes it, or has
 * already removed the document.
 */
export async function train(host: LabelsHost, partition: string, pack: string, origin: Origin): Promise<void> {
  for (;;) {
    const plan = await planTraining(host, partition, pack);
    if (!plan) return;
    const { lesson, terms, trainingSet, keptOut, incumbent } = plan;
    const number = (await commandLearner(host, partition, { type: "Begin", lesson }, origin))?.begun ?? 0;
    const { heads, trial } = await host.models.local.train({
      pack,
      terms,
      corrected: await examplesIn(host, trainingSet),
      keptOut: (await examplesIn(host, keptOut)).examples,
      incumbent: incumbent && (await readHeads(host, partition, incumbent)),
    });
    const path = headsPath(learnerPath(partition), number);
    try {
      const outcome = heads
        ? ({ type: "Adopt", content: await writeContent(host.log, path, "heads", heads) } as const)
        : ({ type: "Decline", keepsIncumbent: incumbent !== undefined } as const);
      return void (await commandLearner(host, partition, { ...outcome, number, trial }, origin));
    } catch (error) {
      // An erasure has deleted this version, so the training starts over without that document.
      if (!hasCode(error, "StaleLease")) throw error;
    }
  }
}
