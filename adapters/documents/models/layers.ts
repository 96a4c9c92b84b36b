import { quantise } from "../../../domain/documents/labelling/vectors.ts";
import type { PinnedModel } from "./catalogue.ts";
import type { Checkpoint, Matrix } from "./checkpoint.ts";
import type { OnnxWriter } from "./onnx-writer.ts";

/**
 * Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits, and saturates. 2 × 255 × 64 still fits, so with
 * weights this small every CPU computes the same sums.
 */
const WEIGHT_MAX = 64;

/** Writes a transformer's layers into a graph. Each is known by its name in the checkpoint. */
export function transformerLayers(graph: OnnxWriter, checkpoint: Checkpoint, model: PinnedModel) {
  const vector = (name: string) => checkpoint.matrix(name).values;
  const stacked = (names: readonly string[], part: "weight" | "bias") =>
    stack(names.map((name) => checkpoint.matrix(`${name}.${part}`)));

  const quantised = (...names: readonly string[]) => {
    const weight = stacked(names, "weight");
    const { transposed, scales } = quantiseByOutput(weight);
    return {
      weight: graph.constant(transposed, [weight.columns, weight.rows]),
      scales: graph.constant(scales),
      bias: graph.constant(stacked(names, "bias").values),
    };
  };
  const dense = (input: string, name: string) => {
    const { weight, scales, bias } = quantised(name);
    return graph.node("com.microsoft.DynamicQuantizeMatMul", [input, weight, scales, "", bias]);
  };
  /** `projections` names those of the query, the key and the value. */
  const attention = (input: string, projections: readonly string[]) => {
    const { weight, scales, bias } = quantised(...projections);
    const bytes = graph.node("DynamicQuantizeLinear", [input], {}, 3);
    const inputs = [bytes, weight, bias, `${bytes}:1`, scales, "", `${bytes}:2`];
    return graph.node("com.microsoft.QAttention", inputs, { num_heads: model.attentionHeads });
  };
  return { vector, dense, attention };
}

function stack(matrices: readonly Matrix[]): Matrix {
  const rows = matrices.reduce((sum, matrix) => sum + matrix.rows, 0);
  const columns = matrices[0]?.columns ?? 0;
  const values = new Float32Array(rows * columns);
  matrices.reduce((offset, matrix) => {
    values.set(matrix.values, offset);
    return offset + matrix.values.length;
  }, 0);
  return { rows, columns, values };
}

/** PyTorch keeps a row for each output, and ONNX a column. */
function quantiseByOutput({ rows, columns, values }: Matrix) {
  const transposed = new Int8Array(values.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const { scale, bytes } = quantise(values.subarray(row * columns, (row + 1) * columns), WEIGHT_MAX);
    scales[row] = scale;
    for (let column = 0; column < columns; column++) transposed[column * rows + row] = bytes[column] ?? 0;
  }
  return { transposed, scales };
}
