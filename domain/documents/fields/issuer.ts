// The issuer rarely has a caption. It is the firm in the letterhead, the return address, the footer and the web
// address, and it is neither the addressee nor the bank.
import { type Organisation, touches } from "../document/labels.ts";
import { type Captions, VETO } from "./captions.ts";
import { keyOf } from "./field.ts";
import type { Cell } from "./layout.ts";
import { hasLegalForm, withoutLegalForm } from "./names.ts";
import { type Candidate, type Scored, type Sheet, together } from "./sheet.ts";

const TITLE =
  /\b(?:invoice|receipt|bill|statement|credit note|copy|original|duplicate|welcome|thank|page|date|order|total|\w*rechnung|gutschrift|quittung|\w*beleg|\w*bon|kopie|willkommen|seite|datum|facture|avoir|ticket|recu|bienvenue|merci)\b/;
const STREET =
  /\b(?:street|road|avenue|lane|\w*strasse|\w*str|\w*weg|\w*platz|\w*allee|rue|boulevard|jalan|box|postfach)\b/;
const POSTAL = /(?<![\d./-])\d{5,6}(?![\d./-]\d)\b|\b\d{4} \p{Lu}|\b[A-Z]{2,3} \d{4}$|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b/u;
const REGISTRATION =
  /\b(?:hr[ab]|amtsgericht|geschaftsfuhr\w+|inhaber\w*|tax (?:id\w*|reg\w*|no)|steuer no|registered|(?:company|co|reg) no|siret|siren|rcs|capital|abn|tel\w*|phone|fax)\b/;
const BANK = /bank|banque|sparkasse|\b(?:iban|bic|swift|blz|credit|caisse)\b/;
const CLOSING = /\b(?:regards|sincerely|faithfully|grussen?|salutations|cordialement)\b/;
const ADDRESSEE = /^(?:herrn?|frau|firma|z ?hd?|mr|mrs|ms|attn|attention|monsieur|madame|a l attention)\b/;
const DOMAIN = /(?:@|www\.|\/\/)([\p{L}\d-]{3,60})\./gu;

/** A caption such as "Seller" heads a block of up to this many rows. */
const BLOCK_ROWS = 6;
const LETTERHEAD_ROWS = 8;

const firmKey = (name: string): string => keyOf(withoutLegalForm(name));

/** Whether the words may be the name of a shop, which often has no legal form. */
const looksLikeName = (value: string, wording: string): boolean =>
  /^\P{Ll}/u.test(value) &&
  /\p{L}{3}/u.test(value) &&
  value.replace(/[\p{L} &'’.-]/gu, "").length <= 2 &&
  !TITLE.test(wording) &&
  !STREET.test(wording);

/** The strength of the caption beside a name, or of the nearest one that heads its block. */
function blockStrength(sheet: Sheet, { cell, beside, inline }: Candidate, captions: Captions): number {
  const headingIn = (other: Cell | undefined) => {
    const wording = sheet.wordingOf(other?.text.split(":")[0] ?? "");
    return captions.strengthAsHeading(wording);
  };
  const own = inline ? captions.strengthOf(beside) : headingIn(cell.before);
  if (own !== 0) return own;
  let other = cell.above ?? cell.before?.above;
  for (let rows = 0; other && rows < BLOCK_ROWS; rows++, other = other.above) {
    if (hasLegalForm(other.text)) return 0;
    // A caption with a number, such as "Customer no. 17", heads nothing.
    const isNumbered = /\d/.test(other.text) || /^\d/.test(other.after?.text ?? "");
    const strength = isNumbered ? 0 : headingIn(other) || (cell.before ? headingIn(other.before) : 0);
    if (strength !== 0) return strength === VETO ? VETO : strength * 0.97 ** rows;
  }
  return 0;
}

/** Scores each name as the issuer of the document. */
export function scoreIssuers(
  sheet: Sheet,
  captions: Captions,
  organisations: readonly Organisation[],
  taught: readonly string[],
): Scored[] {
  const labelled = organisations.flatMap(({ spans }) => spans).slice(0, 500);
  const known = new Set(taught.map(firmKey));
  const domains = [...new Set(Array.from(sheet.text.matchAll(DOMAIN), ([, name = ""]) => keyOf(name)))].slice(0, 50);
  const below = new Map(sheet.cells.toReversed().map((cell) => [cell.above, cell]));
  const next = (cell: Cell | undefined, count: number): Cell[] => {
    const lower = cell && count > 0 ? below.get(cell) : undefined;
    return lower ? [lower, ...next(lower, count - 1)] : [];
  };
  const wordingOf = (cell: Cell | undefined) => sheet.wordingOf(cell?.text ?? "");

  const firms = sheet.candidates("name").flatMap((candidate) => {
    const { cell, span, value, inline } = candidate;
    const wording = sheet.wordingOf(value);
    const isSentence = (value.match(/(?<!\S)\p{Ll}{2,}/gu) ?? []).length > 2;
    const hasForm = hasLegalForm(value);
    const key = firmKey(value);
    if (
      isSentence ||
      !key ||
      (!hasForm && !known.has(key) && (!looksLikeName(value, wording) || captions.strengthOf(wording) !== 0))
    )
      return [];
    const isLabelled = touches([cell.start + span[0], cell.start + span[1]], labelled);
    const isBank = BANK.test(inline) || (BANK.test(wording) && cell.row >= LETTERHEAD_ROWS);
    const caption = isBank ? 0 : blockStrength(sheet, candidate, captions);
    const isInHead = cell.row < LETTERHEAD_ROWS && !inline;
    const isDirectlyCaptioned = captions.strengthOf(candidate.beside || candidate.above) > 0;
    const isFirm = hasForm || isLabelled || known.has(key) || isInHead || isDirectlyCaptioned;
    return isFirm && !isBank ? [{ candidate, key, hasForm, isLabelled, isInHead, caption }] : [];
  });

  const addressees = new Set(firms.filter(({ caption }) => caption === VETO).map(({ key }) => key));
  const rowsOf = new Map<string, Set<number>>();
  for (const { key, candidate } of firms) rowsOf.set(key, (rowsOf.get(key) ?? new Set()).add(candidate.cell.row));
  const heads = firms.filter(({ isInHead, key }) => isInHead && !addressees.has(key));
  // A name with a legal form outranks the lines above it, which may be a logo, a slogan or a note.
  const head = heads.find(({ hasForm }) => hasForm) ?? heads.find(({ isLabelled }) => isLabelled) ?? heads[0];

  const evidence = new Map<string, Map<string, number>>();
  for (const firm of firms) {
    const { candidate, key, hasForm, isLabelled, caption } = firm;
    const { cell, span } = candidate;
    const lower = next(cell, 4);
    const rest = cell.text.slice(span[1], span[1] + 200);
    const isAddressed = [cell.above, lower[0]].some((other) => ADDRESSEE.test(wordingOf(other)));
    const isPlain = !hasForm && !isLabelled;
    const signs = {
      caption: caption * (isPlain ? 0.8 : 1),
      taught: known.has(key) && caption !== VETO ? 0.9 : 0,
      letterhead: firm === head && !isAddressed ? (hasForm ? 0.62 : isLabelled ? 0.5 : 0.42) : 0,
      address: firm.isInHead && lower.some((other) => POSTAL.test(other.text) || STREET.test(wordingOf(other))) ? 0.35 : 0,
      returnAddress: !isPlain && span[0] === 0 && /^ ?[,·•*–/-] .*\d/.test(rest) && POSTAL.test(rest) ? 0.65 : 0,
      registration: !isPlain && [cell, ...lower].some((other) => REGISTRATION.test(wordingOf(other))) ? 0.35 : 0,
      signature: !isPlain && [cell.above, cell.above?.above].some((other) => CLOSING.test(wordingOf(other))) ? 0.6 : 0,
      domain:
        key.length > 3 && domains.some((name) => name.length > 3 && (key.startsWith(name) || name.includes(key)))
          ? 0.5
          : 0,
      repeated: !isPlain && (rowsOf.get(key)?.size ?? 0) > 1 ? 0.25 : 0,
    };
    const all = evidence.get(key) ?? new Map<string, number>();
    for (const [sign, strength] of Object.entries(signs)) all.set(sign, Math.max(strength, all.get(sign) ?? 0));
    evidence.set(key, all);
  }

  // Of the spellings of one name, the first with a legal form stands for all.
  const fullest = new Map(
    [...firms.filter(({ hasForm }) => hasForm), ...firms].reverse().map(({ key, candidate }) => [key, candidate]),
  );
  return Array.from(fullest, ([key, candidate]) => {
    const signs = evidence.get(key) ?? new Map<string, number>();
    const isAddressee = addressees.has(key) && !signs.get("caption");
    return { candidate, score: together(...signs.values()) * (isAddressee ? 0.4 : 1) };
  });
}
