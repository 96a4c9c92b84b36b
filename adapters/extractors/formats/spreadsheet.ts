import { type CellObject, read as readWorkbook, SSF, set_cptable, type WorkSheet } from "@e965/xlsx";
import * as codePages from "@e965/xlsx/dist/cpexcel.full.mjs";
import { reportProgress } from "../pool/serve.ts";
import { type Content, paragraphs, type Source } from "../reader.ts";
import { openWithinLimits } from "./office-package.ts";

set_cptable(codePages);

/** Each sheet is its name, then a line for each row, with tabs between the cells. */
export function read({ bytes }: Source): Content {
  if (bytes.toString("latin1", 0, 2) === "PK") openWithinLimits(bytes);
  const workbook = readWorkbook(bytes, { dense: true, cellNF: true, cellHTML: false, cellFormula: false });
  const date1904 = workbook.Workbook?.WBProps?.date1904 ?? false;
  const sheets = workbook.SheetNames.map((name) => {
    reportProgress();
    const rows = rowsOf(workbook.Sheets[name] ?? {}, date1904);
    return rows.length > 0 ? [name, ...rows].join("\n") : "";
  });
  return { body: paragraphs(sheets) };
}

function rowsOf(sheet: WorkSheet, date1904: boolean): string[] {
  const rows: (CellObject | undefined)[][] = sheet["!data"] ?? [];
  return rows
    .map((row) => row.map((cell) => (cell ? cellText(cell, date1904) : "")).join("\t"))
    .filter((row) => row.trim());
}

function cellText(cell: CellObject, date1904: boolean): string {
  const comments = cell.c?.map((comment) => comment.t) ?? [];
  return [shownValue(cell, date1904), ...comments].join(" ").replace(/\s+/g, " ").trim();
}

/** As the sheet shows it, except where that would depend on the reader's country or the column's width. */
function shownValue({ v: value, w: shown, z: format = "General", t: type }: CellObject, date1904: boolean): string {
  if (type !== "n" || typeof value !== "number") return shown ?? String(value ?? "");
  if (format === "General") return String(Number(value.toPrecision(15)));
  const hasDay = SSF.is_date(format) && /[dy]/i.test(String(format).replace(/"[^"]*"|\[[^\]]*\]/g, ""));
  if (!hasDay) return shown ?? String(value);
  return SSF.format(Number.isInteger(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss", value, { date1904 });
}
