import WordExtractor from "word-extractor";
import { type Content, paragraphs, type Source } from "../reader.ts";
import { Unreadable } from "../unreadable.ts";

// By default the library turns typographic quotes and dashes into ASCII.
const verbatim = { filterUnicode: false };

type Part =
  "getHeaders" | "getBody" | "getTextboxes" | "getFootnotes" | "getEndnotes" | "getAnnotations" | "getFooters";
type Parts = Record<Part, (options: object) => string>;

export async function read({ bytes }: Source): Promise<Content> {
  const document: Parts = await new WordExtractor().extract(bytes).catch((error: Error) => {
    if (!error.message.includes("Invalid magic number")) throw error;
    throw new Unreadable("unsupported", "Word files older than Word 97 are not read.");
  });
  return {
    body: paragraphs([
      document.getHeaders({ ...verbatim, includeFooters: false }),
      document.getBody(verbatim),
      document.getTextboxes(verbatim),
      document.getFootnotes(verbatim),
      document.getEndnotes(verbatim),
      document.getAnnotations(verbatim),
      document.getFooters(verbatim),
    ]),
  };
}
