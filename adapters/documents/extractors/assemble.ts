import { stripVTControlCharacters } from "node:util";
import type { LineBox } from "../../../domain/documents/document/box.ts";
import type { Content, Line } from "./reader.ts";
import { enforce } from "./unreadable.ts";

type Assembled = Readonly<{ text: string; pageStarts: readonly number[]; lineBoxes?: readonly LineBox[] }>;

/** Joins a reader's output into the one clean text that all offsets refer to. */
export function assemble(body: Content["body"]): Assembled {
  if (typeof body === "string") {
    enforce("textCharacters", body.length);
    return { text: clean(body), pageStarts: [] };
  }

  const hasOwnHyphen = createHyphenJudge(body);
  let text = "";
  const pageStarts: number[] = [];
  const lineBoxes: LineBox[] = [];
  for (const [pageIndex, page] of body.entries()) {
    const lines = page.map((line) => ({ ...line, text: clean(line.text) })).filter((line) => line.text);
    let separator = text ? "\n\n" : "";
    for (const [index, line] of lines.entries()) {
      text += separator;
      // An empty page starts where the next text does.
      while (pageStarts.length <= pageIndex) pageStarts.push(text.length);
      if (line.box) {
        const { x, y, w, h } = line.box;
        lineBoxes.push([text.length, fraction(x), fraction(y), fraction(w), fraction(h)]);
      }
      const next = lines[index + 1];
      const hyphenated = next && breaksWord(line, next);
      text += hyphenated && !hasOwnHyphen(line, next) ? line.text.slice(0, -1) : line.text;
      separator = hyphenated ? "" : next?.startsParagraph ? "\n\n" : "\n";
    }
    enforce("textCharacters", text.length);
  }
  while (pageStarts.length < body.length) pageStarts.push(text.length);
  return lineBoxes.length > 0 ? { text, pageStarts, lineBoxes } : { text, pageStarts };
}

const fraction = (value: number): number => Math.round(Math.min(Math.max(value || 0, 0), 1) * 10_000) / 10_000;

/** "Haus- und Hofkosten" keeps its hyphen, and so does an e-mail or web address. */
const breaksWord = (line: Line, next: Line): boolean =>
  line.text.endsWith("-") &&
  !next.startsParagraph &&
  /(?:^|\s)[^\s@/]*\p{Ll}-$/u.test(line.text) &&
  /^(?!(?:and|or|und|oder|bzw|sowie|et|ou)\s|\S*@)\p{Ll}/u.test(next.text);

/** English compounds that always have a hyphen, unless the second half is only an ending. */
const fixedCompound =
  /^(?:(?:self|well|third|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)-(?!ish|less|ness|ly$|ing$|e[dnrs]?$)|e-mail)/;

/** Tells whether a word that is broken at a hyphen has it anyway, mostly by how the document spells it elsewhere. */
function createHyphenJudge(pages: readonly (readonly Line[])[]): (line: Line, next: Line) => boolean {
  let spellings: ReadonlySet<string> | undefined;
  return (line, next) => {
    const word = `${/(?<!\p{L})\p{L}+-$/u.exec(line.text)}${/^\p{L}+/u.exec(next.text)}`.toLowerCase();
    spellings ??= new Set(pages.flatMap((page) => page.flatMap(spellingsIn)));
    if (spellings.has(word.replace("-", ""))) return false;
    return spellings.has(word) || fixedCompound.test(word) || /-(?:of|the|to|and|à)-$/.test(line.text);
  };
}

const spellingsIn = ({ text }: Line): string[] => text.toLowerCase().match(/\p{L}+(?:-\p{L}+)?/gu) ?? [];

const clean = (text: string): string =>
  Buffer.from(stripVTControlCharacters(text)) // Replaces lone surrogates.
    .toString()
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u00ad\u200b\ufeff]/gu, "")
    .replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize("NFKC"))
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/(?<! ) +\t/g, "\t")
    .replace(/(?<![ \t])[ \t]+\n/g, "\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim()
    .normalize("NFC");
