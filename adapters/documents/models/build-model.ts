import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quantise } from "../../../domain/documents/labelling/vectors.ts";
import { builtFiles, type PinnedModel } from "./catalogue.ts";
import { type Checkpoint, openCheckpoint } from "./checkpoint.ts";
import { transformerLayers } from "./layers.ts";
import type { BuildOrder } from "./model-cache.ts";
import { OnnxWriter } from "./onnx-writer.ts";
import { descriptionGraph, pictureGraph } from "./siglip-graphs.ts";
import { compactVocabulary } from "./tokenizer.ts";

const ROWS_PER_READ = 4_096;
const LAYER_NORM_EPSILON = 1e-12;

/** Turns a downloaded checkpoint into the files that a worker loads. */
export async function buildModel({ model, downloads, target }: BuildOrder): Promise<void> {
  const write = (name: string, data: string | Uint8Array | Iterable<Uint8Array>) =>
    writeFile(join(target, name), data, { flush: true });
  const checkpoint = openCheckpoint(join(downloads, model.weights.name), model.weights);
  try {
    if (!model.tokenizer) return await write(builtFiles.graph, pictureGraph(checkpoint, model));
    const tokenizer = await readFile(join(downloads, model.tokenizer.name), "utf8");
    if (model.siglipHalf) {
      await write(builtFiles.graph, descriptionGraph(checkpoint, model));
      await write(builtFiles.pieceTable, pieceTable(checkpoint, "text_model.embeddings.token_embedding.weight"));
      return await write(builtFiles.vocabulary, tokenizer);
    }
    const pieces = "embeddings.word_embeddings.weight";
    await write(builtFiles.graph, encoderGraph(checkpoint, model));
    await write(builtFiles.pieceTable, pieceTable(checkpoint, pieces));
    const width = checkpoint.matrix(pieces, 0, 0).columns;
    await write(builtFiles.vocabulary, JSON.stringify({ ...compactVocabulary(tokenizer), width }));
  } finally {
    checkpoint.close();
  }
}

/**
 * One record for each word-piece: a float32 scale, then its int8 vector. The table is most of the model. Outside the
 * graph it takes no time to load, and workers share it through the system's file cache.
 */
function* pieceTable(checkpoint: Checkpoint, name: string): Iterable<Uint8Array> {
  for (let first = 0; ; first += ROWS_PER_READ) {
    const { rows, columns, values } = checkpoint.matrix(name, first, ROWS_PER_READ);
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
  const { vector, dense, attention } = transformerLayers(graph, checkpoint, model);
  const addAndNormalise = (input: string, skip: string, name: string) => {
    const parameters = ["weight", "bias"].map((part) => graph.constant(vector(`${name}.LayerNorm.${part}`)));
    const inputs = [input, skip, ...parameters];
    return graph.node("com.microsoft.SkipLayerNormalization", inputs, { epsilon: LAYER_NORM_EPSILON });
  };

  // Every piece is of the first segment, so that segment's vector is folded into the positions.
  const { rows, columns, values } = checkpoint.matrix("embeddings.position_embeddings.weight", model.firstPosition);
  const segment = vector("embeddings.token_type_embeddings.weight");
  const positionTable = values.map((value, index) => value + (segment[index % columns] ?? 0));
  const positions = graph.node("Gather", [
    graph.constant(positionTable, [rows, columns]),
    graph.input("positions", "int32"),
  ]);
  let states = addAndNormalise(graph.input("pieces", "float32"), positions, "embeddings");
  for (let index = 0; index < model.layers; index++) {
    const layer = `encoder.layer.${index}`;
    const projections = ["query", "key", "value"].map((part) => `${layer}.attention.self.${part}`);
    const isCut = model.givesFirstStateOnly && index === model.layers - 1;
    const wanted = (all: string) =>
      isCut ? graph.node("Gather", [all, graph.constant(Int32Array.of(0))], { axis: 1 }) : all;
    const attended = dense(wanted(attention(states, projections)), `${layer}.attention.output.dense`);
    states = addAndNormalise(attended, wanted(states), `${layer}.attention.output`);
    const widened = graph.node("com.microsoft.Gelu", [dense(states, `${layer}.intermediate.dense`)]);
    states = addAndNormalise(dense(widened, `${layer}.output.dense`), states, `${layer}.output`);
  }
  return graph.finish("states", states);
}
