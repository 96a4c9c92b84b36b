import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { storedVector } from "../../../domain/documents/labelling/heads-file.ts";
import { type PictureKind, parsePictureDescriptions } from "../../../domain/documents/labelling/picture-kinds.ts";
import { unitMean } from "../../../domain/documents/labelling/vectors.ts";
import { DEFAULT_PACK } from "../../../services/documents/ports/models.ts";
import { readJsonc } from "../../kernel/text-files.ts";
import { descriptionModel, modelId, pictureModel } from "./catalogue.ts";
import { digestOf, loadPack, type Pack, replaceFile, untrained } from "./packs.ts";

const KINDS_FILE = "pictures.jsonc";
const VECTORS_FILE = "picture-vectors.json";

/** Each vector is stored under a digest of the model and the descriptions, so a changed kind has none. */
const vectorsSchema = z.record(z.string(), storedVector);

/** The kinds in the pack's own file. Those that have not been trained lack a vector. */
function ownKinds({ folder }: Pack) {
  const [file, vectorsFile] = [join(folder, KINDS_FILE), join(folder, VECTORS_FILE)];
  if (!existsSync(file)) return [];
  const vectors = existsSync(vectorsFile) ? vectorsSchema.safeParse(readJsonc(vectorsFile)).data : undefined;
  return Object.entries(parsePictureDescriptions(readJsonc(file), file)).map(([name, descriptions]) => {
    const key = digestOf(JSON.stringify([modelId(descriptionModel), descriptions]));
    return { name, descriptions, key, vector: vectors?.[key] };
  });
}

export const lacksPictureVectors = (pack: Pack): boolean => ownKinds(pack).some(({ vector }) => !vector);

/** Embeds the kinds that are new or changed. */
export async function trainPictureKinds(pack: Pack, embed: (text: string) => Promise<Float32Array>): Promise<void> {
  const vectors: Record<string, Float32Array> = {};
  for (const { key, descriptions, vector } of ownKinds(pack)) {
    const ofDescriptions: Float32Array[] = [];
    for (const description of vector ? [] : descriptions) ofDescriptions.push(await embed(description));
    vectors[key] = vector ?? unitMean(ofDescriptions);
  }
  replaceFile(join(pack.folder, VECTORS_FILE), `${JSON.stringify(vectorsSchema.encode(vectors), null, 2)}\n`);
}

/** A kind is only as likely as the others are unlikely, so even a pack that extends no other has the default kinds. */
function kindsOf(pack: Pack, packName: string): readonly PictureKind[] {
  const isRoot = pack.folder === loadPack(DEFAULT_PACK).folder;
  const inherited = isRoot ? [] : kindsOf(pack.base ?? loadPack(DEFAULT_PACK), packName);
  const own = ownKinds(pack).map(({ name, descriptions, vector }) => {
    if (!vector) throw untrained(packName, `has not been trained since "${name}" changed in its ${KINDS_FILE}`);
    return { name, descriptions, vector };
  });
  return [...new Map([...inherited, ...own].map((kind) => [kind.name, kind])).values()];
}

/** `version` changes whenever a picture's description may. */
export type PackPictures = Readonly<{ version: string; kinds: readonly PictureKind[] }>;

export function picturesOf(packName: string): PackPictures {
  const kinds = kindsOf(loadPack(packName), packName);
  const digest = digestOf(JSON.stringify(kinds.map(({ name, descriptions }) => [name, descriptions])));
  return { version: `${modelId(pictureModel)}/${digest}`, kinds };
}
