// Finds the values of each type in a document, each with the words that may announce it.
import { liesWithin, type Span } from "../document/labels.ts";
import { countUpTo, type PagedText } from "../document/parts.ts";
import { amountsIn } from "./amounts.ts";
import { type Captions, respeller } from "./captions.ts";
import { currencyOf } from "./currencies.ts";
import { type DateOrder, dateOrderOf, datesIn } from "./dates.ts";
import type { FieldType } from "./definition.ts";
import { ibansIn, identifiersIn } from "./identifiers.ts";
import { type Cell, cellsOf } from "./layout.ts";
import type { Match } from "./match.ts";
import { namesIn } from "./names.ts";
import { wordingOf } from "./wording.ts";

/** A document's text and layout. `isScanned` says that OCR has read some of it. */
export type Source = PagedText & Readonly<{ isScanned?: boolean }>;

/** A value at one place. Its span is in the text of its cell. */
export type Candidate = Match &
  Readonly<{
    cell: Cell;
    /** The wording before the value in its own cell. */
    inline: string;
    /** The wording before the value in its row, back to the previous value. */
    beside: string;
    /** The wording above the value, if the value starts its cell. */
    above: string;
  }>;

/** A candidate, and the strength of the evidence for it, from 0 to 1. */
export type Scored = Readonly<{ candidate: Candidate; score: number }>;

/** Adds up independent pieces of evidence. */
export const together = (...scores: readonly number[]): number =>
  1 - scores.reduce((doubt, score) => doubt * (1 - Math.max(score, 0)), 1);

/** A document states its own facts first. Later values of the same standing belong to quotations and enclosures. */
export function preferFirst(scored: readonly Scored[]): Scored[] {
  const first = scored.find(({ score }) => score > 0.5)?.candidate.value;
  return scored.map(({ candidate, score }) => ({ candidate, score: candidate.value === first ? score : score * 0.88 }));
}

/** A caption is no longer than this. */
const LEAD_LENGTH_MAX = 90;

/** A full stop after a long word ends a sentence. After a short one, it may mark an abbreviation. */
const EARLIER_SENTENCES = /^.*(?:\p{Ll}{6}[.!?] (?=\p{Lu}\p{Ll}* \p{L})|[;·•])/u;

/** Replaces values by tabs, so that their figures are not read again as another type. */
const blanked = (text: string, matches: readonly Match[]): string => {
  let [rest, end] = ["", 0];
  for (const { span } of matches.toSorted((a, b) => a.span[0] - b.span[0])) {
    rest += text.slice(end, span[0]) + "\t".repeat(Math.max(0, span[1] - Math.max(end, span[0])));
    end = Math.max(end, span[1]);
  }
  return rest + text.slice(end);
};

type Matches = Readonly<Record<FieldType, readonly Match[]>>;

export class Sheet {
  readonly cells: readonly Cell[];
  /** The text of the cells, one to a line. */
  readonly text: string;
  readonly isScanned: boolean;
  readonly dateOrder: DateOrder;
  readonly currency: string | undefined;
  readonly #matches = new Map<Cell, Matches>();
  readonly #candidates = new Map<FieldType, readonly Candidate[]>();
  readonly #wordings = new Map<string, string>();
  readonly #respell: (text: string) => string;

  /** The `vocabulary` is the captions by which a scan's misread words are respelled. */
  constructor(source: Source, vocabulary: readonly string[]) {
    this.cells = cellsOf(source);
    this.text = this.cells.map(({ text }) => text).join("\n");
    this.isScanned = source.isScanned === true;
    this.#respell = this.isScanned ? respeller(vocabulary) : (text) => text;
    this.dateOrder = dateOrderOf(this.text);
    this.currency = currencyOf(this.text);
    const found = this.cells.map((cell) => {
      const [iban, date] = /\d/.test(cell.text) ? [ibansIn(cell.text), datesIn(cell.text, this.dateOrder)] : [[], []];
      const rest = blanked(cell.text, [...iban, ...date]);
      return { cell, iban, date, rest, amounts: amountsIn(rest, this.currency, this.isScanned) };
    });
    const hasCents = found.some(({ amounts }) =>
      amounts.some(({ isBare, value }) => !isBare && /\.\d*[1-9]/.test(value)),
    );
    for (const { cell, iban, date, rest, amounts } of found) {
      const money = amounts.filter(({ isBare }) => !isBare);
      // Where prices have no cents, a number that ends its row may be one.
      const last = amounts.filter(({ isBare, span }) => isBare && !hasCents && !cell.after && span[1] === rest.length);
      const amount = [...money, ...last.map((match) => ({ ...match, certainty: 0.75 }))];
      const identifier = identifiersIn(rest).filter(({ span }) => !money.some((one) => liesWithin(span, one.span)));
      this.#matches.set(cell, { iban, date, amount, identifier, name: namesIn(cell.text) });
    }
  }

  wordingOf(text: string): string {
    const lead = text.slice(-LEAD_LENGTH_MAX);
    const wording = this.#wordings.get(lead) ?? wordingOf(this.#respell(lead.replace(EARLIER_SENTENCES, "")));
    this.#wordings.set(lead, wording);
    return wording;
  }

  /** The values of a type, in reading order. */
  candidates(type: FieldType): readonly Candidate[] {
    const found =
      this.#candidates.get(type) ??
      this.cells.flatMap((cell) => this.#in(cell, type).map((match) => this.candidateAt(cell, match, type)));
    this.#candidates.set(type, found);
    return found;
  }

  candidateAt(cell: Cell, match: Match, type: FieldType): Candidate {
    const { wording: inline, followsValue } = this.#before(cell, match.span[0], type);
    if (inline.replace(/^no$/, "") || followsValue) return { ...match, cell, inline, beside: inline, above: "" };
    const beside = `${this.#leftOf(cell, type)} ${inline}`.trim();
    const { above: upper } = cell;
    // A caption with a value to its right, or a value with a caption to its left, has no use for the other.
    const isTaken = type !== "name" && upper?.after && this.#in(upper.after, type)[0]?.span[0] === 0;
    const isCaptioned = cell.before?.text.endsWith(":");
    const heading = upper && !isTaken && !isCaptioned ? this.#before(upper, upper.text.length, type).wording : "";
    return { ...match, cell, inline, beside, above: heading && `${heading} ${inline}`.trim() };
  }

  #in(cell: Cell, type: FieldType): readonly Match[] {
    return this.#matches.get(cell)?.[type] ?? [];
  }

  /** The wording before an offset of a cell, back to the previous value. */
  #before(cell: Cell, offset: number, type: FieldType) {
    const kinds: readonly FieldType[] = type === "identifier" ? ["date", "amount", type] : ["date", "amount", "iban"];
    const ends = kinds.map((kind) => lastEndUpTo(this.#in(cell, kind), offset));
    const start = Math.max(...ends, offset - LEAD_LENGTH_MAX);
    const lead = cell.text.slice(start, offset);
    const clause = type === "identifier" ? lead.replace(/^.*[,:] (?=\p{L}{3})/u, "") : lead;
    return { wording: this.wordingOf(clause), followsValue: Math.max(...ends) > 0 };
  }

  /** Skips a few cells that hold only a colon, a currency or a count. */
  #leftOf(cell: Cell, type: FieldType): string {
    let other = cell.before;
    for (let skipped = 0; other && skipped < 4; skipped++, other = other.before) {
      const { wording, followsValue } = this.#before(other, other.text.length, type);
      if (wording || followsValue) return wording;
    }
    return "";
  }
}

/** The end of the last match that ends at or before the offset, or 0. It uses binary search, as a line may be long. */
function lastEndUpTo(matches: readonly Readonly<{ span: Span }>[], offset: number): number {
  return matches[countUpTo(matches, ({ span }) => span[1], offset) - 1]?.span[1] ?? 0;
}

/** In "invoice of the insurer no.", these words part a caption. */
const OWNER = / (?:of the|des|der|du) \w+(?= no(?: \w+)?$)/;

/** How strongly the words beside a candidate, or else those above it, announce it. */
export function captionStrength({ cell, span, inline, beside, above }: Candidate, captions: Captions): number {
  const strength = captions.strengthOf(beside) || captions.strengthOf(beside.replace(OWNER, ""));
  if (strength !== 0) return strength;
  // A bare "No." refers to the title beside or above it, whatever else that says. Before a street, it is a house's.
  const isNumbered = inline === "no";
  if (isNumbered && /^,| \p{Lu}/u.test(cell.text.slice(span[1], span[1] + 2))) return 0;
  const fromAbove = captions.strengthOf(above);
  if (fromAbove !== 0) return fromAbove < 0 ? fromAbove : fromAbove * (beside && beside !== "no" ? 0.85 : 0.95);
  const titles = isNumbered ? [beside, above].map((title) => captions.strengthOf(`${title.split(" ")[0]} no`)) : [];
  return Math.max(0, ...titles) * 0.85;
}
