import sharp, { type Sharp } from "sharp";
import { HeddleError } from "../../../../domain/kernel/errors.ts";
import { readPages } from "../gaps.ts";
import { type Bitmap, ocrPixelsMax, toBitmap } from "../ocr/bitmap.ts";
import { createOcr, type Ocr } from "../ocr/ocr.ts";
import { type Content, type Line, load, paragraphs, type Source } from "../reader.ts";
import { DAMAGED, enforce, Unreadable } from "../unreadable.ts";
import { upToBrokenLink } from "./tiff.ts";

/** Letters in a smaller picture, such as a screenshot, are too few pixels high for Tesseract. */
const longSideMin = 1600;
const enlargementMax = 3;
const thumbnailSide = 768;
const photoSideMin = 100;
/** The standard deviation of a channel, out of 255. */
const photoContrastMin = 8;
/** Out of 255, with the print blurred into the paper. */
const paperBrightnessMin = 170;
const paperShareMin = 0.8;
// Scanners write files that libvips warns about. The pixel limit is enforced in this file, so that the error can name
// it.
const lenient = { failOn: "error", limitInputPixels: false, autoOrient: true } as const;

export async function read(source: Source): Promise<Content> {
  const shortened = upToBrokenLink(source.bytes);
  const { count, read } = await framesOf(shortened ?? source.bytes, createOcr());
  const body = await readPages(source, count, read);
  if (shortened) source.gaps.add(`page ${count + 1} onwards`, new Unreadable("failed", DAMAGED));
  return { body, usedOcr: true };
}

/** For pictures inside a document. One that cannot be decoded, such as a vector drawing, has no text. */
export async function textOfPictures(pictures: readonly Uint8Array[], role: "scan" | "figure"): Promise<string> {
  const ocr = createOcr();
  const reader = role === "scan" ? ocr : { ...ocr, readPage: ocr.readFigure };
  const texts: string[] = [];
  for (const picture of pictures) {
    const pages = await pagesOf(Buffer.from(picture), reader).catch((error) => {
      if (error instanceof HeddleError) throw error;
      return [];
    });
    texts.push(...pages.map((lines) => lines.map(({ text }) => text).join("\n")));
  }
  return paragraphs(texts);
}

/** Returns undefined for an icon or a blank page, which are not worth sending to a model. */
export async function thumbnailOf(bytes: Buffer): Promise<Uint8Array | undefined> {
  const image = (await decodedElsewhere(bytes)) ?? sharp(bytes, lenient);
  const { width, height } = await image.metadata();
  enforce("pixels", width * height);
  if (Math.min(width, height) < photoSideMin) return undefined;
  const small = image.resize(thumbnailSide, thumbnailSide, { fit: "inside", withoutEnlargement: true });
  const jpeg = await small.flatten({ background: "white" }).jpeg({ quality: 90 }).toBuffer();
  const { channels } = await sharp(jpeg).stats();
  return channels.some(({ stdev }) => stdev >= photoContrastMin) ? jpeg : undefined;
}

/** Tells a page, whose text says what it is, from a photo that happens to show some text. */
export async function isMostlyPaper(thumbnail: Uint8Array): Promise<boolean> {
  const pixels = await sharp(thumbnail).resize(64, 64, { fit: "fill" }).greyscale().raw().toBuffer();
  return pixels.filter((value) => value >= paperBrightnessMin).length >= paperShareMin * pixels.length;
}

async function framesOf(bytes: Buffer, ocr: Ocr): Promise<{ count: number; read(number: number): Promise<Line[]> }> {
  const decoded = await decodedElsewhere(bytes);
  if (decoded) return { count: 1, read: () => linesOf(decoded, ocr) };
  const { format, pages = 1 } = await sharp(bytes, lenient).metadata();
  // The further frames of other formats are an animation.
  const count = format === "tiff" ? pages : 1;
  return { count, read: (number) => linesOf(sharp(bytes, { ...lenient, page: number - 1 }), ocr) };
}

async function pagesOf(bytes: Buffer, ocr: Ocr): Promise<Line[][]> {
  const { count, read } = await framesOf(bytes, ocr);
  enforce("pages", count);
  const pages: Line[][] = [];
  for (let number = 1; number <= count; number++) pages.push(await read(number));
  return pages;
}

async function linesOf(image: Sharp, ocr: Ocr): Promise<Line[]> {
  const lines = await ocr.readPage(await sizedForOcr(image));
  return lines.map(({ text, startsParagraph }) => ({ text, startsParagraph }));
}

async function sizedForOcr(image: Sharp): Promise<Bitmap> {
  const { width, height } = (await image.metadata()).autoOrient;
  enforce("pixels", width * height);
  const longSide = Math.max(width, height);
  const enlargement = longSide < longSideMin ? Math.min(Math.ceil(longSideMin / longSide), enlargementMax) : 1;
  const scale = Math.min(enlargement, Math.sqrt(ocrPixelsMax / (width * height)), 30_000 / longSide);
  return toBitmap(image.resize(Math.ceil(width * scale), Math.ceil(height * scale), { fit: "fill" }));
}

/** Returns undefined for the formats that libvips decodes itself. */
async function decodedElsewhere(bytes: Buffer): Promise<Sharp | undefined> {
  const head = bytes.toString("latin1", 0, 12);
  if (/^.{4}ftyp(?:he[iv][cx]|m[is]f1)/s.test(head)) return (await load(import("./heic.ts"))).decodeHeic(bytes);
  return head.startsWith("BM") ? decodeBmp(bytes) : undefined;
}

async function decodeBmp(bytes: Buffer): Promise<Sharp> {
  const hasLongHeader = bytes.readUInt32LE(14) > 12;
  if (hasLongHeader) enforce("pixels", Math.abs(bytes.readInt32LE(18) * bytes.readInt32LE(22)));
  const { createCanvas, loadImage } = await load(import("@napi-rs/canvas"));
  const image = await loadImage(bytes);
  const canvas = createCanvas(image.width, image.height);
  canvas.getContext("2d").drawImage(image, 0, 0);
  return sharp(canvas.data(), { raw: { width: image.width, height: image.height, channels: 4 } });
}
