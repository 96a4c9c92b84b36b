import type { Organisation } from "../document/labels.ts";
import { Captions, VETO } from "./captions.ts";
import type { FieldDefinition, FieldDefinitions } from "./definition.ts";
import { type Field, keyOf, type StatedFacts, type StoredField } from "./field.ts";
import { scoreIssueDates } from "./issue-date.ts";
import { scoreIssuers } from "./issuer.ts";
import { locate } from "./layout.ts";
import { captionStrength, preferFirst, type Scored, Sheet, type Source, together } from "./sheet.ts";
import { BILL_WORDS, scoreTotals } from "./total.ts";

/** Raise this when a change to this folder gives other results, so that stored fields are found again. */
export const EXTRACTION_VERSION = 1;

/**
 * What a correction teaches about a field: the caption of its value, or the name that it was. A lesson `isConfirmed` if
 * the corrections of several documents agree on it.
 */
export type Lesson = Readonly<{
  field: string;
  caption?: string | undefined;
  name?: string | undefined;
  isConfirmed?: boolean;
}>;

export type FieldRules = Readonly<{ definitions: FieldDefinitions; lessons: readonly Lesson[] }>;

type Known = Readonly<{ organisations?: readonly Organisation[]; stated?: StatedFacts | undefined }>;

/** With weaker evidence, a field has no value. */
const CONFIDENCE_MIN = 0.5;

/** OCR may have misread a value that no checksum or sum confirms. */
const SCAN_CERTAINTY = 0.93;

/** The score of a value under a caption that corrections have taught. */
const TAUGHT_SCORE = 0.92;

/** One correction may be a slip, so its caption does not replace a value that has this score. */
const SCORE_KEPT_MIN = 0.7;

export const sheetOf = (source: Source, definitions: FieldDefinitions): Sheet =>
  new Sheet(source, [
    ...BILL_WORDS,
    ...Object.values(definitions).flatMap((one) =>
      [one.captions, one.weakCaptions ?? [], one.otherCaptions ?? []].flat(),
    ),
  ]);

/** A checksum proves an IBAN, so it needs no caption. Of several accounts, the first is the usual one. */
function scoreAccounts(sheet: Sheet, captions: Captions): Scored[] {
  const scored = sheet.candidates("iban").flatMap((candidate) => {
    const strength = captionStrength(candidate, captions);
    return strength === VETO ? [] : { candidate, score: together(0.9, strength) };
  });
  return preferFirst(scored);
}

/** A line that is nothing but "No." and a number gives the document's own. */
function scoreNumbers(sheet: Sheet, captions: Captions): Scored[] {
  const scored = sheet.candidates("identifier").map((candidate) => {
    const { cell, value, beside } = candidate;
    const isAlone = beside === "no" && value.length > 3 && cell.text.replace(/^(?:N[or]\.?|N°|#)[ :]*/i, "") === value;
    return { candidate, score: captionStrength(candidate, captions) || (isAlone ? 0.58 : 0) };
  });
  return preferFirst(scored);
}

function scoresOf(sheet: Sheet, definition: FieldDefinition, lessons: readonly Lesson[], known: Known): Scored[] {
  const usual = usualScores(
    sheet,
    definition,
    lessons.flatMap(({ name }) => name ?? []),
    known,
  );
  const isSettled = (choose(usual)?.score ?? 0) >= SCORE_KEPT_MIN;
  const learned = lessons.flatMap(({ caption, isConfirmed }) =>
    caption && (isConfirmed || !isSettled) ? caption : [],
  );
  const captions = new Captions(definition, learned);
  const taught = sheet.candidates(definition.type).filter((one) => captions.isTaught(one.beside || one.above));
  return taught.length > 0 ? taught.map((candidate) => ({ candidate, score: TAUGHT_SCORE })) : usual;
}

/** `names` are the issuers that corrections have named. */
function usualScores(sheet: Sheet, definition: FieldDefinition, names: readonly string[], known: Known): Scored[] {
  const captions = new Captions(definition);
  switch (definition.fact) {
    case "issuer":
      return scoreIssuers(sheet, captions, known.organisations ?? [], names);
    case "issue-date":
      return scoreIssueDates(sheet, captions);
    case "total":
      return scoreTotals(sheet, captions);
    case "payee-account":
      return scoreAccounts(sheet, captions);
    case "invoice-number":
      return scoreNumbers(sheet, captions);
    default:
      return sheet
        .candidates(definition.type)
        .map((candidate) => ({ candidate, score: captionStrength(candidate, captions) }));
  }
}

/** The best candidate. Its confidence falls as another value comes near it, and is halved by a tie. */
function choose(scored: readonly Scored[]): Scored | undefined {
  const [best, ...others] = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  if (!best) return undefined;
  const rival = others.find(({ candidate }) => keyOf(candidate.value) !== keyOf(best.candidate.value))?.score ?? 0;
  return { ...best, score: best.score * (1 - (rival / best.score) ** 12 / 2) * (best.candidate.certainty ?? 1) };
}

function findField(
  sheet: Sheet,
  definition: FieldDefinition,
  lessons: readonly Lesson[],
  known: Known,
): Field | undefined {
  const { type, fact } = definition;
  const scored = scoresOf(sheet, definition, lessons, known);
  const stated = fact && known.stated?.[fact];
  if (stated) {
    const shown = choose(scored.filter(({ candidate }) => keyOf(candidate.value) === keyOf(stated.value)))?.candidate;
    return { type, ...stated, confidence: 1, ...(shown && locate(shown.cell, shown.span)) };
  }
  const best = choose(scored);
  if (!best || best.score < CONFIDENCE_MIN) return undefined;
  const { value, currency, cell, span } = best.candidate;
  const score = sheet.isScanned && type !== "iban" ? best.score * SCAN_CERTAINTY : best.score;
  const confidence = Math.round(Math.min(Math.max(score, CONFIDENCE_MIN), 0.99) * 100) / 100;
  return { type, value, ...(currency && { currency }), confidence, ...locate(cell, span) };
}

/** Finds the value of each field for which a document has enough evidence. */
export function extractFields(source: Source, rules: FieldRules, known: Known = {}): Record<string, StoredField> {
  const sheet = sheetOf(source, rules.definitions);
  const found = Object.entries(rules.definitions).flatMap(([name, definition]) => {
    const lessons = rules.lessons.filter(({ field }) => field === name);
    const field = findField(sheet, definition, lessons, known);
    const { messageTypes } = definition;
    return field ? [[name, { ...field, ...(messageTypes && { messageTypes }) }] as const] : [];
  });
  return Object.fromEntries(found);
}
