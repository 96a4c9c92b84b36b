import mammoth from "mammoth";
import { type Content, load, paragraphs, type Source } from "../reader.ts";
import { markupToText, officeOpenXml } from "./markup.ts";
import { mainPathOf, openWithinLimits } from "./office-package.ts";

/** A node of mammoth's document tree. */
type Element = Readonly<{ type: string; value?: string; checked?: boolean; children?: readonly Element[] }>;

/**
 * mammoth drops the first four tags with their text, such as a mail merge's values. The others refer to other parts.
 */
const obstructiveTags =
  /<\/?(?:w:fldSimple|w:dir|w:bdo|v:oval|w:hyperlink|a:blip|v:imagedata)(?:\s(?:"[^"]*"|[^">])*|\/)?>/g;

export async function read({ bytes, gaps }: Source): Promise<Content> {
  const file = openWithinLimits(bytes);
  const mainPath = mainPathOf(file) || "word/document.xml";
  const related = file.relationships(mainPath);
  const pathsOf = (...kinds: string[]) =>
    kinds.flatMap((wanted) => related.filter(({ kind }) => kind === wanted).map(({ path }) => path));
  async function textsOf(...kinds: string[]) {
    const texts = pathsOf(...kinds).map((path) =>
      gaps.attempt("a header, footer, note or chart", () => markupToText(file.wholeXml(path), officeOpenXml)),
    );
    // Sections often repeat one header.
    return [...new Set(await Promise.all(texts))];
  }

  const xml = file.xml(mainPath);
  const flow = await flowOf(xml);
  const body = paragraphs([flow, boxesMissingFrom(flow, xml)]);
  const pictures = body.trim() ? [] : pathsOf("image").flatMap((path) => file.part(path) ?? []);
  const pasted = pictures.length > 0 ? await (await load(import("./image.ts"))).textOfPictures(pictures) : "";
  const rest = await textsOf("diagramData", "chart", "footnotes", "endnotes", "comments", "footer");
  return { body: paragraphs([...(await textsOf("header")), body, pasted, ...rest]), usedOcr: pictures.length > 0 };
}

/**
 * mammoth finds a text box only in the legacy form that Word saves beside the modern one. Other programs save only the
 * modern form.
 */
function boxesMissingFrom(flow: string, xml: string): string {
  const boxes = xml.match(/<w:txbxContent[\s>].*?<\/w:txbxContent>/gs) ?? [];
  const linesOf = (text: string) => text.split("\n").map((line) => line.trim());
  const found = new Set(linesOf(flow));
  const boxed = new Set(boxes.flatMap((box) => linesOf(markupToText(box, officeOpenXml))));
  return [...boxed].filter((line) => !found.has(line)).join("\n");
}

async function flowOf(xml: string): Promise<string> {
  // mammoth gets only the body, because styles and numbering hold no text and take most of a short file's parsing time.
  const shown: Record<string, string> = {
    "word/document.xml": xml.replace(obstructiveTags, ""),
    "word/styles.xml": "<styles/>",
  };
  const parts = { exists: (path: string) => path in shown, read: async (path: string) => shown[path] };
  let text = "";
  await mammoth.convertToHtml({ file: parts } as never, {
    includeDefaultStyleMap: false,
    // The tree has the line breaks and table rows that mammoth's raw text leaves out.
    transformDocument(document: Element) {
      text = textOf(document);
      return { ...document, children: [] };
    },
  });
  return text;
}

function textOf({ type, value = "", checked, children = [] }: Element): string {
  const inner = children.map(textOf);
  switch (type) {
    case "text":
      return value;
    case "tab":
      return "\t";
    case "break":
      return "\n";
    case "checkbox":
      return checked ? "☒" : "☐";
    case "paragraph":
    case "table":
      return `${inner.join("")}\n`;
    case "tableRow":
      return `${inner.map((cell) => cell.trim()).join("\t")}\n`;
    default:
      return inner.join("");
  }
}
