import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quantise } from "../../domain/labelling/vectors.ts";
import { builtFiles, type PinnedModel } from "./catalogue.ts";
import { type Checkpoint, type Matrix, openCheckpoint } from "./checkpoint.ts";
import type { BuildOrder } from "./model-cache.ts";
import { OnnxWriter } from "./onnx-writer.ts";
import { compactVocabulary } from "./tokenizer.ts";

/**
 * Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits, and saturates. 2 × 255 × 64 still fits, so with
 * weights this small every CPU computes the same sums.
 */
const WEIGHT_MAX = 64;
const LAYER_NORM_EPSILON = 1e-12;
const ROWS_PER_READ = 4_096;

/** Turns a downloaded checkpoint into the files that `loadEncoder` reads. */
export async function buildModel({ model, downloads, target }: BuildOrder): Promise<void> {
  const write = (name: string, data: string | Uint8Array | Iterable<Uint8Array>) =>
    writeFile(join(target, name), data, { flush: true });
  const checkpoint = openCheckpoint(join(downloads, model.weights.name), model.weights);
  try {
    await write(builtFiles.graph, encoderGraph(checkpoint, model));
    await write(builtFiles.pieceTable, pieceTable(checkpoint));
  } finally {
    checkpoint.close();
  }
  const vocabulary = compactVocabulary(await readFile(join(downloads, model.tokenizer.name), "utf8"));
  const width = checkpoint.matrix("embeddings.word_embeddings.weight", 0, 0).columns;
  await write(builtFiles.vocabulary, JSON.stringify({ ...vocabulary, width }));
}

/**
 * One record for each word-piece: a float32 scale, then its int8 vector. The table is most of the model. Outside the
 * graph it takes no time to load, and workers share it through the system's file cache.
 */
function* pieceTable(checkpoint: Checkpoint): Iterable<Uint8Array> {
  for (let first = 0; ; first += ROWS_PER_READ) {
    const { rows, columns, values } = checkpoint.matrix("embeddings.word_embeddings.weight", first, ROWS_PER_READ);
    if (rows === 0) return;
    const records = Buffer.alloc(rows * (4 + columns));
    for (let row = 0; row < rows; row++) {
      const { scale, bytes } = quantise(values.subarray(row * columns, (row + 1) * columns));
      records.set(bytes, records.writeFloatLE(scale, row * (4 + columns)));
    }
    yield records;
  }
}

function encoderGraph(checkpoint: Checkpoint, model: PinnedModel): Uint8Array {
  const graph = new OnnxWriter();
  const vector = (name: string) => checkpoint.matrix(name).values;

  const linear = (...names: string[]) => {
    const weight = stack(names.map((name) => checkpoint.matrix(`${name}.weight`)));
    const { transposed, scales } = quantiseByOutput(weight);
    return {
      weight: graph.constant(transposed, [weight.columns, weight.rows]),
      scales: graph.constant(scales),
      bias: graph.constant(stack(names.map((name) => checkpoint.matrix(`${name}.bias`))).values),
    };
  };
  const dense = (input: string, name: string) => {
    const { weight, scales, bias } = linear(`${name}.dense`);
    return graph.node("com.microsoft.DynamicQuantizeMatMul", [input, weight, scales, "", bias]);
  };
  const addAndNormalise = (input: string, skip: string, name: string) => {
    const parameters = ["weight", "bias"].map((part) => graph.constant(vector(`${name}.LayerNorm.${part}`)));
    const inputs = [input, skip, ...parameters];
    return graph.node("com.microsoft.SkipLayerNormalization", inputs, { epsilon: LAYER_NORM_EPSILON });
  };
  const attention = (input: string, name: string) => {
    const { weight, scales, bias } = linear(`${name}.query`, `${name}.key`, `${name}.value`);
    const bytes = graph.node("DynamicQuantizeLinear", [input], {}, 3);
    const inputs = [bytes, weight, bias, `${bytes}:1`, scales, "", `${bytes}:2`];
    return graph.node("com.microsoft.QAttention", inputs, { num_heads: model.attentionHeads });
  };

  // Every piece is of the first segment, so that segment's vector is folded into the positions.
  const { rows, columns, values } = checkpoint.matrix("embeddings.position_embeddings.weight");
  const segment = vector("embeddings.token_type_embeddings.weight");
  const positionTable = values.map((value, index) => value + (segment[index % columns] ?? 0));
  const positions = graph.node("Gather", [
    graph.constant(positionTable, [rows, columns]),
    graph.input("positions", "int32"),
  ]);
  let states = addAndNormalise(graph.input("pieces", "float32"), positions, "embeddings");
  for (let index = 0; index < model.layers; index++) {
    const layer = `encoder.layer.${index}`;
    const attended = dense(attention(states, `${layer}.attention.self`), `${layer}.attention.output`);
    states = addAndNormalise(attended, states, `${layer}.attention.output`);
    const widened = graph.node("com.microsoft.Gelu", [dense(states, `${layer}.intermediate`)]);
    states = addAndNormalise(dense(widened, `${layer}.output`), states, `${layer}.output`);
  }
  return graph.finish("states", states);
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
