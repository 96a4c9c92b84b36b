import type { TableCell } from "../../services/kernel/modules/operation.ts";
import { inert } from "./format.ts";

const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\n]/;

/** Figures that a spreadsheet would turn into a date, a time or another number. A short whole number survives. */
const CONVERTED =
  /^(?![1-9]\d{0,10}$)(?:[\d\s.,:/()%$€£-]*\d[\d\s.,:/()%$€£-]*(?:e[+-]?\d+)?|(?:\d+[ /-]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /-]?\d+|true|false)$/i;

function cellText(cell: TableCell): string {
  if (typeof cell !== "string") return cell.literal;
  const text = inert(cell);
  const isAtRisk = FORMULA.test(text) || CONVERTED.test(text.slice(0, 100));
  // A spreadsheet that splits at semicolons ignores the quotes, so a formula must not start after one either.
  const safe = `${isAtRisk ? "'" : ""}${text.replace(/(?<=[;\t\n])(?= {0,9}"?[=+\-@])/g, "'")}`;
  return safe && `"${safe.replaceAll('"', '""')}"`;
}

/** One line of RFC 4180. Text that a spreadsheet would run or convert gets an apostrophe before it. */
export const csvLine = (cells: readonly TableCell[]): string => `${cells.map(cellText).join(",")}\r\n`;

/** Without it, Excel reads UTF-8 as the system's legacy encoding. */
export const BYTE_ORDER_MARK = "\ufeff";
