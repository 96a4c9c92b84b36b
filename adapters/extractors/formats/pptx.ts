import { reportProgress } from "../pool/serve.ts";
import { type Content, enforce, type Line, type Source } from "../reader.ts";
import { markupToText, officeOpenXml } from "./markup.ts";
import { forEachElement, openWithinLimits } from "./office-package.ts";

const presentationPath = "ppt/presentation.xml";
// A field is a slide's number or today's date.
const vocabulary = { ...officeOpenXml, skipped: [...officeOpenXml.skipped, "fld"] };
const partsWithText = ["diagramData", "chart", "notesSlide", "comments"];

/** A slide is a page: its shapes, then its diagrams, charts and speaker's notes. */
export function read({ bytes }: Source): Content {
  const file = openWithinLimits(bytes);
  file.inflate(/\.(?:xml|rels)$/);
  const pathById = new Map(file.relationships(presentationPath).map(({ id, path }) => [id, path]));
  const slidePaths: string[] = [];
  forEachElement(file.xml(presentationPath), (name, attributes) => {
    const path = name.endsWith("sldId") && pathById.get(attributes["r:id"] ?? "");
    if (path) slidePaths.push(path);
  });
  enforce("pages", slidePaths.length);

  const linesOf = (slidePath: string): Line[] => {
    reportProgress();
    const related = file.relationships(slidePath);
    const paths = partsWithText.flatMap((wanted) => related.filter(({ kind }) => kind === wanted));
    return [slidePath, ...paths.map(({ path }) => path)].map((path) => ({
      text: markupToText(file.xml(path), vocabulary),
      startsParagraph: true,
    }));
  };
  return { body: slidePaths.map(linesOf) };
}
