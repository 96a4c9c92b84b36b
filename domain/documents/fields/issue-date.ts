import { type Captions, VETO } from "./captions.ts";
import { type Candidate, captionStrength, preferFirst, type Scored, type Sheet, together } from "./sheet.ts";

const TOWN = /^(?:\p{Lu}[\p{L} ./()-]{1,40}(?:, ?(?:den |le |am |the )?| le | den ))?$/u;
/** The small words of a dateline, such as "Fait à Lyon le" or "Frankfurt am Main, den". */
const DATELINE_WORDS = /^fait a | (?:am|an der|im|sur|upon)(?= )| (?:le|den)$/g;
const TIME = /\b[0-2]?\d ?: ?[0-5]\d\b/;
const RANGE = { before: /\d ?(?:[-–]|to|bis|au) ?$/, after: /^ ?(?:[-–]|to|bis|au) ?\d\d?[./ ]/ };

/** A letter's date stands in its head, above this many rows. */
const HEAD_ROWS = 30;

/** What the place of a date says, whatever its caption. */
function placeStrength({ cell, span, inline, beside }: Candidate): number {
  const [before, after] = [cell.text.slice(Math.max(0, span[0] - 60), span[0]), cell.text.slice(span[1], span[1] + 60)];
  // A star marks a date of birth.
  if (/\p{L},? \* ?$/u.test(before) || RANGE.before.test(before) || RANGE.after.test(after)) return VETO;
  const isInSentence = inline.replace(DATELINE_WORDS, "").split(" ").length > 3 || /(?:\p{Ll}{2,} ){3}/u.test(after);
  if (isInSentence) return 0;
  // A till prints the time beside the date.
  if ([cell.before?.text, before, after, cell.after?.text].some((text = "") => TIME.test(text))) return 0.7;
  const isDateline = TOWN.test(before) && after.length <= 1 && !cell.after && !cell.before?.text.endsWith(":");
  if (isDateline && before) return 0.8;
  if (isDateline && cell.row < HEAD_ROWS) return beside ? 0.55 : 0.7;
  return 0.35;
}

/** Scores each date as the one on which the document was issued. */
export function scoreIssueDates(sheet: Sheet, captions: Captions): Scored[] {
  const possible = sheet.candidates("date").flatMap((candidate) => {
    const [caption, place] = [captionStrength(candidate, captions), placeStrength(candidate)];
    return caption === VETO || place === VETO ? [] : [{ candidate, caption, place }];
  });
  const isOnlyDate = new Set(possible.map(({ candidate }) => candidate.value)).size === 1;
  // Elsewhere, an unknown caption probably announces another date.
  const isShortBill = sheet.text.length < 3_000 && sheet.candidates("amount").length > 0;
  const scored = possible.map(({ candidate, caption, place }) => ({
    candidate,
    score: together(
      caption > 0.5 ? together(caption, 0.3) : place,
      isOnlyDate && place > 0 && (isShortBill || !candidate.beside) ? 0.45 : 0,
    ),
  }));
  return preferFirst(scored);
}
