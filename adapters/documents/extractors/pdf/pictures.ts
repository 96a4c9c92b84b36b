import type { PDFPageProxy } from "pdfjs-dist";
import { union } from "../../../../domain/documents/document/box.ts";
import { apply, area, boxAround, type Matrix, sharedArea } from "../boxes.ts";
import type { Box, BoxedLine } from "../reader.ts";
import { walkDrawing } from "./drawing.ts";
import { OPS } from "./pdfjs.ts";

/** A part of a page to read by OCR, and the resolution of the sharpest picture in it. */
export type Region = Readonly<{ box: Box; dpi: number }>;

/**
 * Pictures that cover less of a page than this are taken for logos, signatures and icons, unless they cover more than
 * its text.
 */
const pictureAreaMin = 0.05;
const iconAreaMax = 0.005;
/** A picture with this share of it under text is a background, or a scan that has been through OCR. */
const coveredMin = 0.04;
/** Letters drawn as outlines take at least a path for each line. */
const outlinePathsMin = 3;

/**
 * A picture's dictionary is never compressed or encrypted, so most text PDFs can be ruled out without parsing a page.
 */
export const mayHavePictures = (bytes: Buffer): boolean => /\/Subtype\s*\/Image\b/.test(bytes.toString("latin1"));

/** The part of a page that may show text which its text layer lacks. */
export async function regionToOcr(page: PDFPageProxy, lines: readonly BoxedLine[]): Promise<Region | undefined> {
  const { pictures, marks } = await drawingOf(page);
  if (lines.length === 0) {
    if (pictures.length === 0 && marks < outlinePathsMin) return undefined;
    return { box: { x: 0, y: 0, w: 1, h: 1 }, dpi: sharpest(pictures) };
  }
  const isBare = ({ box }: Region) =>
    lines.reduce((sum, line) => sum + sharedArea(line.box, box), 0) < area(box) * coveredMin;
  const bare = pictures.filter(isBare);
  // Scanners may cut a page into strips, so it is their sum that counts.
  if (totalArea(bare) < Math.min(pictureAreaMin, Math.max(totalArea(lines), iconAreaMax))) return undefined;
  return { box: union(bare.map(({ box }) => box)), dpi: sharpest(bare) };
}

/** Whether most of the page's text lies over pictures, as a scan's text layer does. */
export async function liesOverPictures(page: PDFPageProxy, lines: readonly BoxedLine[]): Promise<boolean> {
  const { pictures } = await drawingOf(page);
  return (
    totalArea(lines.filter((line) => pictures.some(({ box }) => sharedArea(line.box, box) > 0))) > totalArea(lines) / 2
  );
}

const totalArea = (parts: readonly { box: Box }[]): number => parts.reduce((sum, { box }) => sum + area(box), 0);

const sharpest = (pictures: readonly Region[]): number => pictures.reduce((most, { dpi }) => Math.max(most, dpi), 0);

async function drawingOf(page: PDFPageProxy): Promise<{ pictures: Region[]; marks: number }> {
  const viewport = page.getViewport({ scale: 1 });
  const pictures: Region[] = [];
  let marks = 0;

  const addPicture = (matrix: Matrix, pixelsAcross: number) => {
    const corners = [apply(matrix, [0, 0]), apply(matrix, [1, 0]), apply(matrix, [0, 1]), apply(matrix, [1, 1])];
    const [a = 1, b = 0] = matrix;
    pictures.push({ box: boxAround(corners, viewport), dpi: (pixelsAcross / Math.hypot(a, b)) * 72 });
  };
  await walkDrawing(page, { matrix: viewport.transform }, (operator, args, { matrix }) => {
    switch (operator) {
      case OPS.paintImageXObject:
        addPicture(matrix, args[1]);
        break;
      case OPS.paintInlineImageXObject:
      case OPS.paintImageMaskXObject:
        addPicture(matrix, args[0].width);
        break;
      case OPS.constructPath:
        marks++;
        break;
      case OPS.showText:
        if (args[0].length > 0) marks += outlinePathsMin;
        break;
    }
  });
  return { pictures, marks };
}
