import type { PDFPageProxy } from "pdfjs-dist";
import type { TextRun } from "./layout.ts";

/** The fields of pdf.js's annotation data that carry what someone typed or chose. */
type Annotation = Readonly<{
  subtype: string;
  rect: readonly [number, number, number, number];
  contentsObj?: { str: string };
  fieldType?: string;
  fieldValue?: string | readonly string[] | null;
  exportValue?: string;
  buttonValue?: string;
  options?: readonly { exportValue: string; displayValue: string }[];
  hidden?: boolean;
  password?: boolean;
}>;

const sizeMax = 12;

/** The values of form fields and the text of notes, as if each were drawn at the top of its box. */
export async function annotationsOf(page: PDFPageProxy): Promise<TextRun[]> {
  const annotations: readonly Annotation[] = await page.getAnnotations();
  return annotations.flatMap((annotation) => {
    const str = textOf(annotation).trim();
    if (!str) return [];
    const [left, bottom, right, top] = annotation.rect;
    const size = Math.min(top - bottom, sizeMax) || sizeMax;
    const baseline = Math.max((top + bottom) / 2, top - sizeMax) - size / 3;
    return [{ str, width: right - left, transform: [size, 0, 0, size, left, baseline] }];
  });
}

function textOf(annotation: Annotation): string {
  const { subtype, fieldType, fieldValue, exportValue, buttonValue, options } = annotation;
  if (subtype === "FreeText" || subtype === "Text") return annotation.contentsObj?.str ?? "";
  if (annotation.hidden || annotation.password || !fieldValue) return "";
  if (fieldType === "Btn") return fieldValue !== "Off" && fieldValue === (exportValue ?? buttonValue) ? "☒" : "";
  const shown = (value: string) => options?.find((option) => option.exportValue === value)?.displayValue ?? value;
  return [fieldValue].flat().map(shown).join(", ");
}
