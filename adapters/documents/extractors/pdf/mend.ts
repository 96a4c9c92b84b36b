import { PDFArray, PDFDict, PDFDocument, PDFName, PDFRef, PDFWriter } from "@cantoo/pdf-lib";
import type { Source } from "../reader.ts";

/**
 * pdf.js stops at the first damaged node of the page tree, and so loses all later pages. This gives a copy with a flat
 * tree that has a blank page in place of each such node, and the numbers of those pages.
 */
export async function mendPageTree({ bytes, password = "" }: Source): Promise<{ bytes: Buffer; lost: number[] }> {
  const { context, catalog } = await PDFDocument.load(bytes, { password, updateMetadata: false });
  const [KIDS, PAGES] = [PDFName.of("Kids"), PDFName.of("Pages")];
  const pages: PDFRef[] = [];
  const lost: number[] = [];
  const visited = new Set<PDFDict>();

  // A page keeps its Parent, from which it may inherit its size and fonts.
  function visit(reference: Parameters<typeof context.lookup>[0]): void {
    const node = context.lookup(reference);
    const isSound = node instanceof PDFDict && visited.size < visited.add(node).size;
    const kids = isSound ? node.lookup(KIDS) : undefined;
    if (kids instanceof PDFArray) kids.asArray().forEach(visit);
    else if (isSound && !node.has(KIDS)) pages.push(reference instanceof PDFRef ? reference : context.register(node));
    else lost.push(pages.push(context.register(context.obj({ Type: "Page" }))));
  }
  visit(catalog.get(PAGES));
  catalog.set(PAGES, context.register(context.obj({ Type: "Pages", Kids: pages, Count: pages.length })));
  return {
    bytes: Buffer.from(await PDFWriter.forContext(context, Number.POSITIVE_INFINITY).serializeToBuffer()),
    lost,
  };
}
