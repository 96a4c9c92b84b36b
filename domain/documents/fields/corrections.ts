import { HeddleError } from "../../kernel/errors.ts";
import { literally } from "../document/words.ts";
import { amountsIn, amountValue } from "./amounts.ts";
import { Captions, VETO } from "./captions.ts";
import { datesIn } from "./dates.ts";
import type { FieldDefinition, FieldDefinitions, FieldType } from "./definition.ts";
import { type Lesson, sheetOf } from "./extract.ts";
import { type Field, keyOf, type Value } from "./field.ts";
import { ibansIn } from "./identifiers.ts";
import { locate } from "./layout.ts";
import { type Candidate, captionStrength, type Sheet, type Source } from "./sheet.ts";

/** `to` is null if the document has no such value. `teaches` is what the partition learns from the correction. */
export type FieldCorrection = Readonly<{
  about: "field";
  name: string;
  to: Omit<Field, "confidence"> | null;
  teaches?: Omit<Lesson, "field"> | undefined;
}>;

const EXPECTED: Readonly<Record<FieldType, string>> = {
  date: "a day, such as 2027-03-05",
  amount: "an amount, such as 235.62 or 235.62 EUR",
  iban: "an IBAN with a right checksum",
  identifier: "text with a letter or a digit",
  name: "text with a letter or a digit",
};

/** Reads a value as a person has typed it: in its normal form, or in any form that a document may use. */
function readValue(type: FieldType, given: string, sheet: Sheet): Value {
  const text = given.normalize().replace(/\s+/g, " ");
  const [, plain, code] = /^(-?\d{1,15}(?:\.\d\d?)?)(?: ([A-Z]{3}))?$/.exec(text) ?? [];
  if (type === "amount" && plain && (!code || Intl.supportedValuesOf("currency").includes(code)))
    return { value: amountValue(plain, code ?? sheet.currency), currency: code };
  const [match] = {
    date: () => datesIn(text, sheet.dateOrder),
    amount: () => amountsIn(text, sheet.currency),
    iban: () => ibansIn(text.toUpperCase()),
    identifier: () => [{ value: text, span: [0, text.length] }],
    name: () => [{ value: text, span: [0, text.length] }],
  }[type]();
  if (match?.span[0] === 0 && match.span[1] === text.length && keyOf(match.value)) {
    return { value: match.value, currency: "currency" in match ? match.currency : undefined };
  }
  throw new HeddleError("InvalidArgument", `The value must be ${EXPECTED[type]}.`);
}

/** A name or an identifier may have a shape that no candidate has, so it is also looked for as it is written. */
function occurrencesOf(sheet: Sheet, type: FieldType, value: string): readonly Candidate[] {
  const found = sheet.candidates(type).filter((one) => keyOf(one.value) === keyOf(value));
  if (found.length > 0 || (type !== "name" && type !== "identifier")) return found;
  const written = new RegExp(`(?<![\\p{L}\\d])${literally(value)}(?![\\p{L}\\d])`, "iu");
  return sheet.cells.flatMap((cell) => {
    const hit = written.exec(cell.text);
    return hit ? sheet.candidateAt(cell, { value, span: [hit.index, hit.index + hit[0].length] }, type) : [];
  });
}

const CAPTION_WORDS_MAX = 4;

function captionOf(sheet: Sheet, { fact }: FieldDefinition, captions: Captions, place: Candidate): string | undefined {
  // The words beside a price that stands above all of a bill's sums name an item, and not the total.
  const firstSum = sheet.candidates("amount").find(({ beside }) => captions.strengthOf(beside) !== 0);
  if (fact === "total" && firstSum && place.cell.row < firstSum.cell.row) return undefined;
  const caption = (place.beside || place.above).split(" ").slice(-CAPTION_WORDS_MAX).join(" ");
  return captions.isNew(caption) ? caption : undefined;
}

/**
 * Makes the correction that gives a field this value. The value need not be in the text, since
 * OCR may have misread it.
 */
export function fieldCorrection(
  source: Source,
  definitions: FieldDefinitions,
  name: string,
  given: string,
): FieldCorrection {
  const definition = Object.hasOwn(definitions, name) ? definitions[name] : undefined;
  if (!definition) {
    throw new HeddleError(
      "InvalidArgument",
      `"${name}" is not among the fields: ${Object.keys(definitions).join(", ")}.`,
    );
  }
  const { type, fact } = definition;
  const [sheet, captions] = [sheetOf(source, definitions), new Captions(definition)];
  const { value, currency: named } = readValue(type, given, sheet);
  const occurrences = occurrencesOf(sheet, type, value);
  const merit = (one: Candidate) => {
    const strength = captionStrength(one, captions);
    return strength === VETO ? VETO : strength + (one.beside ? 0.02 : one.above ? 0.01 : 0);
  };
  // A sum follows the prices that it adds up.
  const [place] = (type === "amount" ? occurrences.toReversed() : occurrences).toSorted((a, b) => merit(b) - merit(a));
  const currency = type === "amount" ? (named ?? place?.currency ?? sheet.currency) : undefined;
  const caption = place && fact !== "issuer" ? captionOf(sheet, definition, captions, place) : undefined;
  const teaches = fact === "issuer" ? { name: value } : caption && { caption };
  return {
    about: "field",
    name,
    to: { type, value, ...(currency && { currency }), ...(place && locate(place.cell, place.span)) },
    ...(teaches && { teaches }),
  };
}
