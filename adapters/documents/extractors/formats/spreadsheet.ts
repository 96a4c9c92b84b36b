import { type CellObject, read as readWorkbook, SSF, set_cptable, type WorkSheet } from "@e965/xlsx";
import * as codePages from "@e965/xlsx/dist/cpexcel.full.mjs";
import { zipSync } from "fflate";
import { reportProgress } from "../pool/serve.ts";
import { type Content, load, paragraphs, type Source } from "../reader.ts";
import { DAMAGED, Unreadable } from "../unreadable.ts";
import { isWholeXml, openWithinLimits } from "./office-package.ts";
import { PictureReader } from "./office-pictures.ts";
import { drawingsOf } from "./sheet-drawings.ts";

set_cptable(codePages);

type Parts = Record<string, Uint8Array>;
type Options = Readonly<{ date1904: boolean; distrustsZero: boolean }>;

const sheetPart = /^xl\/worksheets\/[^/]+\.xml$/;
/** A workbook can be read without these. Without any other part, its cells might be read wrongly. */
const separablePart = /^xl\/worksheets\/[^/]+$|^(?:xl\/(?:media|embeddings|printerSettings)|Pictures|Thumbnails)\//;

/**
 * Repacks only the intact parts. SheetJS verifies no checksums, fails on any bad part, and reads a truncated sheet as
 * empty.
 */
async function soundPartsOf(source: Source): Promise<Parts> {
  const parts: Parts = {};
  for (const part of await (await load(import("./zip.ts"))).unpack(source)) {
    if ("bytes" in part && (!sheetPart.test(part.name) || isWholeXml(part.bytes))) parts[part.name] = part.bytes;
    else if (!separablePart.test(part.name)) throw new Unreadable("failed", DAMAGED);
  }
  return parts;
}

/**
 * A program that cannot calculate writes formulas without a result, or with 0 and a request to calculate on loading.
 * Reading formulas takes time, so it is done only for such files.
 */
function uncalculatedIn(parts: Parts): "none" | "blank" | "blank or zero" {
  const textOf = (bytes: Uint8Array = new Uint8Array()) =>
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  if (/fullCalcOnLoad="(?:1|true)"/.test(textOf(parts["xl/workbook.xml"]))) return "blank or zero";
  const withoutResult = /<\/(?:\w+:)?f>\s*(?:<(?:\w+:)?v\s*(?:\/>|><)|<\/)/;
  return Object.entries(parts).some(([name, bytes]) => sheetPart.test(name) && withoutResult.test(textOf(bytes)))
    ? "blank"
    : "none";
}

/** Each sheet is its name, then a line for each row, with tabs between the cells, then its text boxes and pictures. */
export async function read(source: Source): Promise<Content> {
  const file = source.bytes.toString("latin1", 0, 2) === "PK" ? openWithinLimits(source.bytes) : undefined;
  const parts = file && (await soundPartsOf(source));
  const uncalculated = uncalculatedIn(parts ?? {});
  const bytes = parts ? Buffer.from(zipSync(parts, { level: 0 }).buffer) : source.bytes;
  const formulas = { cellFormula: uncalculated !== "none", sheetStubs: uncalculated !== "none" };
  const workbook = readWorkbook(bytes, { dense: true, cellNF: true, cellHTML: false, ...formulas });
  const options = {
    date1904: workbook.Workbook?.WBProps?.date1904 ?? false,
    distrustsZero: uncalculated === "blank or zero",
  };
  const pictures = file && new PictureReader(file);
  const drawings = file && pictures ? await drawingsOf(file, pictures, source.gaps) : [];
  const sheets = workbook.SheetNames.map((name, index) =>
    source.gaps.attempt(`sheet ${index + 1}`, () => {
      reportProgress();
      const sheet = workbook.Sheets[name];
      if (!sheet) throw new Unreadable("failed", DAMAGED);
      const rows = [...rowsOf(sheet, options), drawings[index]].filter(Boolean);
      return rows.length > 0 ? [name, ...rows].join("\n") : "";
    }),
  );
  return { body: paragraphs(await Promise.all(sheets)), usedOcr: pictures?.usedOcr ?? false };
}

function rowsOf(sheet: WorkSheet, options: Options): string[] {
  const rows: (CellObject | undefined)[][] = sheet["!data"] ?? [];
  return rows
    .map((row) => row.map((cell) => (cell ? cellText(cell, options) : "")).join("\t"))
    .filter((row) => row.trim());
}

function cellText(cell: CellObject, { date1904, distrustsZero }: Options): string {
  const lacksResult = cell.f && (cell.t === "z" || cell.v === undefined || (distrustsZero && cell.v === 0));
  const comments = cell.c?.map((comment) => comment.t) ?? [];
  return [lacksResult ? `=${cell.f}` : shownValue(cell, date1904), ...comments].join(" ").replace(/\s+/g, " ").trim();
}

/** As the sheet shows it, except where that would depend on the reader's country or the column's width. */
function shownValue({ v: value, w: shown, z: format = "General", t: type }: CellObject, date1904: boolean): string {
  if (type !== "n" || typeof value !== "number") return shown ?? String(value ?? "");
  if (format === "General") return String(Number(value.toPrecision(15)));
  const hasDay = SSF.is_date(format) && /[dy]/i.test(String(format).replace(/"[^"]*"|\[[^\]]*\]/g, ""));
  if (!hasDay) return shown ?? String(value);
  return SSF.format(Number.isInteger(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss", value, { date1904 });
}
