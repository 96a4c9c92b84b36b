// The issuer rarely has a caption. It is the firm in the letterhead, the return address, the footer and the web
// address, and it is not the addressee.
import type { Organisation } from "../document/labels.ts";
import { type Captions, VETO } from "./captions.ts";
import { keyOf } from "./field.ts";
import { type Firm, firmKey, firmsIn, STREET } from "./firms.ts";
import type { Cell } from "./layout.ts";
import { type Scored, type Sheet, together } from "./sheet.ts";

const POSTAL =
  /(?<![\d./-])\d{5,6}(?![\d./-]\d)\b|\b\d{4} \p{Lu}|\b[A-Z]{2,3} \d{4}$|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b/u;
/** What a firm prints about itself, and seldom about its customer. */
const IMPRINT =
  /\b(?:hr[ab]|amtsgericht|geschaftsfuhr\w+|inhaber\w*|tax (?:id\w*|reg\w*|no)|steuer no|registered|(?:company|co|reg) no|siret|siren|rcs|capital|abn|tel|tele\w+|phone|fax|www)\b/;
const CLOSING = /\b(?:regards|sincerely|faithfully|grussen?|salutations|cordialement)\b/;
const ATTENTION = /^(?:herrn?|frau|firma|z ?hd?|mr|mrs|ms|attn|attention|monsieur|madame|a l attention)\b/;
const DOMAIN = /(?:@|www\.|\/\/)([\p{L}\d-]{3,60})\./gu;

const below = (cell: Cell | undefined, rows: number): Cell[] =>
  cell?.below && rows > 0 ? [cell.below, ...below(cell.below, rows - 1)] : [];

/** What the surroundings of one mention say. */
function signsAt(sheet: Sheet, { candidate: { cell, span }, isPlain, isInHead, caption }: Firm) {
  const says = (pattern: RegExp, ...cells: (Cell | undefined)[]) =>
    cells.some((other) => pattern.test(sheet.wordingOf(other?.text ?? "")));
  const [lower, rest] = [below(cell, 5), cell.text.slice(span[1], span[1] + 200)];
  const hasAddress = lower.some(({ text }) => POSTAL.test(text)) || says(STREET, ...lower);
  return {
    caption: Math.max(caption, 0) * (isPlain ? 0.85 : 1),
    address: isInHead && hasAddress ? 0.35 : 0,
    returnAddress: span[0] === 0 && /^ ?[,·•●*–/-] .*\d/.test(rest) && POSTAL.test(rest) ? (isPlain ? 0.4 : 0.65) : 0,
    imprint: says(IMPRINT, ...[cell, ...lower].filter(({ text }) => /\d{3}|:|www/.test(text)))
      ? isPlain
        ? 0.2
        : 0.45
      : 0,
    signature: !isPlain && says(CLOSING, cell.above, cell.above?.above) ? 0.6 : 0,
    attention: says(ATTENTION, cell.above, cell, cell.below) ? 1 : 0,
  };
}

/** Scores each firm as the issuer of the document. `taught` holds the issuers that corrections have named. */
export function scoreIssuers(
  sheet: Sheet,
  captions: Captions,
  organisations: readonly Organisation[],
  taught: readonly string[],
): Scored[] {
  const known = new Set(taught.map(firmKey));
  const domains = [...new Set(Array.from(sheet.text.matchAll(DOMAIN), ([, name = ""]) => keyOf(name)))].slice(0, 50);
  const mentionsOf = new Map<string, Firm[]>();
  for (const firm of firmsIn(sheet, captions, organisations, known)) {
    if (!mentionsOf.get(firm.key)?.push(firm)) mentionsOf.set(firm.key, [firm]);
  }

  const firms = Array.from(mentionsOf, ([key, mentions]) => {
    const all = mentions.map((mention) => signsAt(sheet, mention));
    const most = (sign: keyof (typeof all)[number]) => all.reduce((best, signs) => Math.max(best, signs[sign]), 0);
    const fullest = mentions.find(({ hasForm }) => hasForm) ?? mentions.reduce((first) => first);
    const isInDomain = (name: string) => name.length > 3 && (key.startsWith(name) || name.includes(key));
    const ownership = together(
      most("returnAddress"),
      most("imprint"),
      key.length > 3 && domains.some(isInDomain) ? 0.5 : 0,
    );
    const isRepeated = !fullest.isPlain && mentions.length > 1;
    return {
      ...fullest,
      isInHead: mentions.some(({ isInHead }) => isInHead),
      isAddressee: most("caption") === 0 && mentions.some(({ caption }) => caption === VETO),
      isWrittenTo: most("attention") > 0 && most("returnAddress") === 0,
      ownership,
      score: together(
        ownership,
        most("caption"),
        most("address"),
        most("signature"),
        isRepeated ? 0.25 : 0,
        known.has(key) ? 0.9 : 0,
      ),
    };
  });

  const inHead = firms.filter(({ isInHead, isAddressee, isWrittenTo }) => isInHead && !isAddressee && !isWrittenTo);
  // The letterhead ends with its address. In it, a legal form outranks a logo, a slogan or a note above it.
  const firstRow = inHead[0]?.candidate.cell.row ?? 0;
  const address = sheet.cells.find(({ row, text }) => row > firstRow && POSTAL.test(text) && /\p{L}{4}/u.test(text));
  const heads = inHead.filter(
    ({ candidate, ownership }) => ownership > 0.4 || candidate.cell.row <= (address?.row ?? Infinity),
  );
  const head = heads.find(({ hasForm }) => hasForm) ?? heads.find(({ isPlain }) => !isPlain) ?? heads[0];
  // If the logo is a picture, the first name is the addressee's, and the issuer shows in the footer.
  const isOutdone =
    head?.ownership === 0 && firms.some((firm) => firm.hasForm && !firm.isAddressee && firm.ownership > 0);
  return firms.map((firm) => {
    const letterhead = firm !== head || isOutdone ? 0 : firm.hasForm ? 0.7 : firm.isPlain ? 0.42 : 0.5;
    const footer = isOutdone && firm.hasForm && firm.ownership > 0 ? 0.3 : 0;
    return {
      candidate: firm.candidate,
      score: together(firm.score, letterhead, footer) * (firm.isAddressee ? 0.4 : 1),
    };
  });
}
