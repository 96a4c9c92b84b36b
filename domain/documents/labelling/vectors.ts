/** `target += factor × source`, from `offset` in the target. */
export function addScaled(target: Float32Array, source: Float32Array, factor: number, offset = 0): void {
  for (let index = 0; index < source.length; index++) {
    target[offset + index] = (target[offset + index] ?? 0) + factor * (source[index] ?? 0);
  }
}

export function dot(vector: Float32Array, other: Float32Array, otherOffset = 0): number {
  let sum = 0;
  for (let index = 0; index < vector.length; index++) sum += (vector[index] ?? 0) * (other[otherOffset + index] ?? 0);
  return sum;
}

/** The direction of the vectors' sum, at length 1. */
export function unitMean(vectors: readonly Float32Array[]): Float32Array {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) addScaled(sum, vector, 1);
  const length = Math.sqrt(dot(sum, sum)) || 1;
  for (let index = 0; index < sum.length; index++) sum[index] = (sum[index] ?? 0) / length;
  return sum;
}

export function softmax(scores: Float32Array): Float32Array {
  const top = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - top));
  const total = odds.reduce((sum, each) => sum + each, 0);
  return odds.map((each) => each / total);
}

/** Whole numbers within ±`limit` that, times `scale`, come closest to the values. */
export function quantise(values: Float32Array, limit = 127): { scale: number; bytes: Int8Array } {
  let largest = 0;
  for (let index = 0; index < values.length; index++) largest = Math.max(largest, Math.abs(values[index] ?? 0));
  const scale = largest / limit || 1;
  const bytes = new Int8Array(values.length);
  for (let index = 0; index < values.length; index++) bytes[index] = Math.round((values[index] ?? 0) / scale);
  return { scale, bytes };
}
