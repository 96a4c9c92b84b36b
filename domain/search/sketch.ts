import { addScaled, dot } from "../labelling/vectors.ts";

// A sketch keeps one bit for each dimension of a window's vector: its sign. The sum of a query's components, each with
// that sign, is close to a fixed multiple of the cosine, and takes one look-up for every eight dimensions.

/** How much the sense of the whole part counts, beside that of its nearest window. */
export const MEAN_SHARE = 0.3;

/** The cosine to the windows' mean is the sum of the cosines to each, times this. */
export function meanWeightOf(vectors: readonly Float32Array[]): number {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) addScaled(sum, vector, 1);
  return 1 / (Math.sqrt(dot(sum, sum)) || 1);
}

export type EmbeddedPart = Readonly<{ index: number; meanWeight: number; vectors: readonly Float32Array[] }>;

/** Before each part's bits: its index and its number of windows as 32-bit integers, and its mean weight as a float. */
const HEADER = { index: 0, windows: 4, meanWeight: 8, bytes: 12 };

const bytesFor = ({ length }: Float32Array): number => Math.ceil(length / 8);

/** The sketches of some parts of one document. */
export function sketchOf(parts: readonly EmbeddedPart[]): Uint8Array {
  const all = parts.flatMap(({ vectors }) => vectors);
  const bytes = new Uint8Array(all.reduce((sum, vector) => sum + bytesFor(vector), parts.length * HEADER.bytes));
  const view = new DataView(bytes.buffer);
  let at = 0;
  for (const { index, meanWeight, vectors } of parts) {
    view.setUint32(at + HEADER.index, index, true);
    view.setUint32(at + HEADER.windows, vectors.length, true);
    view.setFloat32(at + HEADER.meanWeight, meanWeight, true);
    at += HEADER.bytes;
    for (const vector of vectors) {
      for (let first = 0; first < vector.length; first += 8) {
        let signs = 0;
        for (let bit = 0; bit < 8; bit++) signs |= Number((vector[first + bit] ?? 0) > 0) << bit;
        bytes[at++] = signs;
      }
    }
  }
  return bytes;
}

/** Scales a unit vector's sums of eight components to 16 bits, so that their table fits a processor's first cache. */
const SUM_SCALE = 10_000;

/** For each byte of a sketch, and each value that it may have, its share of the estimate. */
function sumsOf(query: Float32Array): Int16Array {
  return new Int16Array(256 * bytesFor(query)).map((_, entry) => {
    let sum = 0;
    for (let bit = 0; bit < 8; bit++) sum += (query[8 * (entry >> 8) + bit] ?? 0) * (entry & (1 << bit) ? 1 : -1);
    return Math.round(sum * SUM_SCALE);
  });
}

/** What `sketchOf` gave for a document, as a stretch of a larger buffer. */
export type Sketch = Readonly<{ document: string; start: number; end: number }>;

export type PartOf = Readonly<{ document: string; part: number }>;

/** Ties go by path, so that the order in which parts were stored changes no answer. */
export const byPlace = (a: PartOf, b: PartOf): number =>
  Number(a.document > b.document) - Number(a.document < b.document) || a.part - b.part;

/** The parts that seem nearest to a query, of all whose sketches it is shown. */
export class Shortlist {
  readonly #sums: Int16Array;
  readonly #length: number;
  #kept: (PartOf & Readonly<{ estimate: number }>)[] = [];
  #floor = Number.NEGATIVE_INFINITY;

  constructor(query: Float32Array, length: number) {
    this.#sums = sumsOf(query);
    this.#length = length;
  }

  consider(bytes: Uint8Array, sketches: readonly Sketch[]): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const sums = this.#sums;
    for (const { document, start, end } of sketches) {
      for (let at = start; at < end; ) {
        const header = at;
        let nearest = Number.NEGATIVE_INFINITY;
        let total = 0;
        at += HEADER.bytes;
        for (let left = view.getUint32(header + HEADER.windows, true); left > 0 && at < end; left--) {
          let sum = 0;
          for (let row = 0; row < sums.length; row += 256) sum += sums[row + (bytes[at++] ?? 0)] ?? 0;
          nearest = Math.max(nearest, sum);
          total += sum;
        }
        const mean = total * view.getFloat32(header + HEADER.meanWeight, true);
        const estimate = (1 - MEAN_SHARE) * nearest + MEAN_SHARE * mean;
        if (estimate < this.#floor) continue;
        this.#kept.push({ document, part: view.getUint32(header + HEADER.index, true), estimate });
        if (this.#kept.length >= 2 * this.#length) this.#cut();
      }
    }
  }

  parts(): readonly PartOf[] {
    this.#cut();
    return this.#kept.map(({ document, part }) => ({ document, part }));
  }

  #cut(): void {
    this.#kept = this.#kept.sort((a, b) => b.estimate - a.estimate || byPlace(a, b)).slice(0, this.#length);
    this.#floor = this.#kept[this.#length - 1]?.estimate ?? this.#floor;
  }
}
