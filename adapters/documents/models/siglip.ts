import { readFileSync } from "node:fs";
import { join } from "node:path";
import ort from "onnxruntime-node";
import { unitMean } from "../../../domain/documents/labelling/vectors.ts";
import { requirePackages } from "../../kernel/optional-packages.ts";
import { builtFiles } from "./catalogue.ts";
import { loading, openPieceTable, openSession } from "./encoder.ts";

const WIDTH = 768;
const SIDE = 224;
const PATCH = 16;
const PER_SIDE = SIDE / PATCH;
/** The model was trained on texts of exactly this many pieces, padded with piece 0. */
const TEXT_PIECES = 64;
const END_OF_TEXT = 1;

/** Gives a unit vector. Those of pictures and of their descriptions lie near each other. */
export type Embed<Input> = (input: Input) => Promise<Float32Array>;

async function openHalf(folder: string, threads: number): Promise<Embed<Float32Array>> {
  const session = await openSession(folder, threads);
  return async (rows) => {
    const { vectors } = await session.run({ rows: new ort.Tensor(rows, [1, rows.length / WIDTH, WIDTH]) });
    if (!(vectors?.data instanceof Float32Array)) throw new Error("The picture model returned no vector");
    return unitMean([vectors.data.subarray(-WIDTH)]);
  };
}

/** Values run from -1 to 1, and within a patch go by channel, line and column. */
async function patchesOf(jpeg: Uint8Array): Promise<Float32Array> {
  const { default: sharp } = await import("sharp");
  const resized = sharp(jpeg, { limitInputPixels: 2 ** 22 }).resize(SIDE, SIDE, { fit: "fill", kernel: "linear" });
  const pixels = await resized.removeAlpha().toColourspace("srgb").raw().toBuffer();
  const patches = new Float32Array(pixels.length);
  for (const [at, value] of pixels.entries()) {
    const [channel, x, y] = [at % 3, Math.floor(at / 3) % SIDE, Math.floor(at / 3 / SIDE)];
    const row = Math.floor(y / PATCH) * PER_SIDE + Math.floor(x / PATCH);
    patches[row * WIDTH + (channel * PATCH + (y % PATCH)) * PATCH + (x % PATCH)] = value / 127.5 - 1;
  }
  return patches;
}

export const loadPictureHalf = (folder: string, threads: number): Promise<Embed<Uint8Array>> =>
  loading(folder, async () => {
    const embed = await openHalf(folder, threads);
    return async (jpeg) => embed(await patchesOf(jpeg));
  });

export async function loadDescriptionHalf(folder: string, threads: number): Promise<Embed<string>> {
  requirePackages("Defining kinds of pictures", "@huggingface/tokenizers");
  const { Tokenizer } = await import("@huggingface/tokenizers");
  return loading(folder, async () => {
    const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, builtFiles.vocabulary), "utf8")), {});
    const [embed, lookUp] = [await openHalf(folder, threads), openPieceTable(folder, WIDTH)];
    return (text) => {
      const { ids } = tokenizer.encode(text.toLowerCase(), { add_special_tokens: false });
      const ended = [...ids.slice(0, TEXT_PIECES - 1), END_OF_TEXT];
      return embed(lookUp(Array.from({ length: TEXT_PIECES }, (_, index) => ended[index] ?? 0)));
    };
  });
}
