import * as xlsx from "@e965/xlsx";
import { strFromU8, unzipSync } from "fflate";
import { zipOf } from "../support/documents.ts";

type Part = string | Uint8Array | ((xml: string) => string);

/** A workbook with the one sheet "Costs". A part given as a function is an edit of what is there. */
export function workbookOf(rows: unknown[][], parts: Record<string, Part>, bookType: "xlsx" | "ods" = "xlsx"): Buffer {
  const book = xlsx.utils.book_new(xlsx.utils.aoa_to_sheet(rows), "Costs");
  const entries: Record<string, any> = unzipSync(xlsx.write(book, { type: "buffer", bookType }));
  for (const [path, part] of Object.entries(parts)) {
    entries[path] = typeof part === "function" ? part(strFromU8(entries[path])) : part;
  }
  return zipOf(entries);
}
