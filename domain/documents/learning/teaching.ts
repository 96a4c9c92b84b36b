import type { Encoder, Encoders } from "../labelling/encoder.ts";
import { evaluateHeads } from "../labelling/evaluation.ts";
import type { Example } from "../labelling/examples.ts";
import { rounded } from "../labelling/head.ts";
import type { HeadName, Heads } from "../labelling/heads-file.ts";
import type { Taxonomy } from "../labelling/taxonomy.ts";
import { trainHeads } from "../labelling/training.ts";
import type { Trial } from "./learner.ts";

export const KEPT_OUT_ONE_IN = 5;

/** Examples, and the heads that have something to learn from them. */
export type Material = Readonly<{ examples: readonly Example[]; heads: readonly HeadName[] }>;

/** Trains on top of the pack's heads. A head that has nothing to learn stays exactly as it is. */
export async function teach(
  materials: readonly Material[],
  taxonomy: Taxonomy,
  base: Heads,
  encoders: Encoders,
): Promise<Heads> {
  const examples = materials.flatMap((material) => material.examples);
  // A pack that was never trained uses the heads of its base, which may have another `readsClosely` setting.
  const trained = await trainHeads(examples, { ...taxonomy, readsClosely: base.readsClosely }, base, encoders);
  const learners = materials.flatMap(({ heads }) => heads);
  // Every training starts from the pack again, so learned heads need no samples to rehearse.
  const head = (name: HeadName) => ({ ...(learners.includes(name) ? trained : base)[name], memory: [] });
  return {
    ...base,
    spans: head("spans"),
    roles: head("roles"),
    addressKinds: head("addressKinds"),
    messageTypes: head("messageTypes"),
  };
}

/** Caches an encoder's results. Encoding is nearly all of the cost, and is the same for any heads. */
function memoised(encoder: Encoder): Encoder {
  const states = new Map<string, Promise<Float32Array[]>>();
  return {
    pieces: (word) => encoder.pieces(word),
    idOf: (piece) => encoder.idOf(piece),
    encode(window) {
      const known = states.get(window.join()) ?? encoder.encode(window);
      states.set(window.join(), known);
      return known;
    },
  };
}

type Tally = { right: number; expectedAndFound: number };
type Rivals<Value> = Readonly<Record<"before" | "after", Value>>;

async function tally(examples: readonly Example[], rivals: Rivals<Heads>, { labeller, embedder }: Encoders) {
  const tallies: Rivals<Tally> = {
    before: { right: 0, expectedAndFound: 0 },
    after: { right: 0, expectedAndFound: 0 },
  };
  for (const example of examples) {
    const encoders = { labeller: memoised(labeller), embedder: memoised(embedder) };
    for (const side of ["before", "after"] as const) {
      const { labels } = await evaluateHeads([example], rivals[side], encoders);
      for (const { expected, found, recall } of labels.filter(({ label }) => !label.includes("/"))) {
        tallies[side].right += Math.round(recall * expected);
        tallies[side].expectedAndFound += expected + found;
      }
    }
  }
  return tallies;
}

function scores(...tallies: readonly Rivals<Tally>[]): Rivals<number> {
  const f1 = (side: keyof Rivals<Tally>) => {
    const sum = (count: keyof Tally) => tallies.reduce((total, one) => total + one[side][count], 0);
    return rounded((2 * sum("right")) / (sum("expectedAndFound") || 1));
  };
  return { before: f1("before"), after: f1("after") };
}

export async function tryHeads(
  rivals: Rivals<Heads>,
  keptOut: Readonly<Record<"pack" | "partition", readonly Example[]>>,
  encoders: Encoders,
): Promise<Trial> {
  const pack = await tally(keptOut.pack, rivals, encoders);
  const partition = await tally(keptOut.partition, rivals, encoders);
  // Only one corrected document in five is held out, so each counts five times.
  const together = scores(pack, ...Array.from({ length: KEPT_OUT_ONE_IN }, () => partition));
  return { pack: scores(pack), partition: keptOut.partition.length > 0 ? scores(partition) : undefined, together };
}

export const isNoWorse = ({ together }: Trial): boolean => together.after >= together.before;
