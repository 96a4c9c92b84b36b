import type { Encoder } from "./encoder.ts";
import type { Example, LabelledEntity } from "./examples.ts";
import { type DeepSample, fit, type Schedule, seededRandom, throughLayer } from "./fit.ts";
import { type HiddenLayer, randomLayer } from "./hidden-layer.ts";
import { type ReadWord, readWords } from "./reading.ts";
import { splitSections } from "./sections.ts";
import { forLayer, type NameFinder, neighbourhoodOf, rangesOf, TAGS, type WordRange, wordFeatures } from "./spans.ts";

const SCHEDULE: Schedule = {
  epochs: 6,
  rate: 0.04,
  decay: 0.2,
  dropout: 0.1,
  occurrencesMin: 12,
  rememberedPerClass: 12,
  newClassMargin: 0,
};

/** On fewer words than this, a hidden layer would learn the examples by heart. */
const LAYER_WORDS_MIN = 50_000;

/** The encoded words of one section of an example, and those that its marks cover. */
export type TaggedSection = Readonly<{
  words: readonly ReadWord[];
  marks: readonly (WordRange & Readonly<{ entity: LabelledEntity }>)[];
}>;

export async function taggedSections({ text, entities }: Example, labeller: Encoder): Promise<TaggedSection[]> {
  const names = entities.flatMap((entity) => entity.spans.map((span) => ({ entity, kind: entity.kind, span })));
  const sections: TaggedSection[] = [];
  for (const section of splitSections(text)) {
    const words = await readWords(section.text, labeller);
    sections.push({ words, marks: rangesOf(names, words, section.offset) });
  }
  return sections;
}

function samplesOf({ words, marks }: TaggedSection, layer: HiddenLayer | undefined): DeepSample[] {
  const tags = words.map(() => "O");
  for (const { kind, first, end } of marks) tags.fill(`I-${kind}`, first, end)[first] = `B-${kind}`;
  return forLayer(words, layer).flatMap(({ state }, index, all) =>
    state
      ? [{ features: wordFeatures(all, index), classes: [tags[index] ?? "O"], inputs: neighbourhoodOf(all, index) }]
      : [],
  );
}

/** Trains the head that finds names. The layer of a `base` stays as it is. */
export function trainFinder(sections: readonly TaggedSection[], base: NameFinder | undefined): NameFinder {
  if (base) {
    const { spans, layer } = base;
    const samples = sections.flatMap((section) => samplesOf(section, layer).map((each) => throughLayer(each, layer)));
    return { spans: fit(TAGS, samples, SCHEDULE, spans), layer };
  }
  const states = sections.flatMap(({ words }) => words.flatMap(({ state }) => (state ? [state] : [])));
  const layer = states.length >= LAYER_WORDS_MIN ? randomLayer(states, seededRandom()) : undefined;
  const samples = sections.flatMap((section) => samplesOf(section, layer));
  return { spans: fit(TAGS, samples, SCHEDULE, undefined, layer), layer };
}
