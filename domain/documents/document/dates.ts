import { PART_SIZES } from "../../kernel/text-parts.ts";
import { dateOrderOf, datesIn } from "../fields/dates.ts";
import * as wording from "./datelines.ts";

/**
 * A document's date. `source` is `document` if its text states the day, as a mail's Date line does. Otherwise the day
 * is that of its first ingest, in UTC.
 */
export type DocumentDate = Readonly<{ day: string; source: "document" | "ingestion" }>;

/** `isSure` is false if the day and the month could be the other way round. */
type Written = Readonly<{ day: string; isSure: boolean; text: string; before: string; after: string }>;

type Line = Readonly<{ text: string; dates: readonly Written[]; startsParagraph: boolean }>;

/** A date with the lines around it. `above` has the nearest line first. */
type Placed = Written & Readonly<{ line: Line; above: readonly Line[]; below: readonly Line[]; isInBody: boolean }>;

/** How strongly the wording says that a date is the document's own. */
const EVIDENCE = { stated: 4, likely: 3, possible: 2, faint: 1, none: 0 };

const CERTAINTY_MIN = 0.9;
const CAPTION_LENGTH_MAX = 60;
const STACKED_LINES_MAX = 8;
/** An uncaptioned date that lies this long before another one is taken for a date of birth. */
const YEARS_BEFORE_MAX = 12;

function linesOf(opening: string): readonly Line[] {
  const order = dateOrderOf(opening);
  const texts = opening
    .normalize("NFKD")
    .replace(/\p{M}|\*\*|^#+ /gmu, "")
    .split("\n");
  // A full part may end in the middle of a year.
  if (opening.length >= PART_SIZES.length - 1) texts.pop();
  return texts.flatMap((untrimmed, at) => {
    const text = untrimmed.trim();
    const dates = datesIn(text, order).map(({ span: [start, end], value, certainty = 1 }) => {
      const before = text.slice(0, start);
      const isSure = certainty >= CERTAINTY_MIN || (!order.isMonthFirst && /\b(?:le|du|den|vom) $/i.test(before));
      return { day: value, isSure, text: text.slice(start, end), before, after: text.slice(end) };
    });
    return text === "" ? [] : [{ text, dates, startsParagraph: !texts[at - 1]?.trim() }];
  });
}

const captionsIn = (text: string): readonly string[] => text.match(wording.DATE_CAPTIONS) ?? [];

const isDateCaption = ({ text, dates }: Line): boolean =>
  dates.length === 0 &&
  text.length <= CAPTION_LENGTH_MAX &&
  captionsIn(text).length > 0 &&
  !wording.SENTENCE_END.test(text);

/** A caption in brackets belongs to the line above it. */
const precedingCaption = ([previous]: readonly Line[]): string | undefined =>
  previous && isDateCaption(previous) && !previous.text.startsWith("(") ? previous.text : undefined;

/** The caption of a date in a row of values, from the row of captions above it. */
function columnCaption({ line, before, after, above: [header], below: [next] }: Placed): string | undefined {
  if (!header || header.dates.length > 0 || /:./.test(line.text.replace(/\d:\d/g, ""))) return undefined;
  if (wording.ITEM_COLUMN.test(header.text) || (next?.dates.length && next.text.includes("\t"))) return undefined;
  const [cells, captions] = [header.text.split("\t"), captionsIn(header.text)];
  if (cells.length > 1 && cells.length === line.text.split("\t").length) return cells[before.split("\t").length - 1];
  if (/\d/.test(header.text)) return undefined;
  if (captions.length > 1 && captions.length === line.dates.length)
    return captions[line.dates.findIndex((date) => date.before === before)];
  // An empty column leaves no trace in the text, but the last one is still the last.
  const isLast = after === "" && /(?:\t| {2}|(?:zeichen|vom|nummer|nr\.|no\.|number|ref\.?) )\S+$/i.test(header.text);
  return isLast ? header.text.split(/\s/).at(-1) : undefined;
}

/** The caption of a date on a line of its own. Several captions may come first, and then their values in order. */
function captionAbove({ above, below }: Placed): string | undefined {
  const valuesIn = (lines: readonly Line[]) => {
    const end = lines.findIndex(({ text }) => !/\d/.test(text) || /\p{L}:/u.test(text));
    return lines.slice(0, end < 0 ? undefined : end);
  };
  const [earlier, later] = [valuesIn(above), valuesIn(below)];
  const count = (lines: readonly Line[]) => lines.filter(({ dates }) => dates.length > 0).length;
  const stacked = above.slice(earlier.length, earlier.length + STACKED_LINES_MAX);
  const valued = stacked.findIndex(({ text }) => /\d/.test(text));
  const captions = stacked
    .slice(0, valued < 0 ? undefined : valued)
    .filter(isDateCaption)
    .reverse();
  if (captions.length > 1 && captions.length === count(earlier) + 1 + count(later))
    return captions[count(earlier)]?.text;
  const [previous] = above;
  return previous && wording.LEADS_ON.test(previous.text) ? previous.text : precedingCaption(above);
}

/** After the greeting, a date belongs to the story unless it stands by the signature. */
const isBySignature = ({ above, below }: Placed): boolean =>
  above.slice(0, 4).some(({ text }) => wording.CLOSING.test(text)) ||
  [...above.slice(0, 2), ...below.slice(0, 2)].some(({ text }) => wording.SIGNATURE.test(text));

function ofCaption(caption: string, date: Placed): number {
  const { above, below, line, isInBody } = date;
  if (wording.ISSUE_CAPTION.test(caption)) return isInBody ? EVIDENCE.faint : EVIDENCE.likely;
  if (!wording.PLAIN_CAPTION.test(caption) || (isInBody && !isBySignature(date))) return EVIDENCE.none;
  const heading = above.slice(0, 3).find(({ text }) => !/: *\S/.test(text) && text !== caption)?.text ?? "";
  const isOfSection =
    wording.SECTION.test(heading) || (wording.EVENT.test(heading) && /^\S+(?: \S+)?$|:$/.test(heading));
  const neighbours = [...(line.startsParagraph ? [] : above.slice(0, 1)), ...below.slice(0, 1)];
  if (isOfSection && !isBySignature(date)) return EVIDENCE.none;
  return neighbours.some(({ text }) => wording.WHEN_OR_WHERE.test(text)) ? EVIDENCE.possible : EVIDENCE.stated;
}

/** The evidence of a dateline such as "Kassel, den 9. Mai 2025". */
function ofTown(lead: string, article: string | undefined, date: Placed): number {
  const match = wording.TOWN.exec(lead);
  const { made, town = "", comma } = match?.groups ?? {};
  const hasArticle = /^(?:den|le|d\.)/i.test(article ?? "");
  const isPerson = wording.PERSON.test(town) && !wording.TOWN_LINK.test(town);
  if (!match || !(comma || made || (hasArticle && !town.includes(" ") && !wording.PARTICIPLE.test(town))))
    return EVIDENCE.none;
  if (captionsIn(town).length > 0 || wording.EVENT.test(town) || / \p{Ll}+$/u.test(town)) return EVIDENCE.none;
  const caption = match[0].startsWith(":") ? lead.slice(0, match.index) : (precedingCaption(date.above) ?? "");
  const isOwnCaption = wording.PLAIN_CAPTION.test(caption) || wording.ISSUE_CAPTION.test(caption);
  if (made || isOwnCaption) return EVIDENCE.stated;
  if (captionsIn(caption).length > 0 || match[0].startsWith(":") || !endsDateline(date.after)) return EVIDENCE.none;
  const isAtEnd = isBySignature(date) || wording.CLOSING.test(date.below[0]?.text ?? "");
  if (date.isInBody && !isAtEnd) return hasArticle ? EVIDENCE.faint : EVIDENCE.none;
  if (hasArticle) return EVIDENCE.stated;
  // "Ann Lee, 14.02.1961" gives a birthday, while "Milton Keynes, 9 May 2025" is a dateline.
  if (isPerson) return /\p{L}/u.test(date.text) ? EVIDENCE.faint : EVIDENCE.none;
  return EVIDENCE.likely;
}

/** A dateline may end in a full stop, a typist's initials or another column. */
const endsDateline = (after: string): boolean => /^(?:[.,]?$| ?\/ ?\p{L}{1,4}\b|\t| {2})/u.test(after);

function ofBareDate(date: Placed): number {
  const { text, line, above, below, isInBody } = date;
  // A version, a sort code or a section's number can look like a date with a short year.
  const isDateLike = /\d{4}|\p{L}|^\d\d[./]\d\d[./]\d\d$/u.test(text);
  const isCaptionedBelow =
    below[0]?.text.startsWith("(") &&
    ofCaption(below[0].text.slice(1, -1), date) === EVIDENCE.none &&
    isDateCaption(below[0]);
  if (!isDateLike || isCaptionedBelow || (isInBody && !isBySignature(date))) return EVIDENCE.none;
  if (line.startsParagraph) return EVIDENCE.likely;
  const isOfPerson =
    above.slice(0, 2).some(({ text }) => wording.PERSON_CAPTION.test(text)) ||
    (date.day.startsWith("19") && wording.PERSON.test(above[0]?.text ?? ""));
  return isOfPerson ? EVIDENCE.none : EVIDENCE.possible;
}

function evidenceFor(date: Placed, latestYear: number): number {
  const leadIn = wording.LEAD_IN.exec(date.before);
  const lead = date.before.slice(0, leadIn?.index);
  const isAlone = lead === "" && /^[.,]?$/.test(date.after);
  const caption = captionsIn(lead).length > 0 ? lead : ((isAlone ? captionAbove(date) : undefined) ?? lead);
  const captioned = Math.max(
    ofCaption(caption, date),
    caption === lead ? ofCaption(columnCaption(date) ?? "", date) : 0,
  );
  if (captioned > EVIDENCE.none || caption !== lead) return captioned;
  if (wording.DATED_TITLE.test(lead))
    return date.below.some(({ text }) => wording.GREETING.test(text)) || date.isInBody ? EVIDENCE.none : EVIDENCE.faint;
  const evidence = isAlone ? ofBareDate(date) : ofTown(lead, leadIn?.groups?.article, date);
  const isLongAgo = latestYear - Number.parseInt(date.day, 10) > YEARS_BEFORE_MAX;
  return isLongAgo && evidence < EVIDENCE.stated ? EVIDENCE.none : evidence;
}

/**
 * The day that the opening of a mail, letter or invoice gives as its own. It is taken as written, without converting
 * the time zone. No day is better than that of a birth, a deadline or a quoted letter.
 */
export function ownDayOf(opening: string): string | undefined {
  const all = linesOf(opening);
  const greeting = all.findIndex(({ text }) => wording.GREETING.test(text));
  const isInBody = (at: number) => greeting >= 0 && at > greeting;
  const quotation = all.findIndex(
    ({ text }, at) => wording.QUOTATION.test(text) || (isInBody(at) && wording.SENDER.test(text)),
  );
  const lines = all.slice(0, quotation < 0 ? undefined : quotation);
  const dates = lines.flatMap((line, at) => {
    const around = { line, above: lines.slice(0, at).reverse(), below: lines.slice(at + 1), isInBody: isInBody(at) };
    return line.dates.map((date): Placed => ({ ...date, ...around }));
  });
  const latestYear = Math.max(...dates.map(({ day }) => Number.parseInt(day, 10)));
  const [best] = dates
    .map((date) => ({ ...date, evidence: evidenceFor(date, latestYear) }))
    .filter(({ evidence }) => evidence > EVIDENCE.none)
    .sort((a, b) => b.evidence - a.evidence);
  return best?.isSure ? best.day : undefined;
}
