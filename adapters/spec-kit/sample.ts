import { existsSync } from "node:fs";
import { join } from "node:path";
import { HeddleError } from "../../domain/errors.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { type Expected, expectedSchema } from "../../domain/spec-kit/expected.ts";
import { loadPack } from "../models/packs.ts";
import { readJsonc } from "../text-files.ts";

/** A pack's documents, and what an ingest must find in them. */
export type Sample = Expected & Readonly<{ corpus: string }>;

export function readSample(pack: string | undefined): Sample {
  if (pack === undefined) throw new HeddleError("InvalidArgument", "The scenario names no pack.");
  const { folder } = loadPack(pack);
  const [file, corpus] = [join(folder, "expected.jsonc"), join(folder, "corpus")];
  const absent = [file, corpus].find((path) => !existsSync(path));
  if (absent) throw new HeddleError("InvalidArgument", `A scenario needs ${absent}, which docs/packs.md describes.`);
  return { ...parseArgument(expectedSchema, readJsonc(file), file), corpus };
}
