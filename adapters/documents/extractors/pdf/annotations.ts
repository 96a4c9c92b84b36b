import type { PDFPageProxy } from "pdfjs-dist";
import type { TextRun } from "./cells.ts";

/** The fields of pdf.js's annotation data that carry what someone typed or chose. */
type Annotation = Readonly<{
  subtype: string;
  rect: readonly [number, number, number, number];
  contentsObj?: { str: string };
  richText?: { str: string } | null;
  fieldType?: string;
  fieldValue?: string | readonly string[] | null;
  exportValue?: string;
  buttonValue?: string;
  options?: readonly { exportValue: string; displayValue: string }[];
  hidden?: boolean;
  password?: boolean;
}>;

const sizeMax = 12;

/** The values of form fields and what was typed on the page, and apart from those the comments on it. */
export async function annotationsOf(page: PDFPageProxy): Promise<{ filledIn: TextRun[]; comments: TextRun[] }> {
  const annotations: readonly Annotation[] = await page.getAnnotations();
  return { filledIn: runsOf(annotations, entryOf), comments: runsOf(annotations, commentOf) };
}

/** As if each text were drawn at the top of its box. */
function runsOf(annotations: readonly Annotation[], textOf: (annotation: Annotation) => string): TextRun[] {
  return annotations.flatMap((annotation) => {
    const str = textOf(annotation).trim();
    if (!str) return [];
    const [left, bottom, right, top] = annotation.rect;
    const size = Math.min(top - bottom, sizeMax) || sizeMax;
    const baseline = Math.max((top + bottom) / 2, top - sizeMax) - size / 3;
    return [{ str, width: right - left, transform: [size, 0, 0, size, left, baseline] }];
  });
}

/** A pop-up repeats its parent's text. The text of a link or a field only describes it. */
const uncommented = ["FreeText", "Popup", "Link", "Widget"];

const writtenIn = ({ contentsObj, richText }: Annotation): string => contentsObj?.str || richText?.str || "";

const commentOf = (annotation: Annotation): string =>
  uncommented.includes(annotation.subtype) ? "" : writtenIn(annotation);

function entryOf(annotation: Annotation): string {
  const { subtype, fieldType, fieldValue, exportValue, buttonValue, options } = annotation;
  if (subtype === "FreeText") return writtenIn(annotation);
  if (annotation.hidden || annotation.password || !fieldValue) return "";
  if (fieldType === "Btn") return fieldValue !== "Off" && fieldValue === (exportValue ?? buttonValue) ? "☒" : "";
  const shown = (value: string) => options?.find((option) => option.exportValue === value)?.displayValue ?? value;
  return [fieldValue].flat().map(shown).join(", ");
}
