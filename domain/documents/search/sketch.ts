import { addScaled, dot } from "../labelling/vectors.ts";

// A sketch keeps two bits for each dimension of a window's vector: its sign, and the sign of the residual. Summing a
// query's components with such signs takes one table look-up for every eight dimensions. Twice the first sum is roughly
// a fixed multiple of the cosine, and adding the second sum halves the error.

/** The weight of the whole part's mean vector in its score. The rest comes from its nearest window. */
export const MEAN_SHARE = 0.3;

/** The cosine to the windows' mean is the sum of the cosines to each, times this. */
export function meanWeightOf(vectors: readonly Float32Array[]): number {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) addScaled(sum, vector, 1);
  return 1 / (Math.sqrt(dot(sum, sum)) || 1);
}

export type EmbeddedPart = Readonly<{ index: number; meanWeight: number; vectors: readonly Float32Array[] }>;

/**
 * The layout of a part's header, in 32-bit words. The first bits follow it, and then the second bits. The mean weight
 * is a float.
 */
const HEADER = { index: 0, windows: 1, meanWeight: 2, words: 3 };

const wordsFor = ({ length }: Float32Array): number => Math.ceil(length / 32);

/** The sketches of some parts of one document. */
export function sketchOf(parts: readonly EmbeddedPart[]): Uint8Array {
  const all = parts.flatMap(({ vectors }) => vectors);
  const words = new Int32Array(all.reduce((sum, vector) => sum + 2 * wordsFor(vector), parts.length * HEADER.words));
  const floats = new Float32Array(words.buffer);
  let at = 0;
  for (const { index, meanWeight, vectors } of parts) {
    words[at + HEADER.index] = index;
    words[at + HEADER.windows] = vectors.length;
    floats[at + HEADER.meanWeight] = meanWeight;
    at += HEADER.words;
    for (const share of [0, 1]) {
      for (const vector of vectors) {
        // The first bit represents a component of the typical size in a unit vector.
        const step = share / Math.sqrt(vector.length);
        for (let first = 0; first < vector.length; first += 32) {
          let signs = 0;
          for (let bit = 0; bit < 32; bit++) {
            const component = vector[first + bit] ?? 0;
            signs |= Number(component > (component > 0 ? step : -step)) << bit;
          }
          words[at++] = signs;
        }
      }
    }
  }
  return new Uint8Array(words.buffer);
}

/** Scales a unit vector's sums of eight components to 16 bits, so that their table fits in the L1 cache. */
const SUM_SCALE = 10_000;

/** Below every estimate, and still a small integer. */
const LOWEST = -(2 ** 30);
const SUMS_PER_WORD = 4 * 256;

/** For each byte of a sketch, and each value that it may have, its share of the estimate. */
function sumsOf(query: Float32Array): Int16Array {
  return new Int16Array(SUMS_PER_WORD * wordsFor(query)).map((_, entry) => {
    let sum = 0;
    for (let bit = 0; bit < 8; bit++) sum += (query[8 * (entry >> 8) + bit] ?? 0) * (entry & (1 << bit) ? 1 : -1);
    return Math.round(sum * SUM_SCALE);
  });
}

/**
 * This takes nearly all of a scan's time. Reading whole words, in a separate function, makes it three times as fast.
 */
function signedSum(words: Int32Array, start: number, sums: Int16Array): number {
  let sum = 0;
  for (let at = start, row = 0; row < sums.length; row += SUMS_PER_WORD) {
    const word = words[at++] ?? 0;
    sum +=
      (sums[row | (word & 255)] ?? 0) +
      (sums[row | 256 | ((word >> 8) & 255)] ?? 0) +
      (sums[row | 512 | ((word >> 16) & 255)] ?? 0) +
      (sums[row | 768 | (word >>> 24)] ?? 0);
  }
  return sum;
}

/** The location of a document's sketch in a larger array of words. */
export type Sketch = Readonly<{ document: string; start: number; end: number }>;

export type PartOf = Readonly<{ document: string; part: number }>;

/** Where a part's header is. */
type Place = Readonly<{ words: Int32Array; floats: Float32Array; header: number }>;
type Kept = PartOf & Place & Readonly<{ estimate: number }>;

/** The first pass uses only the first bits, and keeps this many candidates for each part that is wanted. */
const ROUGH_FACTOR = 10;

/** Ties are broken by path, so that results do not depend on the order in which parts were stored. */
export const byPlace = (a: PartOf, b: PartOf): number =>
  Number(a.document > b.document) - Number(a.document < b.document) || a.part - b.part;

const nearestFirst = (a: Kept, b: Kept): number => b.estimate - a.estimate || byPlace(a, b);

/** Collects the parts whose sketches are nearest to a query. */
export class Shortlist {
  readonly #sums: Int16Array;
  /** The number of 32-bit words that hold one bit for each dimension. */
  readonly #width: number;
  readonly #length: number;
  #kept: Kept[] = [];
  #floor = Number.NEGATIVE_INFINITY;

  constructor(query: Float32Array, length: number) {
    this.#sums = sumsOf(query);
    this.#width = wordsFor(query);
    this.#length = length;
  }

  consider(words: Int32Array, sketches: readonly Sketch[]): void {
    const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
    for (const { document, start, end } of sketches) {
      for (let header = start; header < end; ) {
        const estimate = this.#estimate(words, floats, header, false);
        if (estimate >= this.#floor) {
          this.#kept.push({ document, part: words[header + HEADER.index] ?? 0, words, floats, header, estimate });
          if (this.#kept.length >= 2 * ROUGH_FACTOR * this.#length) this.#cut();
        }
        header += HEADER.words + 2 * this.#width * (words[header + HEADER.windows] ?? 0);
      }
    }
  }

  parts(): readonly PartOf[] {
    this.#cut();
    return this.#kept
      .map((one) => ({ ...one, estimate: this.#estimate(one.words, one.floats, one.header, true) }))
      .sort(nearestFirst)
      .slice(0, this.#length)
      .map(({ document, part }) => ({ document, part }));
  }

  #estimate(words: Int32Array, floats: Float32Array, header: number, byBothBits: boolean): number {
    const span = this.#width * (words[header + HEADER.windows] ?? 0);
    const first = header + HEADER.words;
    let nearest = LOWEST;
    let total = 0;
    for (let at = first; at < first + span; at += this.#width) {
      const sum = 2 * signedSum(words, at, this.#sums) + (byBothBits ? signedSum(words, at + span, this.#sums) : 0);
      nearest = Math.max(nearest, sum);
      total += sum;
    }
    return (1 - MEAN_SHARE) * nearest + MEAN_SHARE * total * (floats[header + HEADER.meanWeight] ?? 0);
  }

  #cut(): void {
    const length = ROUGH_FACTOR * this.#length;
    this.#kept = this.#kept.sort(nearestFirst).slice(0, length);
    this.#floor = this.#kept[length - 1]?.estimate ?? this.#floor;
  }
}
