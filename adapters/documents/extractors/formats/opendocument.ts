import { type Content, paragraphs, type Source } from "../reader.ts";
import { markupToText, openDocument } from "./markup.ts";
import { openWithinLimits } from "./office-package.ts";
import { PictureReader, picturesInOpenDocument } from "./office-pictures.ts";

export async function read({ bytes, gaps }: Source): Promise<Content> {
  const file = openWithinLimits(bytes);
  // Headers and footers are kept with the page styles, where a presentation has only placeholders.
  const paths = file.xml("mimetype").includes("text") ? ["content.xml", "styles.xml"] : ["content.xml"];
  const parts = paths.map(file.xml);
  const pictures = new PictureReader(file);
  const pasted = await gaps.attempt("a picture", () => pictures.textOf(picturesInOpenDocument(parts[0] ?? "")));
  return {
    body: paragraphs([...parts.map((xml) => markupToText(xml, openDocument)), pasted]),
    usedOcr: pictures.usedOcr,
  };
}
