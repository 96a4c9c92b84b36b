import { z } from "zod";
import type { PinnedModel } from "./catalogue.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { LAYER_NORM_EPSILON, quantisedLayers } from "./layers.ts";
import { OnnxWriter } from "./onnx-writer.ts";

/**
 * A vision transformer. It takes a row of zeros and then a row for each patch of the picture. The first row of its
 * output holds the scores of the classes.
 */
export function pictureGraph(checkpoint: Checkpoint, model: PinnedModel): Uint8Array {
  const graph = new OnnxWriter();
  const { vector, dense, attention } = quantisedLayers(graph, checkpoint, model);
  const add = (a: string, b: string) => graph.node("Add", [a, b]);
  const normalise = (input: string, name: string) => {
    const parameters = ["weight", "bias"].map((part) => graph.constant(vector(`${name}.${part}`)));
    return graph.node("LayerNormalization", [input, ...parameters], { epsilon: LAYER_NORM_EPSILON });
  };

  // The row of zeros comes out of the projection as its bias. Its position turns that into the class token.
  const projection = "embeddings.patch_embeddings.projection";
  const [token, bias] = [vector("embeddings.cls_token"), vector(`${projection}.bias`)];
  const positions = vector("embeddings.position_embeddings").map(
    (value, at) => value + (token[at] ?? 0) - (bias[at] ?? 0),
  );
  let states = add(
    dense(graph.input("patches", "float32"), projection),
    graph.constant(positions, [positions.length / token.length, token.length]),
  );
  for (let index = 0; index < model.layers; index++) {
    const layer = `encoder.layer.${index}`;
    const attended = attention(normalise(states, `${layer}.layernorm_before`), `${layer}.attention.attention`);
    states = add(states, dense(attended, `${layer}.attention.output.dense`));
    const widened = dense(normalise(states, `${layer}.layernorm_after`), `${layer}.intermediate.dense`);
    states = add(states, dense(graph.node("com.microsoft.Gelu", [widened]), `${layer}.output.dense`));
  }
  return graph.finish("scores", dense(normalise(states, "layernorm"), "classifier"));
}

/** From the checkpoint's `config.json`. Each is a list of synonyms, such as `cab, hack, taxi, taxicab`. */
export const classNames = (config: string): readonly string[] =>
  Object.values(z.object({ id2label: z.record(z.string(), z.string()) }).parse(JSON.parse(config)).id2label);
