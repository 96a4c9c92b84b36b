// Word shows some text that a part's paragraphs do not hold. This file writes it into the XML, as Word would on saving.
import { identify } from "../identify.ts";
import { load, type Source } from "../reader.ts";
import { DAMAGED, Unreadable } from "../unreadable.ts";
import { markupToText, officeOpenXml } from "./markup.ts";
import { forEachElement, type OfficePackage } from "./office-package.ts";

const textElement = (text: string): string =>
  `<w:t xml:space="preserve">${text
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")}</w:t>`;

/** A legacy drop-down field stores only its entries and the number of the chosen one. */
export function withChoices(xml: string): string {
  if (!xml.includes("<w:ddList")) return xml;
  return xml.replace(
    /(<w:ddList[\s>].*?<\/w:fldChar>)(.*?fldCharType="end")/gs,
    (field, list: string, rest: string) => {
      if (/<w:t[\s>]/.test(rest)) return field;
      const entries: string[] = [];
      const numbers: Record<string, string> = {};
      forEachElement(list, (name, { "w:val": value = "" }) => {
        if (name === "w:listEntry") entries.push(value);
        else numbers[name] = value;
      });
      return list + textElement(entries[Number(numbers["w:result"] ?? numbers["w:default"] ?? 0)] ?? "") + rest;
    },
  );
}

type Host = Readonly<{ file: OfficePackage; part: string; source: Source; readWord(source: Source): Promise<string> }>;

/** Programs that merge letters leave whole HTML, RTF, text or Word files in the package, for Word to import. */
export async function withChunks(xml: string, { file, part, source, readWord }: Host): Promise<string> {
  const chunk = /<w:altChunk\s[^>]*?:id=["']([^"']+)["'][^>]*?(?:\/>|>.*?<\/w:altChunk>)/gs;
  const ids = new Set(Array.from(xml.matchAll(chunk), ([, id]) => id));
  if (ids.size === 0) return xml;
  const texts = new Map<string, string | undefined>();
  for (const { id, path } of file.relationships(part).filter(({ id }) => ids.has(id))) {
    const text = await source.gaps.attempt("an embedded part", () => {
      const bytes = file.part(path);
      if (!bytes) throw new Unreadable("failed", DAMAGED);
      return textOfChunk(path, { ...source, bytes: Buffer.from(bytes) }, readWord);
    });
    texts.set(id, text);
  }
  return xml.replace(chunk, (_, id: string) => `<w:p><w:r>${textElement(texts.get(id)?.trim() ?? "")}</w:r></w:p>`);
}

async function textOfChunk(path: string, source: Source, readWord: Host["readWord"]): Promise<string> {
  if (source.bytes.length === 0) return "";
  const { format, mediaType, source: chunk } = await identify(source);
  if (format === "docx") return readWord(chunk);
  if (format === "rtf") return (await load(import("./rtf.ts"))).rtfToText(chunk.bytes);
  if (format === "mail") return (await load(import("./mail.ts"))).textOfWebArchive(chunk.bytes);
  if (format !== "html" && format !== "text")
    throw new Unreadable("unsupported", `Parts of type ${mediaType} are not read.`);
  const text = (await load(import("./text.ts"))).decode(chunk.bytes);
  if (text.includes("<w:body")) return markupToText(text, officeOpenXml);
  // A fragment of HTML may start with plain words.
  return format === "html" || /\.x?html?$/i.test(path) ? (await load(import("./html.ts"))).htmlToText(text) : text;
}
