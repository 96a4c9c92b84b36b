import type { Match } from "./match.ts";

/** The words with which the names of firms end, around the world. */
const LEGAL_FORMS = [
  String.raw`g?GmbH(?: ?& ?Co\.? ?(?:KG|OHG))?|GMBH|mbH|UG(?: \(haftungsbeschränkt\))?|AG|KGaA|KG|OHG|GbR|PartG(?: ?mbB)?|eG|e\. ?[KV]\.|a\. ?G\.|SE`,
  String.raw`(?:(?:Pty|PTY|Pte|PTE|Pvt|PVT|Co|CO)\.?,? ?)?(?:Ltd|LTD|Limited|LIMITED)\.?|plc|PLC|LLP|LLC|L\.L\.C\.|Inc\.?|INC\.?|Corp\.?|CORP\.?|Corporation|CORPORATION|& Co\.?|& CO\.?`,
  String.raw`S\.?A\.?R\.?L\.?|S[àa]rl|SASU?|S\.A\.S\.?|EURL|SNC|SCP|SELARL|SA|S\.A\.|S\.?p\.?A\.?|S\.?[rR]\.?[lL]\.?|S\.L\.|B\.?V\.?|N\.V\.|A/S|ApS|AB|Oy|s\.r\.o\.|[Ss]p\. z o\.o\.|Kft\.?|K\.K\.`,
  String.raw`(?:Sdn|SDN)[.,]? ?(?:Bhd|BHD)\.?|Bhd\.?|BHD\.?|Berhad|BERHAD|S/B|PLT`,
].join("|");

const LEGAL_FORM = new RegExp(String.raw`(?<=\S,? )(?:${LEGAL_FORMS})(?![\p{L}\d])`, "gu");

/** The name without the words that state its legal form. */
export const withoutLegalForm = (name: string): string => name.replace(LEGAL_FORM, "");

export const hasLegalForm = (name: string): boolean => withoutLegalForm(name) !== name;

/** Text up to a mark that separates a name from its caption or its address. */
const PHRASE = /(?<![\p{L}\d])(?!\d{4})[\p{L}\d](?:(?! [-–—/] )[^:;,·•●*=<>]|, (?=(?:Inc|INC|LLC|Ltd|LTD)\b))*/gu;

const WORDS_MAX = 10;

/** Finds the phrases that may be names. A name ends with its legal form, or before a remark in brackets. */
export function namesIn(text: string): Match[] {
  return [...text.matchAll(PHRASE)].flatMap(({ 0: phrase, index }) => {
    if (text[index + phrase.length] === ":" && !hasLegalForm(phrase)) return [];
    const form = [...phrase.matchAll(LEGAL_FORM)].at(-1);
    const value = form
      ? phrase.slice(0, form.index + form[0].length)
      : phrase.replace(/(?: ?[(#].*|[^\p{L}\d])$/u, "").trim();
    const isName = /\p{L}{2}/u.test(value) && !/@|\d{4}|www\./.test(value) && value.split(" ").length <= WORDS_MAX;
    return isName ? [{ span: [index, index + value.length] as const, value }] : [];
  });
}
