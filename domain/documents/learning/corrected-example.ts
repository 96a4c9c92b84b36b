import type { Correction } from "../annotation/annotation.ts";
import type { Applied, CorrectedLabels } from "../annotation/corrected-labels.ts";
import { SET_OF } from "../annotation/requests.ts";
import { SURE_FROM } from "../annotation/uncertain-labels.ts";
import { liesWithin, type Span } from "../document/labels.ts";
import type { Example, LabelledEntity } from "../labelling/examples.ts";
import type { HeadName } from "../labelling/heads-file.ts";
import type { Taxonomy } from "../labelling/taxonomy.ts";

/** These bound what one document adds to a training. A letter is learned whole. */
const EXAMPLE_LENGTH_MAX = 4_000;
const EXAMPLES_MAX = 10;

/** The stretch round an offset, from the start of a line. */
function excerptAt(text: string, at: number): Span {
  if (at < EXAMPLE_LENGTH_MAX * 0.75 || text.length <= EXAMPLE_LENGTH_MAX) return [0, EXAMPLE_LENGTH_MAX];
  const earliest = at - EXAMPLE_LENGTH_MAX / 2;
  const start = earliest + text.slice(earliest, at).indexOf("\n") + 1;
  return [start, start + EXAMPLE_LENGTH_MAX];
}

/** The stretches of a document that hold its corrections, from the latest back. A type is read from the opening. */
export function examplesOf(text: string, labels: CorrectedLabels, corrections: readonly Applied[]): Example[] {
  const excerpts: Span[] = [];
  for (const correction of corrections.toReversed()) {
    const place = (correction.about === "messageType" ? undefined : correction.spans[0]) ?? [0, 0];
    if (!excerpts.some((excerpt) => liesWithin(place, excerpt))) excerpts.push(excerptAt(text, place[0]));
  }
  return excerpts.slice(0, EXAMPLES_MAX).map((excerpt) => exampleOf(text, labels, excerpt));
}

/** The model's sure answers are rehearsed beside the corrected ones, or the heads would give those everywhere. */
function exampleOf(text: string, labels: CorrectedLabels, [start, end]: Span): Example {
  const entity = (kind: LabelledEntity["kind"], spans: readonly Span[], classes: string[]): LabelledEntity => ({
    kind,
    classes,
    spans: spans.filter(([from, to]) => from >= start && to <= end).map(([from, to]) => [from - start, to - start]),
  });
  const { messageType, persons, organisations, addresses } = labels;
  return {
    text: text.slice(start, end),
    messageType: start === 0 && messageType && messageType.confidence >= SURE_FROM ? messageType.name : undefined,
    entities: [
      ...persons.map(({ spans, role, roleConfidence }) =>
        entity("person", spans, roleConfidence >= SURE_FROM ? [role] : []),
      ),
      ...organisations.map(({ spans }) => entity("organisation", spans, [])),
      ...addresses.map(({ spans, kind }) => entity("address", spans, [kind])),
    ].filter(({ spans }) => spans.length > 0),
  };
}

/** Leaves unsaid the roles, kinds and types that the taxonomy lacks. */
export const within = (taxonomy: Taxonomy, { text, messageType, entities }: Example): Example => ({
  text,
  messageType: messageType && Object.hasOwn(taxonomy.messageTypes, messageType) ? messageType : undefined,
  entities: entities.map((entity) => ({
    ...entity,
    classes: entity.classes.filter((name) =>
      Object.hasOwn(taxonomy[entity.kind === "person" ? "roles" : "addressKinds"], name),
    ),
  })),
});

/** The heads that a correction has something to tell. */
export function headsCorrectedBy(correction: Correction): HeadName[] {
  if (correction.about === "messageType") return ["messageTypes"];
  const set = correction.isFalse ? undefined : SET_OF[correction.about];
  return [...(set ? [set] : []), ...(correction.wasFound ? [] : (["spans"] as const))];
}
