import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Expected, expectedSchema } from "../../../domain/extensions/spec-kit/expected.ts";
import { loadPack } from "../../documents/public.ts";
import { HeddleError, parseArgument, readJsonc } from "../../kernel/public.ts";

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
