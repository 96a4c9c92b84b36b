import type { Labels, Span } from "../document/labels.ts";
import { calibrate } from "./calibration.ts";
import { companyFeatures } from "./company-features.ts";
import { placeFeatures, readGist } from "./document-features.ts";
import type { Encoder, Encoders } from "./encoder.ts";
import { bestClass, chancesOf, type Head, rounded, score } from "./head.ts";
import type { Heads } from "./heads-file.ts";
import { mentionFeatures } from "./mention-features.ts";
import { type Entity, mergeMentions } from "./merging.ts";
import { partOf } from "./places.ts";
import { type ReadWord, readWords } from "./reading.ts";
import type { Section } from "./sections.ts";
import { type EntityKind, type FoundName, findSpans, isDoubtful, rangesOf } from "./spans.ts";
import { addScaled } from "./vectors.ts";

/**
 * `scores` rates each role or address kind by the mention's context. Heads are linear, so the scores of mentions add
 * up.
 */
export type Mention = Readonly<{ kind: EntityKind; span: Span; confidence: number; scores: Float32Array }>;

/** The first mentions introduce a person. Counting later ones would dilute that evidence. */
export const MENTIONS_WEIGHED = 5;
export const mentionWeight = (mentionCount: number): number => Math.min(mentionCount, MENTIONS_WEIGHED) ** -0.35;

const CONFIDENCE_MIN: Record<EntityKind, number> = { person: 0.55, organisation: 0.65, address: 0.7 };

/** The first step of labelling: finds the mentions in one section, independently of the other sections. */
export async function readSection(
  { text, offset }: Section,
  heads: Heads,
  encoders: Encoders,
  names?: readonly FoundName[],
): Promise<Mention[]> {
  const raisesDoubt = (all: readonly ReadWord[], index: number) => isDoubtful(all, index, heads);
  const words = await readWords(text, encoders.labeller, heads.readsClosely ? undefined : raisesDoubt);
  const embedder = heads.readsClosely ? encoders.embedder : undefined;
  const mentions: Mention[] = [];
  for (const range of names ? rangesOf(names, words, offset) : findSpans(words, heads)) {
    const { kind, confidence } = range;
    const head = kind === "person" ? heads.roles : kind === "address" ? heads.addressKinds : undefined;
    const scores = head ? score(head, await mentionFeatures(words, range, embedder)) : new Float32Array();
    const span = [offset + (words[range.first]?.start ?? 0), offset + (words[range.end - 1]?.end ?? 0)] as const;
    mentions.push({ kind, span, confidence, scores });
  }
  return mentions;
}

/** The second step: from the mentions in all sections to the document's labels. */
export async function concludeLabels(
  text: string,
  mentions: readonly Mention[],
  heads: Heads,
  embedder: Encoder,
): Promise<Omit<Labels, "model">> {
  const gist = await readGist(text, mentions, embedder, heads.readsClosely);
  const typeScores = score(heads.messageTypes, gist.features);
  const chances = chancesOf(heads.messageTypes, typeScores);

  const entities = (kind: EntityKind) =>
    mergeMentions(text, mentions, kind)
      // A letter that is short for no name is a pronoun or a numeral.
      .filter(({ name }) => name.length > 1)
      .map((entity) => ({ entity, found: evidenceFor(entity) }))
      .filter(({ found }) => found.confidence >= CONFIDENCE_MIN[kind]);
  const scoresOf = (head: Head, entity: Entity<Mention>) => {
    const scores = score(head, placeFeatures(text, evidenceFor(entity).spans, gist, chances));
    const weighed = entity.mentions.slice(0, MENTIONS_WEIGHED);
    for (const mention of weighed) addScaled(scores, mention.scores, mentionWeight(weighed.length));
    return scores;
  };
  // Roles are scored twice: for each person alone, and then given the roles of the others.
  const persons = entities("person").map(({ entity, found }) => {
    const scores = scoresOf(heads.roles, entity);
    return {
      name: entity.name,
      found,
      scores,
      part: partOf(text, found.spans),
      chances: chancesOf(heads.roles, scores),
    };
  });

  const typed = heads.messageTypes.classes.length > 0 && gist.stems.length > 0;
  const labels = {
    messageType: typed ? bestClass(heads.messageTypes, typeScores) : null,
    persons: persons.map((person) => {
      addScaled(person.scores, score(heads.roles, companyFeatures(person, persons)), 1);
      const role = bestClass(heads.roles, person.scores);
      return { name: person.name, role: role.name, roleConfidence: role.confidence, ...person.found };
    }),
    organisations: entities("organisation").map(({ entity, found }) => ({ name: entity.name, ...found })),
    addresses: entities("address").map(({ entity, found }) => ({
      text: entity.name,
      kind: bestClass(heads.addressKinds, scoresOf(heads.addressKinds, entity)).name,
      ...found,
    })),
  };
  return calibrate(labels, heads.calibration);
}

const evidenceFor = ({ mentions }: Entity<Mention>) => ({
  confidence: rounded(mentions.reduce((best, mention) => Math.max(best, mention.confidence), 0)),
  spans: mentions.map((mention) => mention.span),
});
