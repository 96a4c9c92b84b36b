import { HeddleError } from "../../kernel/errors.ts";
import { fullest, liesWithin, type Span, touches } from "../document/labels.ts";
import { foldedText, literally } from "../document/words.ts";
import { nameAt, titlesAt } from "../labelling/merging.ts";
import type { EntityKind } from "../labelling/spans.ts";
import type { EntityCorrection } from "./annotation.ts";
import { type CorrectedLabels, type Entity, holdsName, isSameName, nameOf } from "./corrected-labels.ts";
import { SURE_FROM } from "./sureness.ts";

export const NAME_LENGTH_MAX = 300;

type Labelled = Readonly<{ text: string; labels: CorrectedLabels }>;
type Place = string | Span;
type Subject = Pick<EntityCorrection, "name" | "spans" | "wasFound">;

const invalid = (message: string) => new HeddleError("InvalidArgument", message);

const labelsOf = ({ labels }: Labelled, kind: EntityKind): readonly Entity[] =>
  ({ person: labels.persons, organisation: labels.organisations, address: labels.addresses })[kind];

/**
 * Finds a name as whole words, ignoring case, the style of apostrophes, and line breaks or commas between the words.
 */
function occurrences(text: string, name: string): Span[] {
  const words = name
    .normalize()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => literally(word).replace(/['’]/g, "['’]"));
  const pattern = new RegExp(`(?<![\\p{L}\\d])${words.join("[\\s,]+")}(?![\\p{L}\\d])`, "giu");
  return Array.from(text.matchAll(pattern), (hit) => [hit.index, hit.index + hit[0].length]);
}

function onlyOne(kind: EntityKind, labels: readonly Entity[]): Entity | undefined {
  if (labels.length <= 1) return labels[0];
  const listed = labels.map((label) => `${nameOf(label)} at [${label.spans[0]?.join(", ")}]`).join("; ");
  throw invalid(`More than one ${kind} has that name: ${listed}. Give a fuller name, or its span.`);
}

const asSubject = (label: Entity): Subject => ({
  name: nameOf(label),
  spans: label.spans,
  wasFound: label.confidence >= SURE_FROM && !label.correction,
});

/** The mentions of a label that spell out its name. Any shorter one may be a namesake's. */
const fullMentions = (text: string, kind: EntityKind, label: Entity): readonly Span[] =>
  label.spans.filter((span) => foldedText(nameAt(text, { kind, span })).length >= foldedText(nameOf(label)).length);

function subjectAt(document: Labelled, kind: EntityKind, span: Span): Subject {
  const { text } = document;
  const isIt = (other: Span | undefined) => other?.[0] === span[0] && other[1] === span[1];
  const label = labelsOf(document, kind).find(
    (one) => isIt(fullest(one.spans)) || fullMentions(text, kind, one).some(isIt),
  );
  if (label) return asSubject(label);
  const fits = span[0] >= 0 && span[0] < span[1] && span[1] <= text.length && span[1] - span[0] <= NAME_LENGTH_MAX;
  const name = fits ? nameAt(text, { kind, span }) : "";
  if (foldedText(name) !== "") return { name, spans: [span] };
  throw invalid(
    `The span must cover a name of up to ${NAME_LENGTH_MAX} characters, and lie within the text's ${text.length} characters.`,
  );
}

function subjectCalled(document: Labelled, kind: EntityKind, given: string): Subject {
  const { text, labels } = document;
  const ofKind = labelsOf(document, kind);
  const alike = ofKind.filter((one) => isSameName(nameOf(one), given));
  const exact = alike.filter((one) => nameOf(one) === given);
  const label = onlyOne(kind, exact.length > 0 ? exact : alike);
  if (label) return asSubject(label);

  const found = foldedText(given) === "" ? [] : occurrences(text, given);
  const [first] = found;
  if (!first) throw invalid(`The document does not contain that ${kind}. Spell it as the text does, or give its span.`);
  const name = nameAt(text, { kind, span: first });
  // The surname in "Jane Holloway" or "Holloway Road" does not count as a mention of a Holloway who is also named
  // alone.
  const isPartOf = (span: Span, other: Entity) =>
    other.spans.some(
      (mention) =>
        touches(span, [mention]) &&
        !liesWithin(mention, span) &&
        !isSameName(nameAt(text, { kind, span: mention }), name),
    );
  const all = [...labels.persons, ...labels.organisations, ...labels.addresses];
  const alone = found.filter((span) => !all.some((other) => isPartOf(span, other)));
  if (alone.length > 0) return { name: nameAt(text, { kind, span: alone[0] ?? first }), spans: alone };

  const holder = onlyOne(
    kind,
    ofKind.filter((other) => found.some((span) => isPartOf(span, other))),
  );
  const isShortForHolder = holder && kind === "person" && !/\s/.test(name);
  return isShortForHolder ? asSubject(holder) : { name, spans: found };
}

/** "Frau Dr. Lang" may be "Dr. Lang" or plain "Lang", but is not "Herr Lang". */
function haveOtherTitles(own: readonly string[], others: readonly string[]): boolean {
  return own.some((title) => !others.includes(title)) && others.some((title) => !own.includes(title));
}

/** The mentions of other entities whose names are forms of the subject's name. */
function namesakesOf(document: Labelled, kind: EntityKind, { name, spans, wasFound }: Subject, given: Place): Span[] {
  const { text } = document;
  const titles = spans.flatMap((span) => titlesAt(text, span));
  const isWholeLabel = wasFound !== undefined;
  return labelsOf(document, kind).flatMap((label) => {
    const other = nameOf(label);
    if (!holdsName(other, name) && !holdsName(name, other)) return [];
    const isTouched = label.spans.some((span) => touches(span, spans));
    const elsewhere = label.spans.filter((span) => !touches(span, spans));
    const isSame = isSameName(other, name);
    if (!isTouched && (!isSame || isWholeLabel || typeof given !== "string")) return elsewhere;
    const full = fullMentions(text, kind, { ...label, spans: elsewhere });
    if (!holdsName(name, other)) return full;
    return full.filter((span) => {
      const theirs = kind === "person" ? titlesAt(text, span) : [];
      return isSame ? haveOtherTitles(titles, theirs) : theirs.some((title) => !titles.includes(title));
    });
  });
}

/** Resolves a name or a span to the entity to correct. Throws if it matches no entity, or several. */
export function subjectOf(document: Labelled, about: EntityKind, given: Place): EntityCorrection {
  const subject = typeof given === "string" ? subjectCalled(document, about, given) : subjectAt(document, about, given);
  const apart = namesakesOf(document, about, subject, given);
  return { about, ...subject, ...(apart.length > 0 && { apart }) };
}

export function falseSubject(document: Labelled, about: EntityKind, given: Place): EntityCorrection {
  const subject = subjectOf(document, about, given);
  const isLabelled = labelsOf(document, about).some(({ spans }) =>
    spans.some((span) => subject.spans.some((named) => liesWithin(span, named))),
  );
  if (isLabelled) return { ...subject, isFalse: true, wasFound: undefined };
  throw invalid(`The document has no such ${about} among its labels.`);
}
