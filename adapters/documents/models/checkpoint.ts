import { closeSync, openSync, readSync } from "node:fs";
import type { PinnedFile } from "./catalogue.ts";

export type Matrix = Readonly<{ rows: number; columns: number; values: Float32Array }>;

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

/** Reads float32 and bfloat16 tensors from the downloaded ranges of a safetensors file. A vector is one column. */
export function openCheckpoint(path: string, file: PinnedFile) {
  const descriptor = openSync(path, "r");
  const read = <View extends NodeJS.ArrayBufferView>(view: View, position: number): View => {
    const skippedBytes = file.byteRanges.reduce(
      (sum, [start], index) => sum + (start <= position ? start - (file.byteRanges[index - 1]?.[1] ?? 0) : 0),
      0,
    );
    readSync(descriptor, view, 0, view.byteLength, position - skippedBytes);
    return view;
  };
  const headerBytes = read(Buffer.alloc(8), 0).readUInt32LE();
  const header: Header = JSON.parse(read(Buffer.alloc(headerBytes), 8).toString());
  const tensors = new Map(Object.entries(header).map(([name, tensor]) => [plainName(name), tensor]));

  return {
    matrix(name: string, firstRow = 0, rowsMax = Number.POSITIVE_INFINITY): Matrix {
      const tensor = tensors.get(name);
      if (!tensor) throw new Error(`The checkpoint has no tensor ${name}`);
      const [allRows = 1, ...further] = tensor.shape;
      const columns = further.reduce((product, size) => product * size, 1);
      const rows = Math.max(0, Math.min(rowsMax, allRows - firstRow));
      const positionAt = (valueBytes: number) =>
        8 + headerBytes + tensor.data_offsets[0] + valueBytes * firstRow * columns;
      if (tensor.dtype === "F32")
        return { rows, columns, values: read(new Float32Array(rows * columns), positionAt(4)) };
      // A bfloat16 is the upper half of a float32.
      const widened = new Uint32Array(read(new Uint16Array(rows * columns), positionAt(2))).map((half) => half << 16);
      return { rows, columns, values: new Float32Array(widened.buffer) };
    },
    close: () => closeSync(descriptor),
  };
}

export type Checkpoint = ReturnType<typeof openCheckpoint>;

const plainName = (name: string): string =>
  name
    .replace(/^bert\./, "")
    .replace(/gamma$/, "weight")
    .replace(/beta$/, "bias");
