import { createHash } from "node:crypto";
import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { type Heads, readHeads } from "../../../domain/documents/labelling/heads-file.ts";
import { LABEL_SETS, parseTaxonomy, type Taxonomy, withBase } from "../../../domain/documents/labelling/taxonomy.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { packageFile } from "../../kernel/package-files.ts";
import { readJsonc, readText } from "../../kernel/text-files.ts";
import { gistModel, labellingModel, modelId } from "./catalogue.ts";

export type Pack = Readonly<{
  name: string;
  folder: string;
  /** The taxonomy as it is written in the pack's own file. */
  own: Taxonomy;
  /** The taxonomy with its inherited labels. */
  taxonomy: Taxonomy;
  base: Pack | undefined;
}>;

/** What a worker needs to label with a pack. `model` changes whenever the results may. */
export type PackVersion = Readonly<{ headsFile: string; headsDigest: string; model: string; taxonomy: Taxonomy }>;

export const HEADS_FILE = "heads.json";
export const ENCODERS = `${modelId(labellingModel)}+${modelId(gistModel)}`;

const invalid = (message: string) => new HeddleError("InvalidArgument", message);
export const untrained = (pack: string, why: string) =>
  invalid(`The pack ${pack} ${why}. Run: heddle pack train ${pack}`);

/** A host that reads the file meanwhile sees the old text or the new, and never a part. */
export function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}

/** The names of the packs that ship with Heddle. */
export const shippedPacks = () =>
  readdirSync(packageFile("packs")).filter((name) => existsSync(packageFile("packs", name, "taxonomy.jsonc")));

/** Skips hidden files, which macOS creates beside each file that it copies to a network share or a USB drive. */
export const exampleFilesIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^[^.].*\.txt$/i.test(name))
    .sort()
    .map((name) => join(folder, name));

/**
 * Reads a pack by its name, or by the absolute path of its folder. Throws `InvalidArgument` if it is missing or
 * invalid.
 */
export function loadPack(pack: string): Pack {
  if (!isAbsolute(pack) && !shippedPacks().includes(pack)) {
    throw invalid(`There is no pack "${pack}". Use ${shippedPacks().join(", ")}, or the path of a folder.`);
  }
  const folder = isAbsolute(pack) ? pack : packageFile("packs", pack);
  const file = join(folder, "taxonomy.jsonc");
  if (!existsSync(file)) throw invalid(`${folder} is not a pack: it has no taxonomy.jsonc.`);
  const own = parseTaxonomy(readJsonc(file), file);
  if (own.extends !== undefined && !shippedPacks().includes(own.extends)) {
    throw invalid(`${file}: "extends" must be one of ${shippedPacks().join(", ")}.`);
  }
  const base = own.extends === undefined ? undefined : loadPack(own.extends);
  return { name: basename(folder), folder, own, taxonomy: withBase(own, base?.taxonomy, file), base };
}

/** Checks that a pack has heads for its taxonomy. One that was never trained uses those of its base. */
export function trainedVersion(packName: string): PackVersion {
  const pack = loadPack(packName);
  const headsFile = [pack, pack.base]
    .flatMap((each) => (each ? [join(each.folder, HEADS_FILE)] : []))
    .find((file) => existsSync(file));
  if (!headsFile) throw untrained(packName, "has no heads");
  if (dirname(headsFile) !== resolve(pack.folder) && exampleFilesIn(join(pack.folder, "examples")).length > 0) {
    throw untrained(packName, "has examples, but has not been trained on them");
  }
  const text = readText(headsFile);
  let heads: Heads;
  try {
    heads = readHeads(text, ENCODERS);
  } catch (error) {
    throw untrained(packName, `has heads that cannot be used (${messageOf(error)})`);
  }
  for (const set of LABEL_SETS) {
    const names = Object.keys(pack.taxonomy[set]);
    const { classes } = heads[set];
    const odd = names.find((name) => !classes.includes(name)) ?? classes.find((name) => !names.includes(name));
    if (odd) throw untrained(packName, `has not been trained since "${odd}" changed in its ${set}`);
  }
  // No model reads the fields, so a change to them keeps the labels and the learned heads.
  const version = digestOf(text + JSON.stringify({ ...pack.taxonomy, fields: undefined }));
  return {
    headsFile,
    headsDigest: digestOf(text),
    model: `${modelId(labellingModel)}/${pack.name}@${version}`,
    taxonomy: pack.taxonomy,
  };
}

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 12);
const cachedHeads = new LRUCache<string, Heads>({ max: 8 });

export function headsOf({ headsFile, headsDigest }: PackVersion): Heads {
  const cached = cachedHeads.get(headsDigest);
  if (cached) return cached;
  const text = readText(headsFile);
  if (digestOf(text) !== headsDigest) {
    throw new HeddleError("Unavailable", `${headsFile} changed while it was in use. Try again.`);
  }
  const heads = readHeads(text, ENCODERS);
  cachedHeads.set(headsDigest, heads);
  return heads;
}
