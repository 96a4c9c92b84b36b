import { join } from "node:path";
import type { Encoders } from "../../../domain/documents/labelling/encoder.ts";
import { exampleError, type Template } from "../../../domain/documents/labelling/example-files.ts";
import type { Example } from "../../../domain/documents/labelling/examples.ts";
import { readHeads, writeHeads } from "../../../domain/documents/labelling/heads-file.ts";
import type { Taxonomy } from "../../../domain/documents/labelling/taxonomy.ts";
import { within } from "../../../domain/documents/learning/corrected-example.ts";
import { isNoWorse, type Material, teach, tryHeads } from "../../../domain/documents/learning/teaching.ts";
import { type Term, withTerms } from "../../../domain/documents/taxonomy/term.ts";
import type { Trained, Training } from "../../../services/documents/ports/learning.ts";
import { draw, templatesIn } from "./pack-tasks.ts";
import { ENCODERS, headsOf, loadPack, type Pack, trainedVersion } from "./packs.ts";

/** Each of a term's examples is rendered this many times, with different invented names. */
const DRAWS = 4;

const templatesOf = (term: Term): Template[] =>
  ("removed" in term ? [] : term.examples).map((body, index) => ({
    source: `Example ${index + 1} of ${term.name}`,
    language: "en",
    messageType: term.set === "messageTypes" ? term.name : undefined,
    frame: undefined,
    parties: [],
    body,
  }));

export function checkExamples(packName: string, taxonomy: Taxonomy, term: Term): void {
  const pack = { ...loadPack(packName), taxonomy };
  const blank = term.set === "roles" ? term.name : `@${term.name}`;
  for (const template of templatesOf(term)) {
    const entities = draw([template], pack, DRAWS).flatMap((example) => example.entities);
    if (term.set === "messageTypes" || entities.some(({ classes }) => classes.includes(term.name))) continue;
    throw exampleError(
      template.source,
      `mark the place with {${blank}}, or with {${blank}=the text that stands there}`,
    );
  }
}

/** An example may use a label that has been removed since it was checked. That label is then left out. */
function examplesOf(term: Term, pack: Pack, taxonomy: Taxonomy): Example[] {
  const templates = templatesOf(term);
  const names = [term.name, ...templates.flatMap(({ body }) => body.match(/[a-z]+(?:-[a-z]+)*/g) ?? [])];
  const any = Object.fromEntries(names.map((name) => [name, { description: "", examples: [] }]));
  const lenient = { ...taxonomy, roles: any, addressKinds: any, messageTypes: any };
  return draw(templates, { ...pack, taxonomy: lenient }, DRAWS).map((example) => within(taxonomy, example));
}

/** Every training runs a trial, so it uses about this many characters of the pack's held-out examples at most. */
const TRIAL_LENGTH_MAX = 16_000;

/** A pack without held-out examples is evaluated on those of its base. */
function keptOutOf(pack: Pack): Example[] {
  const templates = templatesIn(join(pack.folder, "kept-out"));
  const oneIn = Math.ceil(templates.reduce((sum, { body }) => sum + body.length, 0) / TRIAL_LENGTH_MAX);
  const own = draw(
    templates.filter((_, index) => index % oneIn === 0),
    pack,
    1,
  );
  return own.length === 0 && pack.base ? keptOutOf(pack.base) : own;
}

export async function learn(training: Training, encoders: Encoders): Promise<Trained> {
  const { terms, corrected, incumbent } = training;
  const pack = loadPack(training.pack);
  const base = headsOf(trainedVersion(training.pack));
  const taxonomy = withTerms(pack.taxonomy, terms);
  const known = (examples: readonly Example[]) => examples.map((example) => within(taxonomy, example));
  const ofTerms = terms.map((term): Material => ({ examples: examplesOf(term, pack, taxonomy), heads: [term.set] }));
  const taught = async (materials: readonly Material[]) =>
    writeHeads(await teach(materials, taxonomy, base, encoders), ENCODERS);

  const fallback = !incumbent && terms.length > 0 ? await taught(ofTerms) : undefined;
  if (corrected.examples.length === 0) return { heads: fallback };
  const candidate = await taught([...ofTerms, { ...corrected, examples: known(corrected.examples) }]);
  // Both are evaluated in their stored form, with rounded weights.
  const rival = incumbent ?? fallback;
  const trial = await tryHeads(
    { before: rival ? readHeads(rival, ENCODERS) : base, after: readHeads(candidate, ENCODERS) },
    { pack: known(keptOutOf(pack)), partition: known(training.keptOut) },
    encoders,
  );
  return { heads: isNoWorse(trial) ? candidate : fallback, trial };
}
