import { z } from "zod";
import { HeddleError } from "../../kernel/errors.ts";
import { captionOf, type Picture } from "../document/picture.ts";
import { rounded } from "./head.ts";
import { dot, softmax } from "./vectors.ts";

/** The descriptions of each kind, by its name. */
export type PictureDescriptions = Readonly<Record<string, readonly string[]>>;

/** `vector` is the mean direction of the descriptions' vectors. */
export type PictureKind = Readonly<{ name: string; descriptions: readonly string[]; vector: Float32Array }>;

const descriptionsSchema = z.record(
  z.string().regex(/^[a-z]+(?:-[a-z]+)*$/),
  z.array(z.string().trim().min(1).max(200)).min(1).max(10),
);

export function parsePictureDescriptions(value: unknown, source: string): PictureDescriptions {
  const parsed = descriptionsSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const rule = "Give each kind a name of lower-case words joined by hyphens, and a list of 1 to 10 descriptions";
  throw new HeddleError("InvalidArgument", `${source} is not valid. ${rule}:\n${z.prettifyError(parsed.error)}`);
}

/** The factor on cosines that SigLIP 2 learned. */
const SHARPNESS = 112.7;

/**
 * The likeliest kind is always given, since search cannot find a picture without one. Further kinds must reach this
 * confidence.
 */
const CONFIDENCE_MIN = 0.15;
const LABELS_MAX = 3;

/** Compares a picture's vector with those of the kinds. The caption holds the descriptions of the likeliest ones. */
export function kindsOfPicture(vector: Float32Array, kinds: readonly PictureKind[]): Omit<Picture, "model"> {
  const chances = softmax(Float32Array.from(kinds, (kind) => SHARPNESS * dot(vector, kind.vector)));
  const likely = kinds
    .map((kind, at) => ({ ...kind, confidence: rounded(chances[at] ?? 0) }))
    .sort((a, b) => b.confidence - a.confidence)
    .slice(0, LABELS_MAX)
    .filter(({ confidence }, rank) => rank === 0 || confidence >= CONFIDENCE_MIN);
  return {
    caption: captionOf(`Picture: ${likely.map(({ descriptions }) => descriptions.join("; ")).join(". ")}`),
    labels: likely.map(({ name, confidence }) => ({ name, confidence })),
  };
}
