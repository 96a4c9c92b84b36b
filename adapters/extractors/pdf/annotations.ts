import type { PDFPageProxy } from "pdfjs-dist";
import type { Box, BoxedLine } from "../reader.ts";
import { apply, boxAround, sharedHeight, union } from "./boxes.ts";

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

/** Adds the values of form fields, each beside its label, and the text of notes. */
export async function withAnnotations(lines: readonly BoxedLine[], page: PDFPageProxy): Promise<BoxedLine[]> {
  const viewport = page.getViewport({ scale: 1 });
  const annotations: readonly Annotation[] = await page.getAnnotations();
  const merged = [...lines];
  for (const annotation of annotations) {
    const text = textOf(annotation).trim();
    if (!text) continue;
    const [left, bottom, right, top] = annotation.rect;
    const box = boxAround(
      [apply(viewport.transform, [left, bottom]), apply(viewport.transform, [right, top])],
      viewport,
    );
    place(merged, text, box);
  }
  return merged;
}

function textOf(annotation: Annotation): string {
  const { subtype, fieldType, fieldValue, exportValue, buttonValue, options } = annotation;
  if (subtype === "FreeText" || subtype === "Text") return annotation.contentsObj?.str ?? "";
  if (annotation.hidden || annotation.password || !fieldValue) return "";
  if (fieldType === "Btn") return fieldValue !== "Off" && fieldValue === (exportValue ?? buttonValue) ? "☒" : "";
  const shown = (value: string) => options?.find((option) => option.exportValue === value)?.displayValue ?? value;
  return [fieldValue].flat().map(shown).join(", ");
}

function place(lines: BoxedLine[], text: string, box: Box): void {
  const beside = lines
    .filter((line) => sharedHeight(line.box, box) > Math.min(line.box.h, box.h) / 2)
    .sort((a, b) => distanceAcross(a.box, box) - distanceAcross(b.box, box))[0];
  if (beside) {
    const joined = box.x < beside.box.x ? `${text} ${beside.text}` : `${beside.text} ${text}`;
    lines[lines.indexOf(beside)] = { ...beside, text: joined, box: union([beside.box, box]) };
  } else {
    insertByHeight(lines, [{ text, box, startsParagraph: false }]);
  }
}

const distanceAcross = (a: Box, b: Box): number => Math.max(a.x - b.x - b.w, b.x - a.x - a.w, 0);

/** Puts further lines after the lowest line that is above them. */
export function insertByHeight(lines: BoxedLine[], further: readonly BoxedLine[]): void {
  const { y } = union(further.map(({ box }) => box));
  const above = lines.filter(({ box }) => box.y <= y).sort((a, b) => a.box.y - b.box.y);
  const lowest = above.at(-1);
  lines.splice(lowest ? lines.indexOf(lowest) + 1 : 0, 0, ...further);
}
