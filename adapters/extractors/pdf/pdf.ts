import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import { getDocument, VerbosityLevel } from "pdfjs-dist/legacy/build/pdf.mjs";
import type { Attachment } from "../../../services/ports/extractor.ts";
import { limits } from "../limits.ts";
import { reportProgress } from "../pool/serve.ts";
import { type BoxedLine, type Content, enforce, locked, type Source } from "../reader.ts";
import { insertByHeight, withAnnotations } from "./annotations.ts";
import { linesOf } from "./layout.ts";
import { mayHavePictures, regionToOcr } from "./pictures.ts";

const pdfjsFolder = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));

async function withDocument<Result>(source: Source, use: (pdf: PDFDocumentProxy) => Promise<Result>): Promise<Result> {
  const loading = getDocument({
    data: new Uint8Array(source.bytes),
    password: source.password,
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
    const pages = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      pages.push(await readPage(page, hasPictures));
      page.cleanup();
      reportProgress();
    }
    return {
      body: pages.map(({ lines }) => lines),
      usedOcr: pages.some(({ usedOcr }) => usedOcr),
      attachments: await attachmentsOf(pdf),
    };
  });

export const unpack = (source: Source) => withDocument(source, attachmentsOf);

async function readPage(page: PDFPageProxy, hasPictures: boolean): Promise<{ lines: BoxedLine[]; usedOcr: boolean }> {
  const { items } = await page.getTextContent();
  const drawn = linesOf(
    items.filter((item) => "str" in item),
    page.getViewport({ scale: 1 }),
  );
  const lines = isGibberish(drawn) ? [] : drawn;
  const region = hasPictures || lines.length === 0 ? await regionToOcr(page, lines) : undefined;
  if (region) insertByHeight(lines, await (await import("./scan.ts")).scan(page, region, lines));
  return { lines: await withAnnotations(lines, page), usedOcr: region !== undefined };
}

/** A font without a map to Unicode gives glyph numbers for text, which show as control and private characters. */
function isGibberish(lines: readonly BoxedLine[]): boolean {
  const text = lines.map((line) => line.text).join("");
  return (text.match(/[^\P{Cc}\t]|[\p{Co}\ufffd]/gu)?.length ?? 0) > text.length / 8;
}

async function attachmentsOf(pdf: PDFDocumentProxy): Promise<Attachment[]> {
  const embedded: Record<string, { filename: string; content: Uint8Array | null }> = (await pdf.getAttachments()) ?? {};
  return Object.values(embedded).flatMap(({ filename, content }) =>
    content ? [{ name: filename, bytes: content }] : [],
  );
}
