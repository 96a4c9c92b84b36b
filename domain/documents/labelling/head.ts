import { dot, softmax } from "./vectors.ts";

/** A named input of a head: an encoder's vector, or a boolean fact. It is scaled by `weight`. */
export type Feature = Readonly<{ name: string; vector: Float32Array; weight: number }>;

/** A training sample. Any one of `classes` is a correct answer. */
export type Sample = Readonly<{ features: readonly Feature[]; classes: readonly string[] }>;

/** A linear classifier. Features have names, so a head can take on new features and classes without losing any. */
export type Head = Readonly<{
  classes: readonly string[];
  /** For each feature, one row for each class. */
  weights: ReadonlyMap<string, Float32Array>;
  /** A few training samples of each class, which later training rehearses in place of the whole pack. */
  memory: readonly Sample[];
}>;

export const TRUE = Float32Array.of(1);
export const fact = (name: string, weight = 1): Feature => ({ name, vector: TRUE, weight });

export const scaled = (features: readonly Feature[], factor: number): Feature[] =>
  features.map((feature) => ({ ...feature, weight: feature.weight * factor }));

/** One score for each class. Scores are additive, so two lists of features can be scored separately and summed. */
export function score(head: Pick<Head, "classes" | "weights">, features: readonly Feature[]): Float32Array {
  const scores = new Float32Array(head.classes.length);
  for (const { name, vector, weight } of features) {
    const rows = head.weights.get(name);
    for (let index = 0; rows && index < scores.length; index++) {
      scores[index] = (scores[index] ?? 0) + weight * dot(vector, rows, index * vector.length);
    }
  }
  return scores;
}

export const rounded = (confidence: number): number => Math.round(confidence * 1_000) / 1_000;

export function chancesOf(head: Head, scores: Float32Array): Map<string, number> {
  const chances = softmax(scores);
  return new Map(head.classes.map((name, index) => [name, chances[index] ?? 0]));
}

export function bestClass(head: Head, scores: Float32Array): { name: string; confidence: number } {
  const chances = softmax(scores);
  const best = Math.max(...chances);
  return { name: head.classes[chances.indexOf(best)] ?? "", confidence: rounded(best) };
}
