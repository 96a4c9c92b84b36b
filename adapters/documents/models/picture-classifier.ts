import { readFileSync } from "node:fs";
import { join } from "node:path";
import ort from "onnxruntime-node";
import sharp from "sharp";
import type { Picture } from "../../../domain/documents/document/picture.ts";
import { rounded } from "../../../domain/documents/labelling/head.ts";
import { softmax } from "../../../domain/documents/labelling/vectors.ts";
import { builtFiles } from "./catalogue.ts";
import { loading, openSession } from "./encoder.ts";

const SIDE = 224;
const PATCH = 16;
const PER_SIDE = SIDE / PATCH;
const PATCH_VALUES = 3 * PATCH * PATCH;
const ROWS = 1 + PER_SIDE * PER_SIDE;

/**
 * The likeliest class is always returned, since search cannot find a picture without one. Further classes must reach
 * this confidence.
 */
const CONFIDENCE_MIN = 0.1;
const LABELS_MAX = 3;

/** Values run from -1 to 1, and within a patch go by channel, line and column. */
async function patchesOf(jpeg: Uint8Array): Promise<Float32Array> {
  const resized = sharp(jpeg, { limitInputPixels: 2 ** 22 }).resize(SIDE, SIDE, { fit: "fill", kernel: "linear" });
  const pixels = await resized.removeAlpha().toColourspace("srgb").raw().toBuffer();
  const patches = new Float32Array(ROWS * PATCH_VALUES);
  for (const [at, value] of pixels.entries()) {
    const [channel, x, y] = [at % 3, Math.floor(at / 3) % SIDE, Math.floor(at / 3 / SIDE)];
    const row = 1 + Math.floor(y / PATCH) * PER_SIDE + Math.floor(x / PATCH);
    patches[row * PATCH_VALUES + (channel * PATCH + (y % PATCH)) * PATCH + (x % PATCH)] = value / 127.5 - 1;
  }
  return patches;
}

export type Classifier = (jpeg: Uint8Array) => Promise<Omit<Picture, "model">>;

export const loadClassifier = (folder: string, threads: number): Promise<Classifier> =>
  loading(folder, async () => {
    const classes: readonly string[] = JSON.parse(readFileSync(join(folder, builtFiles.vocabulary), "utf8"));
    const session = await openSession(folder, threads);
    return async (jpeg) => {
      const { scores } = await session.run({ patches: new ort.Tensor(await patchesOf(jpeg), [1, ROWS, PATCH_VALUES]) });
      if (!(scores?.data instanceof Float32Array)) throw new Error("The picture model returned no scores");
      const chances = softmax(scores.data.subarray(0, classes.length));
      const likely = classes
        .map((synonyms, at) => ({ synonyms, confidence: rounded(chances[at] ?? 0) }))

        .sort((a, b) => b.confidence - a.confidence)
        .slice(0, LABELS_MAX)
        .filter(({ confidence }, rank) => rank === 0 || confidence >= CONFIDENCE_MIN);
      return {
        caption: `Picture: ${likely.map(({ synonyms }) => synonyms).join("; ")}`,
        labels: likely.map(({ synonyms, confidence }) => ({ name: synonyms.replace(/,.*/, ""), confidence })),
      };
    };
  });
