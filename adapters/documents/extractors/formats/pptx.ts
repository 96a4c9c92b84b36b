import { readPages } from "../gaps.ts";
import type { Content, Line, Source } from "../reader.ts";
import { markupToText, officeOpenXml } from "./markup.ts";
import { forEachElement, openWithinLimits } from "./office-package.ts";
import { PictureReader, picturesIn } from "./office-pictures.ts";

const presentationPath = "ppt/presentation.xml";
// A field is a slide's number or today's date. `text` is a comment in the older of its two forms.
const vocabulary = {
  ...officeOpenXml,
  text: [...officeOpenXml.text, "text"],
  paragraphs: [...officeOpenXml.paragraphs, "text"],
  skipped: [...officeOpenXml.skipped, "fld"],
};
const partsWithText = ["diagramData", "chart", "notesSlide", "comments"];

/** A slide is a page: its shapes, then its diagrams, charts, speaker's notes, comments and pictures. */
export async function read(source: Source): Promise<Content> {
  const file = openWithinLimits(source.bytes);
  file.inflate(/\.(?:xml|rels)$/);
  const pathById = new Map(file.relationships(presentationPath).map(({ id, path }) => [id, path]));
  const slidePaths: string[] = [];
  forEachElement(file.xml(presentationPath), (name, attributes) => {
    const path = name.endsWith("sldId") && pathById.get(attributes["r:id"] ?? "");
    if (path) slidePaths.push(path);
  });

  const pictures = new PictureReader(file);
  async function linesOf(number: number): Promise<Line[]> {
    const slidePath = slidePaths[number - 1] ?? "";
    const related = file.relationships(slidePath);
    const paths = partsWithText.flatMap((wanted) => related.filter(({ kind }) => kind === wanted));
    const lines: Line[] = [];
    for (const path of [slidePath, ...paths.map(({ path }) => path)]) {
      const text = await source.gaps.attempt(`page ${number}`, () => markupToText(file.wholeXml(path), vocabulary));
      lines.push({ text: text ?? "", startsParagraph: true });
    }
    const pasted = await source.gaps.attempt(`page ${number}`, () => pictures.textOf(picturesIn(file, slidePath)));
    return [...lines, { text: pasted ?? "", startsParagraph: true }];
  }
  return { body: await readPages(source, slidePaths.length, linesOf), usedOcr: pictures.usedOcr };
}
