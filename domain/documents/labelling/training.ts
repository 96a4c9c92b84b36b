import { companyFeatures, type Member } from "./company-features.ts";
import { type Gist, placeFeatures, readGist } from "./document-features.ts";
import type { Encoders } from "./encoder.ts";
import type { Example, LabelledEntity } from "./examples.ts";
import { fit, type Schedule } from "./fit.ts";
import { chancesOf, type Feature, fact, type Sample, scaled, score, TRUE } from "./head.ts";
import type { Heads } from "./heads-file.ts";
import { MENTIONS_WEIGHED, mentionWeight } from "./labelling.ts";
import { mentionFeatures } from "./mention-features.ts";
import { append } from "./merging.ts";
import { partOf } from "./places.ts";
import { type TaggedSection, taggedSections, trainFinder } from "./span-training.ts";
import type { EntityKind } from "./spans.ts";
import type { LabelSet, Taxonomy } from "./taxonomy.ts";
import { addScaled } from "./vectors.ts";

const SCHEDULES: Record<LabelSet, Schedule> = {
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
  sections: readonly TaggedSection[];
  mentions: Map<LabelledEntity, Feature[][]>;
}>;

/**
 * Trains heads for a taxonomy. Given `base`, it starts from those heads and stays near them, so ten examples of a new
 * role, or twenty corrections, are all that has to be encoded. `forNamesOnly` teaches where names are,
 * and nothing else. The same arguments give the same heads.
 */
export async function trainHeads(
  examples: readonly Example[],
  taxonomy: Taxonomy,
  base: Heads | undefined,
  encoders: Encoders,
  forNamesOnly: readonly Example[] = [],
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
          ...scaled(summed(member.ofMentions.flat()), mentionWeight(member.ofMentions.length)),
          ...(withCompany ? companyFeatures(member, members) : []),
        ],
      }));
    });
  const sections = observed.flatMap((each) => each.sections);
  for (const example of forNamesOnly) sections.push(...(await taggedSections(example, encoders.labeller)));
  return {
    ...trainFinder(sections, base),
    roles: fitSet("roles", entitySamples("person")),
    addressKinds: fitSet("addressKinds", entitySamples("address")),
    messageTypes,
    readsClosely: taxonomy.readsClosely,
    calibration: base?.calibration ?? {},
  };
}

/** One feature for each name, which scores the same as they all do, and faster. */
function summed(features: readonly Feature[]): Feature[] {
  const byName = new Map<string, Feature[]>();
  for (const feature of features) append(byName, feature.name, feature);
  return [...byName].map(([name, same]) => {
    const weight = same.reduce((sum, each) => sum + each.weight, 0);
    if (same[0]?.vector === TRUE) return fact(name, weight);
    const vector = new Float32Array(same[0]?.vector.length ?? 0);
    for (const each of same) addScaled(vector, each.vector, each.weight / weight);
    return { name, vector, weight };
  });
}

const asMember = (text: string, { spans, classes }: LabelledEntity): Member => ({
  name: spans.map((span) => text.slice(...span)).join(" "),
  part: partOf(text, spans),
  chances: new Map(classes.map((name) => [name, 1 / classes.length])),
});

async function observe(example: Example, { labeller, embedder }: Encoders, closely: boolean): Promise<Observed> {
  const sections = await taggedSections(example, labeller);
  const mentions = new Map<LabelledEntity, Feature[][]>();
  for (const { words, marks } of sections) {
    for (const { entity, ...range } of marks) {
      if (entity.classes.length === 0 || (mentions.get(entity)?.length ?? 0) >= MENTIONS_WEIGHED) continue;
      append(mentions, entity, await mentionFeatures(words, range, closely ? embedder : undefined));
    }
  }
  const named = example.entities
    .flatMap(({ kind, spans }) => spans.map((span) => ({ kind, span })))
    .sort((a, b) => a.span[0] - b.span[0]);
  return { example, gist: await readGist(example.text, named, embedder, closely), sections, mentions };
}
