// Finds the names of firms in a document, and the caption under which each stands.
import { type Organisation, touches } from "../document/labels.ts";
import { type Captions, VETO } from "./captions.ts";
import { keyOf } from "./field.ts";
import type { Cell } from "./layout.ts";
import { hasLegalForm, withoutLegalForm } from "./names.ts";
import type { Candidate, Sheet } from "./sheet.ts";

/** One mention of a name. A name `isPlain` if nothing but its place suggests that it is a firm's. */
export type Firm = Readonly<{
  candidate: Candidate;
  key: string;
  hasForm: boolean;
  isPlain: boolean;
  isInHead: boolean;
  /** The strength of its caption, or of the caption that heads its block. */
  caption: number;
}>;

const TITLE =
  /\b(?:invoice|receipt|bill|statement|credit note|copy|dear|sehr geehrte\w?|original|duplicate|welcome|thank|page|date|order|total|sale|\w*rechnung\w*|gutschrift|quittung|\w*beleg|(?:kassen)?bon$|kopie|willkommen|seite|datum|facture|avoir|ticket|recu|bienvenue|merci)\b/;
export const STREET =
  /\b(?:street|road|avenue|lane|\w*strasse|\w*str|\w*weg|\w*platz|\w*allee|rue|boulevard|jalan|box|postfach)\b/;
const TRADE =
  /\b(?:enterprises?|trading|holdings?|services?|marketing|group|stores?|shop|(?:super|mini)?ma(?:rket|rkt|rt|rche)|restaurant|bistro|cafe|bakery|pharmacy|hotel|garage|apotheke|backerei|praxis|autohaus|boulangerie|pharmacie|cabinet)\b/;
const BANK = /bank|banque|sparkasse|\b(?:iban|bic|swift|blz|credit|caisse)\b/;

/** A caption such as "Seller" heads a block of up to this many rows. */
const BLOCK_ROWS = 6;
const LETTERHEAD_ROWS = 8;

/** The spellings of one firm's name share this key. */
export const firmKey = (name: string): string => keyOf(withoutLegalForm(`. ${name}`));

/** Whether the words may be the name of a shop, which often has no legal form. */
const looksLikeName = (value: string, wording: string): boolean =>
  /^\P{Ll}/u.test(value) &&
  /\p{L}{3}/u.test(value) &&
  value.replace(/[\p{L} &'’.()-]/gu, "").length <= 2 &&
  !TITLE.test(wording) &&
  !wording.endsWith(" no") &&
  (!STREET.test(wording) || TRADE.test(wording));

/** Whether a name is the end of one that began on the line above. */
function continues(sheet: Sheet, { cell, span, value }: Candidate, upper: Cell): boolean {
  const isAdjacent = span[0] === 0 && cell.start > upper.start && cell.start <= upper.start + upper.text.length + 2;
  if (!isAdjacent || upper.text.length > 60 || hasLegalForm(upper.text)) return false;
  if (!looksLikeName(upper.text, sheet.wordingOf(upper.text))) return false;
  const core = withoutLegalForm(`. ${value}`).slice(2);
  const isBroken = /(?:&|\b(?:and|und|et))$|\([^)]*$/i.test(upper.text);
  const isOnlySuffix = sheet.wordingOf(core).replace(TRADE, "").length <= 1;
  // Both lines stand beside one caption.
  const isOneEntry = hasLegalForm(value) && upper.before?.text.endsWith(":") === true && !cell.before;
  return isBroken || isOnlySuffix || isOneEntry;
}

/** The names in a document, with those that wrap joined into one. */
function wholeNames(sheet: Sheet): Candidate[] {
  const beginnings = new Set<Cell>();
  const joined = new Map<Candidate, Candidate>();
  for (const name of sheet.candidates("name")) {
    const upper = name.cell.above;
    if (!upper || !continues(sheet, name, upper)) continue;
    const span = [0, name.cell.start - upper.start + name.span[1]] as const;
    joined.set(name, sheet.candidateAt(upper, { value: `${upper.text} ${name.value}`, span }, "name"));
    beginnings.add(upper);
  }
  return sheet.candidates("name").flatMap((name) => joined.get(name) ?? (beginnings.has(name.cell) ? [] : name));
}

/** The cells that may head a cell's block, nearest first. The entries of a form are headed from their left margin. */
function* headingsOver(cell: Cell, inline: string): Generator<Cell> {
  const entry = cell.before?.text.endsWith(":") ? cell.before : inline && cell.text.includes(":") ? cell : undefined;
  let other = entry && !entry.before ? entry.previous : (cell.above ?? cell.before?.above);
  while (other && cell.row - other.row <= BLOCK_ROWS) {
    yield other;
    other = entry && !entry.before ? other.previous : other.above;
  }
}

function blockStrength(sheet: Sheet, { cell, beside, inline }: Candidate, captions: Captions): number {
  const asHeading = (text = "") => captions.strengthAsHeading(sheet.wordingOf(text.split(":")[0] ?? ""));
  const own = inline ? captions.strengthOf(beside) : asHeading(cell.before?.text);
  if (own !== 0) return own;
  for (const other of headingsOver(cell, inline)) {
    if (hasLegalForm(other.text)) return 0;
    // A caption with a number, such as "Customer: 17", heads nothing.
    const isNumbered = /\d/.test(other.text) || /^\d/.test(other.after?.text ?? "");
    const strength = isNumbered ? 0 : asHeading(other.text);
    if (strength !== 0) return strength === VETO ? VETO : strength * 0.98 ** (cell.row - other.row - 1);
  }
  return 0;
}

/** The mentions of firms other than banks. `known` holds the keys of names that count as firms in any place. */
export function firmsIn(
  sheet: Sheet,
  captions: Captions,
  organisations: readonly Organisation[],
  known: ReadonlySet<string>,
): Firm[] {
  const labelled = organisations.flatMap(({ spans }) => spans).slice(0, 500);
  return wholeNames(sheet).flatMap((candidate) => {
    const { cell, span, value, inline, beside, above } = candidate;
    const [wording, key, hasForm] = [sheet.wordingOf(value), firmKey(value), hasLegalForm(value)];
    const isSentence = (value.match(/(?<!\S)\p{Ll}{2,}/gu) ?? []).length > 2;
    const isName = hasForm || known.has(key) || (looksLikeName(value, wording) && !captions.strengthAsHeading(wording));
    const isInHead = cell.row < LETTERHEAD_ROWS && (!inline || inline === "no");
    if (isSentence || !key || !isName || BANK.test(inline) || (BANK.test(wording) && !isInHead)) return [];
    const isLabelled = touches([cell.start + span[0], cell.start + span[1]], labelled);
    const isPlain = !hasForm && !isLabelled && !known.has(key) && !(isInHead && TRADE.test(wording));
    const isCaptioned = beside === "name" || captions.strengthOf(beside || above) > 0;
    if (isPlain && !isInHead && !isCaptioned) return [];
    return [{ candidate, key, hasForm, isPlain, isInHead, caption: blockStrength(sheet, candidate, captions) }];
  });
}
