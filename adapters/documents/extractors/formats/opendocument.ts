import { type Content, paragraphs, type Source } from "../reader.ts";
import { markupToText, type Vocabulary } from "./markup.ts";
import { openWithinLimits } from "./office-package.ts";

const vocabulary: Vocabulary = {
  text: ["p", "h"],
  skipped: ["tracked-changes", "note-citation", "creator", "date", "creator-initials", "binary-data", "desc"],
  asides: ["note-body", "annotation", "text-box", "custom-shape", "rect"],
  characters: { tab: "\t", s: " ", "line-break": "\n" },
  paragraphs: ["p", "h"],
  cell: "table-cell",
  row: "table-row",
};

export function read({ bytes }: Source): Content {
  const file = openWithinLimits(bytes);
  // Headers and footers are kept with the page styles, where a presentation has only placeholders.
  const paths = file.xml("mimetype").includes("text") ? ["content.xml", "styles.xml"] : ["content.xml"];
  return { body: paragraphs(paths.map((path) => markupToText(file.xml(path), vocabulary))) };
}
