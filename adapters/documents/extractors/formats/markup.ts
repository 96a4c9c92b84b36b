import { Parser } from "htmlparser2";
import { paragraphs } from "../reader.ts";

/** How an XML vocabulary marks its text, by element names without their prefix. */
export type Vocabulary = Readonly<{
  /** Character data counts only inside these. */
  text: readonly string[];
  /** Left out, with all that they hold. */
  skipped: readonly string[];
  /** Notes and boxes that sit in the middle of a sentence. They move to the end. */
  asides: readonly string[];
  /** Elements that stand for a character. */
  characters: Readonly<Record<string, string>>;
  paragraphs: readonly string[];
  cell: string;
  row: string;
}>;

/** A paragraph is a line. So is a table's row, with tabs between its cells. */
export function markupToText(xml: string, vocabulary: Vocabulary): string {
  let pieces: string[] = [];
  const interrupted: string[][] = [];
  const asides: string[] = [];
  let textDepth = 0;
  let skippedDepth = 0;
  const localName = (name: string) => name.slice(name.indexOf(":") + 1);
  const endWith = (separator: string, replaced: string) => {
    if (pieces.at(-1) === replaced) pieces.pop();
    pieces.push(separator);
  };

  new Parser(
    {
      onopentagname(qualifiedName) {
        const name = localName(qualifiedName);
        if (skippedDepth > 0 || vocabulary.skipped.includes(name)) skippedDepth++;
        else if (Object.hasOwn(vocabulary.characters, name)) pieces.push(vocabulary.characters[name] ?? "");
        else if (vocabulary.text.includes(name)) textDepth++;
        else if (vocabulary.asides.includes(name)) {
          interrupted.push(pieces);
          pieces = [];
        }
      },
      ontext(text) {
        if (textDepth > 0 && skippedDepth === 0) pieces.push(text);
      },
      onclosetag(qualifiedName) {
        if (skippedDepth > 0) {
          skippedDepth--;
          return;
        }
        const name = localName(qualifiedName);
        if (vocabulary.text.includes(name)) textDepth--;
        if (vocabulary.paragraphs.includes(name)) pieces.push("\n");
        else if (name === vocabulary.cell) endWith("\t", "\n");
        else if (name === vocabulary.row) endWith("\n", "\t");
        else if (vocabulary.asides.includes(name)) {
          asides.push(pieces.join(""));
          pieces = interrupted.pop() ?? [];
        }
      },
    },
    { xmlMode: true },
  ).end(xml);
  return paragraphs([pieces.join(""), ...asides]);
}

/** Word's and PowerPoint's parts. `Fallback` repeats its `Choice` for older programs; `v` is a chart's label or value. */
export const officeOpenXml: Vocabulary = {
  text: ["t", "v"],
  skipped: ["del", "moveFrom", "Fallback", "pPr", "numCache"],
  asides: ["txbxContent"],
  characters: { tab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" },
  paragraphs: ["p", "v"],
  cell: "tc",
  row: "tr",
};

export const openDocument: Vocabulary = {
  text: ["p", "h"],
  skipped: ["tracked-changes", "note-citation", "creator", "date", "creator-initials", "binary-data", "desc"],
  asides: ["note-body", "annotation", "text-box", "custom-shape", "rect"],
  characters: { tab: "\t", s: " ", "line-break": "\n" },
  paragraphs: ["p", "h"],
  cell: "table-cell",
  row: "table-row",
};
