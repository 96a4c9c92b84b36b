import type { Gaps } from "../gaps.ts";
import { paragraphs } from "../reader.ts";
import { markupToText, officeOpenXml, openDocument } from "./markup.ts";
import { forEachElement, type OfficePackage } from "./office-package.ts";
import { type PictureReader, picturesIn, picturesInOpenDocument } from "./office-pictures.ts";

const workbookPath = "xl/workbook.xml";

/** The text of the boxes, shapes, diagrams and pictures that float over each sheet, in the order of the sheets. */
export async function drawingsOf(file: OfficePackage, pictures: PictureReader, gaps: Gaps): Promise<string[]> {
  const readers = file.paths.includes("content.xml") ? openDocumentSheets(file, pictures) : excelSheets(file, pictures);
  const texts: string[] = [];
  for (const [index, read] of readers.entries()) texts.push((await gaps.attempt(`sheet ${index + 1}`, read)) ?? "");
  return texts;
}

function excelSheets(file: OfficePackage, pictures: PictureReader): (() => Promise<string>)[] {
  if (!file.paths.some((path) => /^xl\/drawings\/[^/]+\.xml$/.test(path))) return [];
  file.inflate(/\.rels$|^xl\/drawings\/[^/]+\.xml$/);
  const pathById = new Map(file.relationships(workbookPath).map(({ id, path }) => [id, path]));
  const related = (part: string, wanted: string) =>
    file.relationships(part).flatMap(({ kind, path }) => (kind === wanted ? [path] : []));
  const sheetPaths: (string | undefined)[] = [];
  forEachElement(file.xml(workbookPath), (name, attributes) => {
    if (/(?:^|:)sheet$/.test(name)) sheetPaths.push(pathById.get(attributes["r:id"] ?? ""));
  });
  return sheetPaths.map((sheetPath) => async () => {
    const drawings = sheetPath ? related(sheetPath, "drawing") : [];
    const parts = [...drawings, ...drawings.flatMap((path) => related(path, "diagramData"))];
    return paragraphs([
      ...parts.map((path) => markupToText(file.wholeXml(path), officeOpenXml)),
      await pictures.textOf(drawings.flatMap((path) => picturesIn(file, path))),
    ]);
  });
}

function openDocumentSheets(file: OfficePackage, pictures: PictureReader): (() => Promise<string>)[] {
  const sheets = file
    .xml("content.xml")
    .split(/<table:table[\s>]/)
    .slice(1);
  return sheets.map((sheet) => async () => {
    const shapes = (sheet.match(/<draw:(frame|custom-shape|rect)\s[^>]*(?<!\/)>.*?<\/draw:\1>/gs) ?? []).join("");
    return paragraphs([markupToText(shapes, openDocument), await pictures.textOf(picturesInOpenDocument(shapes))]);
  });
}
