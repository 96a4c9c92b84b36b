import type { LabelCorrection } from "../annotation/annotation.ts";
import type { Applied, CorrectedLabels } from "../annotation/corrected-labels.ts";
import { SET_OF } from "../annotation/requests.ts";
import { SURE_FROM } from "../annotation/sureness.ts";
import { liesWithin, type Span } from "../document/labels.ts";
import type { Example, LabelledEntity } from "../labelling/examples.ts";
import type { HeadName } from "../labelling/heads-file.ts";
import type { Taxonomy } from "../labelling/taxonomy.ts";

/** These bound what one document adds to a training. A letter is learned whole. */
const EXAMPLE_LENGTH_MAX = 4_000;
const EXAMPLES_MAX = 10;

/** The excerpt around an offset. It begins at the start of a line. */
function excerptAt(text: string, at: number): Span {
  if (at < EXAMPLE_LENGTH_MAX * 0.75 || text.length <= EXAMPLE_LENGTH_MAX) return [0, EXAMPLE_LENGTH_MAX];
  const earliest = at - EXAMPLE_LENGTH_MAX / 2;
  const start = earliest + text.slice(earliest, at).indexOf("\n") + 1;
  return [start, start + EXAMPLE_LENGTH_MAX];
}

/**
 * Makes examples from the excerpts that hold a document's corrections, latest first. A corrected message type uses the
 * opening.
 */
export function examplesOf(
  text: string,
  labels: CorrectedLabels,
  corrections: readonly Applied<LabelCorrection>[],
): Example[] {
  const excerpts: Span[] = [];
  for (const correction of corrections.toReversed()) {
    const place = (correction.about === "messageType" ? undefined : correction.spans[0]) ?? [0, 0];
    if (!excerpts.some((excerpt) => liesWithin(place, excerpt))) excerpts.push(excerptAt(text, place[0]));
  }
  return excerpts.slice(0, EXAMPLES_MAX).map((excerpt) => exampleOf(text, labels, excerpt));
}

/**
 * The example also keeps the model's confident labels. Otherwise the heads would learn to give the corrected label
 * everywhere.
 */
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

/** Removes from an example the roles, kinds and message types that the taxonomy lacks. */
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

/** The heads that can learn from a correction. */
export function headsCorrectedBy(correction: LabelCorrection): HeadName[] {
  if (correction.about === "messageType") return ["messageTypes"];
  const set = correction.isFalse ? undefined : SET_OF[correction.about];
  return [...(set ? [set] : []), ...(correction.wasFound ? [] : (["spans"] as const))];
}
