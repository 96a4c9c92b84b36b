import { createCanvas } from "@napi-rs/canvas";
import type { PDFPageProxy } from "pdfjs-dist";
import sharp from "sharp";
import { area } from "../boxes.ts";
import { ocrPixelsMax, toBitmap } from "../ocr/bitmap.ts";
import { createOcr, type Ocr } from "../ocr/ocr.ts";
import type { BoxedLine } from "../reader.ts";
import { AnnotationMode } from "./pdfjs.ts";
import type { Region } from "./pictures.ts";

/** A scan in this range is read pixel for pixel, since resampling only blurs it. */
const dpiMin = 190;
const dpiMax = 310;

export type Scanner = ReturnType<typeof createScanner>;

/**
 * Creates a scanner for one document. It renders a region of a page and reads it by OCR, skipping the lines that are
 * already known.
 */
export function createScanner() {
  const ocr = createOcr();
  return (page: PDFPageProxy, region: Region, known: readonly BoxedLine[]) => scan(ocr, page, region, known);
}

async function scan(ocr: Ocr, page: PDFPageProxy, region: Region, known: readonly BoxedLine[]): Promise<BoxedLine[]> {
  const { x, y, w, h } = region.box;
  const points = page.getViewport({ scale: 1 });
  const dpi = region.dpi < dpiMin || region.dpi > dpiMax ? 300 : region.dpi;
  const scale = Math.min(dpi / 72, Math.sqrt(ocrPixelsMax / (points.width * w * points.height * h)));
  const [pageWidth, pageHeight] = [points.width * scale, points.height * scale];
  const [width, height] = [Math.max(Math.round(pageWidth * w), 1), Math.max(Math.round(pageHeight * h), 1)];

  const canvas = createCanvas(width, height);
  await page.render({
    canvas,
    viewport: page.getViewport({ scale, offsetX: -x * pageWidth, offsetY: -y * pageHeight }),
    annotationMode: AnnotationMode.DISABLE,
  }).promise;
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  for (const { box } of known) {
    context.fillRect((box.x - x) * pageWidth, (box.y - y) * pageHeight, box.w * pageWidth, box.h * pageHeight);
  }

  const bitmap = await toBitmap(sharp(canvas.data(), { raw: { width, height, channels: 4 } }));
  const lines = await (area(region.box) > 0.7 ? ocr.readPage(bitmap) : ocr.readFigure(bitmap));
  return lines.map(({ box, ...line }) => ({
    ...line,
    box: { x: x + box.x * w, y: y + box.y * h, w: box.w * w, h: box.h * h },
  }));
}
