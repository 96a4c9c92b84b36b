import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Encoders } from "../../../domain/documents/labelling/encoder.ts";
import { calibrateHeads, type Evaluation, evaluateHeads } from "../../../domain/documents/labelling/evaluation.ts";
import { parseExamples, parsePhrases, type Template } from "../../../domain/documents/labelling/example-files.ts";
import { type Example, renderExample } from "../../../domain/documents/labelling/examples.ts";
import { writeHeads } from "../../../domain/documents/labelling/heads-file.ts";
import { LABEL_SETS } from "../../../domain/documents/labelling/taxonomy.ts";
import { trainHeads } from "../../../domain/documents/labelling/training.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { readText } from "../../kernel/text-files.ts";
import { createFakeValues } from "./fake-values.ts";
import {
  ENCODERS,
  exampleFilesIn,
  HEADS_FILE,
  headsOf,
  loadPack,
  type Pack,
  replaceFile,
  trainedVersion,
} from "./packs.ts";

export type Trained = Readonly<{ examples: number; headsFile: string }>;

/** Each example is rendered this many times, with different names, frames and layouts. */
const DRAWS = { training: 4, evaluation: 3 };

/** Most words of a long example are the same in every copy, so it is rendered only until the copies have this length. */
const DRAWN_LENGTH = 1_600;

export async function train(packName: string, encoders: Encoders): Promise<Trained> {
  const pack = loadPack(packName);
  const templates = [...taxonomyExamples(pack), ...templatesIn(join(pack.folder, "examples"))];
  const base = pack.base && headsOf(trainedVersion(pack.base.name));
  const forNames = pack.own.learnsNamesFrom
    .map((name) => loadPack(name))
    .flatMap((other) => draw(templatesIn(join(other.folder, "examples")), other, 1));
  const trained = await trainHeads(draw(templates, pack, DRAWS.training), pack.taxonomy, base, encoders, forNames);
  const keptOut = draw(templatesIn(join(pack.folder, "kept-out")), pack, DRAWS.evaluation);
  const heads = await calibrateHeads(keptOut, trained, encoders);
  const headsFile = join(pack.folder, HEADS_FILE);
  replaceFile(headsFile, writeHeads(heads, ENCODERS));
  return { examples: templates.length, headsFile };
}

export function evaluate(packName: string, folder: string | undefined, encoders: Encoders): Promise<Evaluation> {
  const pack = loadPack(packName);
  const source = folder ?? join(pack.folder, "kept-out");
  const templates = templatesIn(source);
  if (templates.length === 0) {
    throw new HeddleError("InvalidArgument", `${source} has no .txt file of labelled examples. See docs/models.md.`);
  }
  return evaluateHeads(draw(templates, pack, DRAWS.evaluation), headsOf(trainedVersion(packName)), encoders);
}

export const templatesIn = (folder: string): Template[] =>
  exampleFilesIn(folder).flatMap((file) => parseExamples(readText(file), file));

const taxonomyExamples = ({ own, folder }: Pack): Template[] =>
  LABEL_SETS.flatMap((set) =>
    Object.entries(own[set]).flatMap(([name, { examples }]) =>
      examples.map((body) => ({
        source: `${join(folder, "taxonomy.jsonc")}, ${set}.${name}`,
        language: "en" as const,
        messageType: set === "messageTypes" ? name : undefined,
        frame: undefined,
        parties: [],
        body,
      })),
    ),
  );

function phrasesOf(pack: Pack | undefined): [string, string[]][] {
  if (!pack) return [];
  const file = join(pack.folder, "phrases.txt");
  return [...phrasesOf(pack.base), ...(existsSync(file) ? parsePhrases(readText(file), file) : [])];
}

/** Seeded by each example's text, so that adding one example leaves the others as they were. */
export function draw(templates: readonly Template[], pack: Pack, times: number): Example[] {
  const phrases = new Map(phrasesOf(pack));
  return templates.flatMap((template) => {
    const drawn = Array.from({ length: Math.min(times, Math.ceil(DRAWN_LENGTH / template.body.length)) }, (_, index) =>
      renderExample(template, phrases, pack.taxonomy, createFakeValues(template.language, `${index} ${template.body}`)),
    );
    return [...new Map(drawn.map((example) => [example.text, example])).values()];
  });
}
