import { type Head, type Sample, score } from "./head.ts";
import { activations, adjust, HIDDEN, type HiddenLayer, type Neighbourhood, UNITS } from "./hidden-layer.ts";
import { addScaled, softmax } from "./vectors.ts";

export type Schedule = Readonly<{
  epochs: number;
  rate: number;
  /** The share of its distance from the starting head that a weight loses in an epoch, at the full rate. */
  decay: number;
  /** The chance that a feature is hidden from a step, so that the head relies on no single one. */
  dropout: number;
  /** A new fact gets weights only if this many samples have it. */
  occurrencesMin: number;
  rememberedPerClass: number;
  /**
   * The margin by which a class that the starting head lacks must win on its own samples. Without a margin it would
   * stop learning at a narrow win, and lose wherever a document also holds evidence for the old classes.
   */
  newClassMargin: number;
}>;

/** Smaller gradients have no real effect, and most are smaller, so they are skipped. */
const GRADIENT_MIN = 0.002;
const STEPS_MIN = 600;
/** Most words are plainly no names. A sample that changed nothing is tried again in only this share of the epochs. */
const SETTLED_SHARE = 0.3;

const UNIT_DROPOUT = 0.2;

/** A sample whose `inputs` also go through the layer. */
export type DeepSample = Sample & Readonly<{ inputs?: Neighbourhood | undefined }>;

export const throughLayer = ({ inputs, ...sample }: DeepSample, layer: HiddenLayer | undefined): Sample =>
  inputs && layer ? { ...sample, features: [...sample.features, activations(layer, inputs)] } : sample;

/**
 * Softmax regression by stochastic gradient descent, starting from an earlier head if there is one. A `layer` is
 * trained along with the head, in place.
 */
export function fit(
  classes: readonly string[],
  fresh: readonly DeepSample[],
  schedule: Schedule,
  from?: Head,
  layer?: HiddenLayer,
): Head {
  const random = seededRandom();
  const remembered = (from?.memory ?? []).filter((sample) => sample.classes.some((name) => classes.includes(name)));
  const start = carriedOver(classes, from);
  const weights = new Map([...start].map(([name, rows]) => [name, rows.slice()]));
  const occurrences = new Map<string, number>();
  for (const { features } of fresh) {
    for (const { name, vector } of features) {
      occurrences.set(name, (occurrences.get(name) ?? 0) + 1);
      const common = vector.length > 1 || (occurrences.get(name) ?? 0) >= schedule.occurrencesMin;
      if (common && !weights.has(name)) weights.set(name, new Float32Array(classes.length * vector.length));
    }
  }

  if (layer) weights.set(HIDDEN, new Float32Array(classes.length * UNITS));

  const isNew = (name: string) => from !== undefined && !from.classes.includes(name);
  const all: DeepSample[] = fresh.length > 0 ? [...fresh, ...remembered] : [];
  // A handful of samples needs more passes than a pack does to be learned as well.
  const samples = Array.from({ length: Math.ceil(STEPS_MIN / (all.length || STEPS_MIN)) }, () => all).flat();
  const settled = new Set<Sample>();
  for (let epoch = 0; epoch < schedule.epochs; epoch++) {
    const pace = 1 - epoch / schedule.epochs;
    for (const sample of shuffled(samples, random)) {
      if (settled.has(sample) && random() >= SETTLED_SHARE) continue;
      settled.add(sample);
      const features = sample.features.filter(() => random() >= schedule.dropout);
      const { inputs } = sample;
      const hidden = layer && inputs && activations(layer, inputs, UNIT_DROPOUT, random);
      const unitSteps = hidden && new Float32Array(UNITS);
      if (hidden) features.push(hidden);
      const boost = 1 / (1 - schedule.dropout);
      const margin = (name = "") => (isNew(name) && sample.classes.includes(name) ? schedule.newClassMargin : 0);
      const scores = score({ classes, weights }, features);
      const chances = softmax(scores.map((each, index) => each * boost - margin(classes[index])));
      // If several classes are correct, each one's target is proportional to its current probability.
      const right = chances.map((chance, index) => (sample.classes.includes(classes[index] ?? "") ? chance + 1e-9 : 0));
      const rightTotal = right.reduce((sum, each) => sum + each, 0);
      for (const [index, chance] of chances.entries()) {
        const gradient = (right[index] ?? 0) / rightTotal - chance;
        if (Math.abs(gradient) < GRADIENT_MIN) continue;
        settled.delete(sample);
        const step = schedule.rate * pace * gradient;
        const ofUnits = unitSteps && weights.get(HIDDEN)?.subarray(index * UNITS, (index + 1) * UNITS);
        if (ofUnits) addScaled(unitSteps, ofUnits, step);
        for (const { name, vector, weight } of features) {
          const rows = weights.get(name);
          if (rows) addScaled(rows, vector, step * weight, index * vector.length);
        }
      }
      if (hidden && unitSteps && !settled.has(sample)) adjust(layer, inputs, hidden.vector, unitSteps);
    }
    for (const [name, rows] of weights) {
      const anchor = start.get(name);
      addScaled(rows, rows, -schedule.decay * pace);
      if (anchor) addScaled(rows, anchor, schedule.decay * pace);
    }
  }

  const candidates = shuffled(all.length > 0 ? all : remembered, random);
  const memory = classes.flatMap((name) =>
    candidates.filter((sample) => sample.classes[0] === name).slice(0, schedule.rememberedPerClass),
  );
  return { classes, weights, memory: memory.map((sample) => throughLayer(sample, layer)) };
}

/** The earlier head's weights, in the order of the new classes. A new class starts at zero. */
function carriedOver(classes: readonly string[], from: Head | undefined): Map<string, Float32Array> {
  const weights = new Map<string, Float32Array>();
  for (const [name, rows] of from?.weights ?? []) {
    const width = rows.length / (from?.classes.length ?? 1);
    const moved = new Float32Array(classes.length * width);
    for (const [index, each] of classes.entries()) {
      const earlier = from?.classes.indexOf(each) ?? -1;
      if (earlier >= 0) moved.set(rows.subarray(earlier * width, (earlier + 1) * width), index * width);
    }
    weights.set(name, moved);
  }
  return weights;
}

/** The Lehmer generator of Park and Miller, always from the same seed. */
export function seededRandom(): () => number {
  let state = 20_240_229;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const shuffled = <Item>(items: readonly Item[], random: () => number): Item[] =>
  items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
