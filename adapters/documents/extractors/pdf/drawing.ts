import type { PDFPageProxy } from "pdfjs-dist";
import type { Matrix } from "../boxes.ts";
import { AnnotationMode, OPS, Util } from "./pdfjs.ts";

type Operators = Awaited<ReturnType<PDFPageProxy["getOperatorList"]>>;

/** Calls `visit` for each step that draws a page. It may change the state, which is saved and restored as the page says. */
export async function walkDrawing<State extends { matrix: Matrix }>(
  page: PDFPageProxy,
  initial: State,
  visit: (operator: number, args: Operators["argsArray"][number], state: State) => void,
): Promise<void> {
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const saved: State[] = [];
  let state = { ...initial };
  for (const [index, operator] of fnArray.entries()) {
    const args = argsArray[index];
    switch (operator) {
      case OPS.save:
        saved.push({ ...state });
        break;
      case OPS.paintFormXObjectBegin:
        saved.push({ ...state });
        if (args[0]) state.matrix = Util.transform(state.matrix, args[0]);
        break;
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        state = saved.pop() ?? state;
        break;
      case OPS.transform:
        state.matrix = Util.transform(state.matrix, args);
        break;
      default:
        visit(operator, args, state);
    }
  }
}
