import mammoth from "mammoth";
import { type Content, paragraphs, type Source } from "../reader.ts";
import { Unreadable } from "../unreadable.ts";
import { withChoices, withChunks } from "./docx-inserts.ts";
import { markupToText, officeOpenXml } from "./markup.ts";
import { mainPathOf, openWithinLimits } from "./office-package.ts";
import { PictureReader, picturesIn } from "./office-pictures.ts";

/** A node of mammoth's document tree. */
type Element = Readonly<{ type: string; value?: string; checked?: boolean; children?: readonly Element[] }>;

/**
 * mammoth drops the first four tags with their text, such as a mail merge's values. The others refer to other parts.
 */
const obstructiveTags =
  /<\/?(?:w:fldSimple|w:dir|w:bdo|v:oval|w:hyperlink|a:blip|v:imagedata)(?:\s(?:"[^"]*"|[^">])*|\/)?>/g;

const depthMax = 3;

export const read = (source: Source): Promise<Content> => readAt(0, source);

/** `depth` counts the Word files that this one is embedded in. */
async function readAt(depth: number, source: Source): Promise<Content & { body: string }> {
  const { bytes, gaps } = source;
  const file = openWithinLimits(bytes);
  const mainPath = mainPathOf(file) || "word/document.xml";
  const related = file.relationships(mainPath);
  const pathsOf = (...kinds: string[]) =>
    kinds.flatMap((wanted) => related.filter(({ kind }) => kind === wanted).map(({ path }) => path));
  async function readWord(embedded: Source): Promise<string> {
    if (depth >= depthMax) throw new Unreadable("failed", "Word files are nested too deeply in it.");
    return (await readAt(depth + 1, embedded)).body;
  }
  const completed = (part: string, xml: string) => withChunks(withChoices(xml), { file, part, source, readWord });
  async function textsOf(...kinds: string[]) {
    const texts = pathsOf(...kinds).map((path) =>
      gaps.attempt("a header, footer, note or chart", async () =>
        markupToText(await completed(path, file.wholeXml(path)), officeOpenXml),
      ),
    );
    // Sections often repeat one header.
    return [...new Set(await Promise.all(texts))];
  }

  const xml = await completed(mainPath, file.xml(mainPath));
  const flow = await flowOf(xml);
  const body = paragraphs([flow, boxesMissingFrom(flow, xml)]);
  const pictures = new PictureReader(file);
  const pasted = await gaps.attempt("a picture", () =>
    body.trim()
      ? pictures.textOf(picturesIn(file, mainPath))
      : pictures.textOf(
          pathsOf("image").map((path) => ({ path, area: undefined })),
          "scan",
        ),
  );
  const rest = await textsOf("diagramData", "chart", "footnotes", "endnotes", "comments", "footer");
  return { body: paragraphs([...(await textsOf("header")), body, pasted, ...rest]), usedOcr: pictures.usedOcr };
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
