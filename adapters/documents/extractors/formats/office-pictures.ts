import { load } from "../reader.ts";
import { forEachElement, type OfficePackage } from "./office-package.ts";

/** In square centimetres. A picture that is shown smaller is taken for a logo, a signature or an icon. */
const shownAreaMin = 20;
const EMU_PER_CM = 360_000;
const centimetresPer: Readonly<Record<string, number>> = { cm: 1, mm: 0.1, in: 2.54, pt: 2.54 / 72, px: 2.54 / 96 };

/** A picture in the package, and the area in which it is shown, if the file says so. */
type Shown = Readonly<{ path: string; area: number | undefined }>;

const centimetres = (length = ""): number =>
  Number.parseFloat(length) * (centimetresPer[length.trim().slice(-2)] ?? Number.NaN);

/** The pictures that a part of a Word, Excel or PowerPoint file shows. */
export function picturesIn(file: OfficePackage, part: string): Shown[] {
  const images = file.relationships(part).filter(({ kind }) => kind === "image");
  if (images.length === 0) return [];
  const pathById = new Map(images.map(({ id, path }) => [id, path]));
  const shown: { path: string; area: number | undefined }[] = [];
  let unsized: (typeof shown)[number] | undefined;
  let shapeArea: number | undefined;
  const undeleted = file.xml(part).replace(/<w:del\s[^>]*(?<!\/)>.*?<\/w:del>/gs, "");
  forEachElement(undeleted, (name, { "r:embed": embedded, "r:id": id, cx, cy, style = "" }) => {
    const side = (property: string) => centimetres(new RegExp(`(?:^|;)\\s*${property}:([^;]+)`).exec(style)?.[1]);
    // A legacy shape gives its size before its picture, and a modern one after it.
    if (name === "v:shape") shapeArea = side("width") * side("height");
    const path = pathById.get(embedded ?? id ?? "");
    if (path) {
      unsized = { path, area: (name === "v:imagedata" && shapeArea) || undefined };
      shown.push(unsized);
    } else if (name === "a:ext" && cx && unsized) {
      unsized.area ??= (Number(cx) * Number(cy)) / EMU_PER_CM ** 2 || undefined;
      unsized = undefined;
    }
  });
  return shown;
}

export function picturesInOpenDocument(xml: string): Shown[] {
  if (!xml.includes("<draw:image")) return [];
  const shown: Shown[] = [];
  let area: number | undefined;
  forEachElement(xml, (name, { "svg:width": width, "svg:height": height, "xlink:href": path }) => {
    if (name === "draw:frame") area = centimetres(width) * centimetres(height) || undefined;
    else if (name === "draw:image" && path) shown.push({ path, area });
  });
  return shown;
}

/** Reads the pictures of one file by OCR, each only where it first appears. */
export class PictureReader {
  usedOcr = false;
  readonly #file: OfficePackage;
  readonly #seen = new Set<string>();

  constructor(file: OfficePackage) {
    this.#file = file;
  }

  /** Pictures that stand in place of text are read as scans, whatever their size. */
  async textOf(shown: readonly Shown[], role: "scan" | "figure" = "figure"): Promise<string> {
    const pictures = shown
      .filter(({ area = shownAreaMin }) => role === "scan" || area >= shownAreaMin)
      .filter(({ path }) => this.#seen.size < this.#seen.add(path).size)
      .flatMap(({ path }) => (/\.(?:[ew]m[fz]|sv[gm]|wdp)$/i.test(path) ? [] : [path]));
    if (pictures.length === 0) return "";
    this.usedOcr = true;
    const { textOfPictures } = await load(import("./image.ts"));
    return textOfPictures(
      pictures.flatMap((path) => this.#file.part(path) ?? []),
      role,
    );
  }
}
