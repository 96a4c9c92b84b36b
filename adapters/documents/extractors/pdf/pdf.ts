import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { PDFDocumentProxy, PDFPageProxy } from "pdfjs-dist";
import { union } from "../../../../domain/documents/document/box.ts";
import type { Attachment } from "../../../../services/documents/ports/extractor.ts";
import { readPages } from "../gaps.ts";
import { limits } from "../limits.ts";
import { type BoxedLine, type Content, load, locked, type Source } from "../reader.ts";
import { DAMAGED, Unreadable } from "../unreadable.ts";
import { annotationsOf } from "./annotations.ts";
import type { TextRun } from "./cells.ts";
import { glyphsOf } from "./glyphs.ts";
import { isJunk, readsBetter } from "./junk.ts";
import { linesOf } from "./layout.ts";
import { getDocument, VerbosityLevel, withWarnings, worker } from "./pdfjs.ts";
import { liesOverPictures, mayHavePictures, regionToOcr } from "./pictures.ts";
import { repaired } from "./repair.ts";
import type { Scanner } from "./scan.ts";

const pdfjsFolder = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));

async function withDocument<Result>(source: Source, use: (pdf: PDFDocumentProxy) => Promise<Result>): Promise<Result> {
  const loading = getDocument({
    data: new Uint8Array(source.bytes),
    password: source.password,
    worker,
    isEvalSupported: false,
    maxImageSize: limits.pixels,
    verbosity: VerbosityLevel.WARNINGS,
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

/** The warnings with which pdf.js reports that it has dropped part of a page. */
const losses: readonly (readonly [warning: RegExp, reason: string])[] = [
  [/exceeded maximum allowed size/, `A picture has more than ${limits.pixels.toLocaleString("en")} pixels.`],
  [
    /Invalid stream|Filter ".*" is not supported|Unable to decode image|ignoring (?:errors during|sub-stream|XObject)/,
    DAMAGED,
  ],
];

export async function read(source: Source): Promise<Content> {
  let hasBrokenTree = false;
  const onWarning = (warning: string) => {
    hasBrokenTree ||= warning.includes("invalid /Pages tree");
  };
  return withWarnings(onWarning, () =>
    withDocument(source, async (pdf) => {
      const mended =
        hasBrokenTree && (await (await load(import("./mend.ts"))).mendPageTree(source).catch(() => undefined));
      if (!mended || mended.lost.length === 0) return contentOf(source, pdf, pdf);
      for (const number of mended.lost) source.gaps.add(`page ${number}`, new Unreadable("failed", DAMAGED));
      return withDocument({ ...source, bytes: mended.bytes }, (pages) => contentOf(source, pdf, pages));
    }),
  );
}

/** After so many pages in a row on which OCR did no better, a text layer is taken for code, formulas or the like. */
const futileScansMax = 2;

/** `pages` is the file itself, or its repaired copy. */
async function contentOf(source: Source, pdf: PDFDocumentProxy, pages: PDFDocumentProxy): Promise<Content> {
  const { gaps } = source;
  const hasPictures = mayHavePictures(source.bytes);
  let scan: Scanner | undefined;
  let futileScans = 0;

  async function scanned(page: PDFPageProxy, known: readonly BoxedLine[]): Promise<BoxedLine[]> {
    const region = await regionToOcr(page, known);
    if (!region) return [];
    scan ??= (await load(import("./scan.ts"))).createScanner();
    return scan(page, region, known);
  }

  /** What OCR reads on a page whose text layer is junk, if that is better. */
  async function rescanned(page: PDFPageProxy, lines: readonly BoxedLine[]): Promise<BoxedLine[] | undefined> {
    const isScan = async () => hasPictures && liesOverPictures(page, lines);
    if (futileScans >= futileScansMax || !(await isJunk(lines, isScan))) return undefined;
    const read = await scanned(page, []);
    const isBetter = readsBetter(read, lines);
    futileScans = isBetter ? 0 : futileScans + 1;
    return isBetter ? read : undefined;
  }

  async function linesOn(page: PDFPageProxy): Promise<BoxedLine[]> {
    const viewport = page.getViewport({ scale: 1 });
    const part = `page ${page.pageNumber}`;
    const [drawn, { filledIn = [], comments = [] } = {}] = await Promise.all([
      textLayerOf(page).then((runs) => repaired(runs, viewport, () => glyphsOf(page))),
      gaps.attempt(part, () => annotationsOf(page)),
    ]);
    let lines = linesOf(drawn, filledIn, viewport);
    const hasText = drawn.some(({ str }) => str.trim());
    await gaps.attempt(part, async () => {
      const better = hasText && (await rescanned(page, lines));
      if (better) lines = linesOf([], filledIn, viewport);
      if (better || hasPictures || !hasText)
        insertByHeight(lines, better || (await scanned(page, hasText ? lines : [])));
    });
    page.cleanup();
    return [
      ...lines,
      ...newAmong(
        comments.flatMap((comment) => linesOf([comment], [], viewport)),
        lines,
      ),
    ];
  }
  const body = await readPages(source, pages.numPages, (number) => {
    const onWarning = (warning: string) => {
      const [, reason] = losses.find(([pattern]) => pattern.test(warning)) ?? [];
      if (reason) gaps.add(`page ${number}`, new Unreadable("failed", reason));
    };
    return withWarnings(onWarning, async () => linesOn(await pages.getPage(number)));
  });
  if (await isXfaForm(pdf)) gaps.add("the form", new Unreadable("unsupported", "Forms in XFA alone are not read."));
  const attachments = await gaps.attempt("the embedded files", () => attachmentsOf(pdf));
  return { body, usedOcr: scan !== undefined, attachments };
}

/** Such a file has one page, which only says to open it in another program. */
async function isXfaForm(pdf: PDFDocumentProxy): Promise<boolean> {
  const metadata = pdf.numPages === 1 ? await pdf.getMetadata().catch(() => undefined) : undefined;
  const info: { IsXFAPresent?: boolean; IsAcroFormPresent?: boolean } = metadata?.info ?? {};
  return info.IsXFAPresent === true && !info.IsAcroFormPresent;
}

export const unpack = (source: Source) => withDocument(source, attachmentsOf);

async function textLayerOf(page: PDFPageProxy): Promise<TextRun[]> {
  const runs = (await page.getTextContent()).items.filter((item) => "str" in item);
  const text = runs.map(({ str }) => str).join("");
  // A font without a map to Unicode gives glyph numbers for text, which show as control and private characters.
  const unmapped = text.match(/[^\P{Cc}\t]|[\p{Co}\ufffd]/gu)?.length ?? 0;
  return unmapped > text.length / 8 ? [] : runs;
}

/** Some programs copy the highlighted words into the highlight's comment. */
function newAmong(comments: readonly BoxedLine[], lines: readonly BoxedLine[]): BoxedLine[] {
  if (comments.length === 0) return [];
  const bare = (text: string) => text.replace(/\s/g, "");
  const onPage = bare(lines.map(({ text }) => text).join(""));
  return comments.filter(({ text }) => !onPage.includes(bare(text)));
}

/** Puts the lines of a picture after the lowest line that is above them. */
function insertByHeight(lines: BoxedLine[], further: readonly BoxedLine[]): void {
  if (further.length === 0) return;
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
