import { openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import ort from "onnxruntime-node";
import type { Encoder } from "../../../domain/documents/labelling/encoder.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { builtFiles } from "./catalogue.ts";
import { createTokenizer, type Vocabulary } from "./tokenizer.ts";

/** A few thousand words make up most of any text, and splitting one takes dozens of look-ups, so they are cached. */
const KNOWN_WORDS_MAX = 10_000;

export async function loading<Model>(folder: string, work: () => Promise<Model>): Promise<Model> {
  try {
    return await work();
  } catch (error) {
    const advice = "If its files are damaged, delete that folder, and the model will be downloaded again.";
    throw new HeddleError("Unavailable", `Could not load the model in ${folder}: ${messageOf(error)}. ${advice}`);
  }
}

export const openSession = (folder: string, threads: number) =>
  ort.InferenceSession.create(join(folder, builtFiles.graph), {
    intraOpNumThreads: threads,
    // The graph's operators are already fused, and windows vary in length.
    graphOptimizationLevel: "disabled",
    enableMemPattern: false,
    extra: { session: { intra_op: { allow_spinning: "0" } } },
  });

/** Returns a function that reads the vectors of some pieces, one after another. */
export function openPieceTable(folder: string, width: number): (ids: readonly number[]) => Float32Array {
  const table = openSync(join(folder, builtFiles.pieceTable), "r");
  const record = new Int8Array(4 + width);
  const recordView = new DataView(record.buffer);

  return (ids) => {
    const vectors = new Float32Array(ids.length * width);
    for (const [row, id] of ids.entries()) {
      if (readSync(table, record, 0, record.length, id * record.length) < record.length) {
        throw new HeddleError(
          "Unavailable",
          `The model in ${folder} is cut short. Delete that folder, and the model will be downloaded again.`,
        );
      }
      const scale = recordView.getFloat32(0, true);
      for (let column = 0; column < width; column++) vectors[row * width + column] = scale * (record[4 + column] ?? 0);
    }
    return vectors;
  };
}

/** Loads a built model for the life of the process. */
export const loadEncoder = (folder: string, threads: number): Promise<Encoder> =>
  loading(folder, () => load(folder, threads));

async function load(folder: string, threads: number): Promise<Encoder> {
  const vocabulary: Vocabulary & { width: number } = JSON.parse(
    readFileSync(join(folder, builtFiles.vocabulary), "utf8"),
  );
  const { width } = vocabulary;
  const { frame, pieces, idOf } = createTokenizer(vocabulary);
  const known = new LRUCache<string, readonly number[]>({ max: KNOWN_WORDS_MAX, memoMethod: (word) => pieces(word) });
  const session = await openSession(folder, threads);
  const lookUp = openPieceTable(folder, width);

  return {
    pieces: (word) => known.memo(word),
    idOf,
    async encode(window) {
      const ids = [frame[0], ...window, frame[1]];
      const { states } = await session.run({
        pieces: new ort.Tensor(lookUp(ids), [1, ids.length, width]),
        positions: new ort.Tensor(Int32Array.from(ids.keys()), [1, ids.length]),
      });
      const values = states?.data;
      if (!(values instanceof Float32Array)) throw new Error("The encoder returned no states");
      return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
    },
  };
}
