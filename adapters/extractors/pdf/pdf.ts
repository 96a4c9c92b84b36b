import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import { union } from "../../../domain/document/box.ts";
import type { Attachment } from "../../../services/ports/extractor.ts";
import { limits } from "../limits.ts";
import { reportProgress } from "../pool/serve.ts";
import { type BoxedLine, type Content, enforce, load, locked, type Source } from "../reader.ts";
import { annotationsOf } from "./annotations.ts";
import { linesOf, type TextRun } from "./layout.ts";
import { getDocument, VerbosityLevel, worker } from "./pdfjs.ts";
import { mayHavePictures, regionToOcr } from "./pictures.ts";
import type { Scanner } from "./scan.ts";

const pdfjsFolder = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));

async function withDocument<Result>(source: Source, use: (pdf: PDFDocumentProxy) => Promise<Result>): Promise<Result> {
  const loading = getDocument({
    data: new Uint8Array(source.bytes),
    password: source.password,
    worker,
    isEvalSupported: false,
    maxImageSize: limits.pixels,
    verbosity: VerbosityLevel.ERRORS,
    cMapUrl: `${pdfjsFolder}/cmaps/`,
    standardFontDataUrl: `${pdfjsFolder}/standard_fonts/`,
    wasmUrl: `${pdfjsFolder}/wasm/`,
  });
  try {
    return await use(await loading.promise);
  } catch (error) {
    throw error instanceof Error && error.name === "PasswordException" ? locked(source) : error;
  } finally {
    await loading.destroy();
  }
}

export const read = (source: Source): Promise<Content> =>
  withDocument(source, async (pdf) => {
    enforce("pages", pdf.numPages);
    const hasPictures = mayHavePictures(source.bytes);
    const pages: BoxedLine[][] = [];
    let scan: Scanner | undefined;
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const viewport = page.getViewport({ scale: 1 });
      const [drawn, filledIn] = await Promise.all([textLayerOf(page), annotationsOf(page)]);
      const lines = linesOf(drawn, filledIn, viewport);
      const hasText = drawn.some(({ str }) => str.trim());
      const region = hasPictures || !hasText ? await regionToOcr(page, hasText ? lines : []) : undefined;
      if (region) {
        scan ??= (await load(import("./scan.ts"))).createScanner();
        insertByHeight(lines, await scan(page, region, hasText ? lines : []));
      }
      pages.push(lines);
      page.cleanup();
      reportProgress();
    }
    return { body: pages, usedOcr: scan !== undefined, attachments: await attachmentsOf(pdf) };
  });

export const unpack = (source: Source) => withDocument(source, attachmentsOf);

async function textLayerOf(page: PDFPageProxy): Promise<TextRun[]> {
  const runs = (await page.getTextContent()).items.filter((item) => "str" in item);
  const text = runs.map(({ str }) => str).join("");
  // A font without a map to Unicode gives glyph numbers for text, which show as control and private characters.
  const unmapped = text.match(/[^\P{Cc}\t]|[\p{Co}\ufffd]/gu)?.length ?? 0;
  return unmapped > text.length / 8 ? [] : runs;
}

/** Puts the lines of a picture after the lowest line that is above them. */
function insertByHeight(lines: BoxedLine[], further: readonly BoxedLine[]): void {
  const { y } = union(further.map(({ box }) => box));
  const above = lines.filter(({ box }) => box.y <= y).sort((a, b) => a.box.y - b.box.y);
  const lowest = above.at(-1);
  lines.splice(lowest ? lines.indexOf(lowest) + 1 : 0, 0, ...further);
}

async function attachmentsOf(pdf: PDFDocumentProxy): Promise<Attachment[]> {
  const embedded: Record<string, { filename: string; content: Uint8Array | null }> = (await pdf.getAttachments()) ?? {};
  return Object.values(embedded).flatMap(({ filename, content }) =>
    content ? [{ name: filename, bytes: content }] : [],
  );
}
