/** A BERT model whose weights are never trained here. */
export interface Encoder {
  /** The ids of a word's pieces. */
  pieces(word: string): readonly number[];
  /** Ids rise as pieces get rarer. */
  idOf(piece: string): number | undefined;
  /**
   * Returns the states of the opening marker, each piece and the closing marker. The search model returns only the
   * first.
   */
  encode(window: readonly number[]): Promise<Float32Array[]>;
}

/** The labeller encodes each word in its context, and the embedder encodes the meaning of a passage. */
export type Encoders = Readonly<{ labeller: Encoder; embedder: Encoder }>;

/** Packs runs of items, such as sentences, into windows. A run is cut only if it is too long for any window. */
export function packWindows<Item extends { pieces: readonly number[] }>(
  runs: readonly (readonly Item[])[],
  piecesMax: number,
): Item[][] {
  const windows: Item[][] = [];
  let room = 0;
  for (const run of runs) {
    const size = run.reduce((sum, item) => sum + item.pieces.length, 0);
    if (size > room && size <= piecesMax) room = -1;
    for (const item of run) {
      if (item.pieces.length > room || windows.length === 0) {
        windows.push([]);
        room = piecesMax;
      }
      windows.at(-1)?.push(item);
      room -= item.pieces.length;
    }
  }
  return windows;
}
