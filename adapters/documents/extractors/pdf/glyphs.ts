// pdf.js merges glyphs into runs and guesses the spaces between them. This file gives the place of each glyph, for the
// few pages on which those guesses go wrong.
import type { PDFPageProxy } from "pdfjs-dist";
import type { Matrix } from "../boxes.ts";
import type { TextRun } from "./cells.ts";
import { walkDrawing } from "./drawing.ts";
import { OPS, Util } from "./pdfjs.ts";

export type Glyph = TextRun &
  Readonly<{
    /** The page draws a space before it. */
    followsSpace: boolean;
    /** The glyphs of a word that is drawn in one step share this number. */
    piece: number;
  }>;

/** A glyph, or a step back in thousandths of the font size. */
type Shown = number | Readonly<{ unicode: string; width: number; isSpace: boolean }>;
type Font = Readonly<{ fontMatrix?: Matrix; bbox?: readonly number[]; isType3Font?: boolean }>;

const identity: Matrix = [1, 0, 0, 1, 0, 0];
const initial = {
  matrix: identity,
  font: "",
  size: 0,
  charSpacing: 0,
  wordSpacing: 0,
  stretch: 1,
  leading: 0,
  rise: 0,
};

export async function glyphsOf(page: PDFPageProxy): Promise<Glyph[]> {
  const [left = 0, bottom = 0, right = 0, top = 0] = page.view;
  const glyphs: Glyph[] = [];
  let line = identity;
  let across = 0;
  let piece = 0;
  let followsSpace = false;

  function startLine(matrix: Matrix, x = 0, y = 0): void {
    line = Util.transform(matrix, [1, 0, 0, 1, x, y]);
    across = 0;
  }
  function show(shown: readonly Shown[], state: typeof initial): void {
    const { size, stretch, rise, charSpacing, wordSpacing } = state;
    const { unit, height } = metricsOf(page.commonObjs.has(state.font) ? page.commonObjs.get(state.font) : {});
    const toPage = Util.transform(state.matrix, line);
    const scale = Math.hypot(toPage[0], toPage[1]);
    piece++;
    for (const glyph of shown) {
      if (typeof glyph === "number") {
        across -= (glyph / 1000) * size * stretch;
        continue;
      }
      const advance = glyph.width * unit * size * stretch;
      const transform = Util.transform(toPage, [size * stretch, 0, 0, size * height, across, rise]);
      const [, , , , x, y] = transform;
      across += advance + (charSpacing + (glyph.isSpace ? wordSpacing : 0)) * stretch;
      const isBlank = !glyph.unicode.trim();
      if (isBlank) piece++;
      else if (x >= left && x <= right && y >= bottom && y <= top) {
        glyphs.push({
          str: glyph.unicode,
          width: Math.abs(advance) * scale,
          transform,
          fontName: state.font,
          followsSpace,
          piece,
        });
      }
      followsSpace = isBlank;
    }
  }

  await walkDrawing(page, initial, (operator, args, state) => {
    switch (operator) {
      case OPS.setFont:
        [state.font, state.size] = args;
        break;
      case OPS.setGState:
        for (const [key, value] of args[0]) if (key === "Font") [state.font, state.size] = value;
        break;
      case OPS.setCharSpacing:
        state.charSpacing = args[0];
        break;
      case OPS.setWordSpacing:
        state.wordSpacing = args[0];
        break;
      case OPS.setHScale:
        state.stretch = args[0] / 100;
        break;
      case OPS.setLeading:
        state.leading = args[0];
        break;
      case OPS.setTextRise:
        state.rise = args[0];
        break;
      case OPS.beginText:
        startLine(identity);
        break;
      case OPS.setTextMatrix:
        startLine(args[0]);
        break;
      case OPS.setLeadingMoveText:
        state.leading = -args[1];
        startLine(line, args[0], args[1]);
        break;
      case OPS.moveText:
        startLine(line, args[0], args[1]);
        break;
      case OPS.nextLine:
        startLine(line, 0, -state.leading);
        break;
      case OPS.showText:
        show(args[0], state);
        break;
    }
  });
  return glyphs;
}

/** In multiples of the font size. A bitmap font, as from old TeX, has its own scale, which only its glyphs' box reveals. */
function metricsOf({ fontMatrix: [unit = 0.001, , , unitUp = 0.001] = [], bbox = [], isType3Font }: Font) {
  const [, low = 0, , high = 0] = bbox;
  return { unit, height: isType3Font ? Math.max(Math.abs((high - low) * unitUp), 1) : 1 };
}
