import type { PinnedModel } from "./catalogue.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { transformerLayers } from "./layers.ts";
import { OnnxWriter } from "./onnx-writer.ts";

const LAYER_NORM_EPSILON = 1e-6;

/** Writes the layers that SigLIP's two halves have in common. */
function layersOf(graph: OnnxWriter, checkpoint: Checkpoint, model: PinnedModel) {
  const { dense, attention } = transformerLayers(graph, checkpoint, model);
  const add = (a: string, b: string) => graph.node("Add", [a, b]);
  const table = (name: string, firstRow?: number, rowsMax?: number) => {
    const { rows, columns, values } = checkpoint.matrix(name, firstRow, rowsMax);
    return graph.constant(values, columns === 1 ? [rows] : [rows, columns]);
  };
  const parameters = (prefix: string, firstRow?: number, rowsMax?: number) =>
    [table(`${prefix}weight`, firstRow, rowsMax), table(`${prefix}bias`, firstRow, rowsMax)] as const;
  /** A dense layer in float32. */
  const exact = (input: string, ...name: Parameters<typeof parameters>) => {
    const [weight, bias] = parameters(...name);
    return add(graph.node("com.microsoft.FusedMatMul", [input, weight], { transB: 1 }), bias);
  };
  const normalise = (input: string, name: string) =>
    graph.node("LayerNormalization", [input, ...parameters(`${name}.`)], { epsilon: LAYER_NORM_EPSILON });
  // The wide layer's output has a few huge values. In int8, a picture's vector falls from a cosine of 0.99 to 0.8.
  const feedForward = (input: string, name: string) =>
    exact(graph.node("com.microsoft.FastGelu", [dense(input, `${name}.fc1`)]), `${name}.fc2.`);

  const encode = (input: string, half: string) => {
    let states = add(input, table(`${half}.embeddings.position_embedding.weight`));
    for (let index = 0; index < model.layers; index++) {
      const layer = `${half}.encoder.layers.${index}`;
      const projections = ["q", "k", "v"].map((part) => `${layer}.self_attn.${part}_proj`);
      const attended = attention(normalise(states, `${layer}.layer_norm1`), projections);
      states = add(states, dense(attended, `${layer}.self_attn.out_proj`));
      states = add(states, feedForward(normalise(states, `${layer}.layer_norm2`), `${layer}.mlp`));
    }
    return states;
  };
  return { add, exact, normalise, feedForward, encode };
}

/** Takes a row for each patch of a picture, and gives one vector. */
export function pictureGraph(checkpoint: Checkpoint, model: PinnedModel): Uint8Array {
  const graph = new OnnxWriter();
  const { add, exact, normalise, feedForward, encode } = layersOf(graph, checkpoint, model);
  const patches = exact(graph.input("rows", "float32"), "vision_model.embeddings.patch_embedding.");
  const states = normalise(encode(patches, "vision_model"), "vision_model.post_layernorm");

  // A learned query attends to the patches. The projections of the query, key and value share one tensor.
  const head = "vision_model.head";
  const probe = checkpoint.matrix(`${head}.probe`).values;
  const projected = [graph.constant(probe, [1, 1, probe.length]), states, states].map((input, index) =>
    exact(input, `${head}.attention.in_proj_`, index * probe.length, probe.length),
  );
  const attended = graph.node("com.microsoft.MultiHeadAttention", projected, { num_heads: model.attentionHeads });
  const pooled = exact(attended, `${head}.attention.out_proj.`);
  return graph.finish("vectors", add(pooled, feedForward(normalise(pooled, `${head}.layernorm`), `${head}.mlp`)));
}

/** Takes a row for each piece of a padded text. The last row of its output is the text's vector. */
export function descriptionGraph(checkpoint: Checkpoint, model: PinnedModel): Uint8Array {
  const graph = new OnnxWriter();
  const { exact, normalise, encode } = layersOf(graph, checkpoint, model);
  const states = normalise(encode(graph.input("rows", "float32"), "text_model"), "text_model.final_layer_norm");
  return graph.finish("vectors", exact(states, "text_model.head."));
}
