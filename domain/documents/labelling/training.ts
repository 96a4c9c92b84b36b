import { companyFeatures, type Member } from "./company-features.ts";
import { type Gist, placeFeatures, readGist } from "./document-features.ts";
import type { Encoders } from "./encoder.ts";
import type { Example, LabelledEntity } from "./examples.ts";
import { fit, type Schedule } from "./fit.ts";
import { chancesOf, type Feature, type Sample, scaled, score } from "./head.ts";
import type { HeadName, Heads } from "./heads-file.ts";
import { MENTIONS_WEIGHED, mentionWeight } from "./labelling.ts";
import { mentionFeatures } from "./mention-features.ts";
import { append } from "./merging.ts";
import { partOf } from "./places.ts";
import { readWords } from "./reading.ts";
import { splitSections } from "./sections.ts";
import { type EntityKind, rangesOf, TAGS, wordFeatures } from "./spans.ts";
import type { LabelSet, Taxonomy } from "./taxonomy.ts";

const SCHEDULES: Record<HeadName, Schedule> = {
  spans: {
    epochs: 6,
    rate: 0.08,
    decay: 0.1,
    dropout: 0.15,
    occurrencesMin: 12,
    rememberedPerClass: 12,
    newClassMargin: 0,
  },
  messageTypes: {
    epochs: 14,
    rate: 0.15,
    decay: 0.05,
    dropout: 0.25,
    occurrencesMin: 3,
    rememberedPerClass: 8,
    newClassMargin: 8,
  },
  roles: {
    epochs: 14,
    rate: 0.08,
    decay: 0.08,
    dropout: 0.25,
    occurrencesMin: 3,
    rememberedPerClass: 24,
    newClassMargin: 8,
  },
  addressKinds: {
    epochs: 12,
    rate: 0.05,
    decay: 0.1,
    dropout: 0.25,
    occurrencesMin: 8,
    rememberedPerClass: 6,
    newClassMargin: 0,
  },
};

/** An example, as the encoders see it. */
type Observed = Readonly<{
  example: Example;
  gist: Gist;
  words: Sample[];
  mentions: Map<LabelledEntity, Feature[][]>;
}>;

/**
 * Trains heads for a taxonomy. Given `base`, it starts from those heads and stays near them, so ten examples of a new
 * role, or twenty corrections, are all that has to be encoded. The same arguments give the same heads.
 */
export async function trainHeads(
  examples: readonly Example[],
  taxonomy: Taxonomy,
  base: Heads | undefined,
  encoders: Encoders,
): Promise<Heads> {
  const observed: Observed[] = [];
  for (const example of examples) observed.push(await observe(example, encoders, taxonomy.readsClosely));
  const fitSet = (set: LabelSet, samples: readonly Sample[]) =>
    fit(Object.keys(taxonomy[set]), samples, SCHEDULES[set], taxonomy.replaces.includes(set) ? undefined : base?.[set]);

  const messageTypes = fitSet(
    "messageTypes",
    observed.flatMap(({ example: { messageType }, gist }) =>
      messageType ? [{ features: gist.features, classes: [messageType] }] : [],
    ),
  );
  const entitySamples = (kind: EntityKind): Sample[] =>
    observed.flatMap(({ example: { text }, gist, mentions }, index) => {
      const typeChances = chancesOf(messageTypes, score(messageTypes, gist.features));
      const members = [...mentions]
        .filter(([entity]) => entity.kind === kind)
        .map(([entity, ofMentions]) => ({ ...entity, ...asMember(text, entity), ofMentions }));
      // Roles are first scored without the other persons' features, so a third of the examples omit those features too.
      const withCompany = kind === "person" && index % 3 !== 0;
      return members.map((member) => ({
        classes: member.classes,
        features: [
          ...placeFeatures(text, member.spans, gist, typeChances),
          ...scaled(member.ofMentions.flat(), mentionWeight(member.ofMentions.length)),
          ...(withCompany ? companyFeatures(member, members) : []),
        ],
      }));
    });
  const words = observed.flatMap((each) => each.words);
  return {
    spans: fit(TAGS, words, SCHEDULES.spans, base?.spans),
    roles: fitSet("roles", entitySamples("person")),
    addressKinds: fitSet("addressKinds", entitySamples("address")),
    messageTypes,
    readsClosely: taxonomy.readsClosely,
  };
}

const asMember = (text: string, { spans, classes }: LabelledEntity): Member => ({
  name: spans.map((span) => text.slice(...span)).join(" "),
  part: partOf(text, spans),
  chances: new Map(classes.map((name) => [name, 1 / classes.length])),
});

async function observe(example: Example, { labeller, embedder }: Encoders, closely: boolean): Promise<Observed> {
  const samples: Sample[] = [];
  const mentions = new Map<LabelledEntity, Feature[][]>();
  for (const { text, offset } of splitSections(example.text)) {
    const words = await readWords(text, labeller);
    const tags = words.map(() => "O");
    for (const entity of example.entities) {
      const names = entity.spans.map((span) => ({ span }));
      for (const { first, end } of rangesOf(names, words, offset)) {
        tags.fill(`I-${entity.kind}`, first, end)[first] = `B-${entity.kind}`;
        if (entity.classes.length === 0 || (mentions.get(entity)?.length ?? 0) >= MENTIONS_WEIGHED) continue;
        append(
          mentions,
          entity,
          await mentionFeatures(words, { kind: entity.kind, first, end }, closely ? embedder : undefined),
        );
      }
    }
    for (const [index, tag] of tags.entries()) {
      if (words[index]?.state) samples.push({ features: wordFeatures(words, index), classes: [tag] });
    }
  }
  const named = example.entities
    .flatMap(({ kind, spans }) => spans.map((span) => ({ kind, span })))
    .sort((a, b) => a.span[0] - b.span[0]);
  return { example, gist: await readGist(example.text, named, embedder, closely), words: samples, mentions };
}
