import { z } from "zod";
import { splitSections } from "../../../domain/documents/labelling/sections.ts";
import { unitMean } from "../../../domain/documents/labelling/vectors.ts";
import { PART_SIZES } from "../../../domain/kernel/text-parts.ts";
import type { EmbeddedWindow } from "../../../services/documents/ports/models.ts";
import type { Adapter } from "./adapter.ts";
import { post } from "./endpoint.ts";
import type { SettingsOf } from "./settings.ts";

const INPUTS_PER_REQUEST = 32;

/** A vector must fit pgvector's limit on dimensions, and must not be all zeros. */
const vectorSchema = z
  .array(z.float32())
  .max(16_000)
  .refine((values) => values.some((value) => value !== 0))
  .transform((values) => unitMean([Float32Array.from(values)]));

const answerSchema = z.object({ data: z.array(z.object({ index: z.int(), embedding: vectorSchema })) });

/** OpenAI's `/embeddings`. A window is as long as a part, since these models take far more text than the local one. */
export function embeddings(settings: SettingsOf<"embeddings">): Adapter {
  const { name, model, queryPrefix, documentPrefix } = settings;

  /** Returns a function that gives the vector of each input by its index. */
  const vectorsOf = (input: readonly string[], signal: AbortSignal | undefined) =>
    post(settings, {
      path: "embeddings",
      body: JSON.stringify({ model, input: input.map((text) => text.toWellFormed()) }),
      signal,
      async read(response) {
        const { data } = answerSchema.parse(await response.json());
        const at = (index: number) => {
          const vector = data.find((one) => one.index === index)?.embedding;
          if (!vector || vector.length !== data[0]?.embedding.length) throw new Error("A vector is missing");
          return vector;
        };
        for (const index of input.keys()) at(index);
        return at;
      },
    });

  return {
    check: async (signal) => void (await vectorsOf(["test"], signal)),
    over: (models, { ask, askNow }) => ({
      ...models,
      // Some servers ignore the model's name, so the name of the endpoint tells vectors apart too.
      embeddingModel: `${name}/${model}${documentPrefix && `/${documentPrefix.trim()}`}`,
      embedQuery: async (query) => (await askNow((signal) => vectorsOf([queryPrefix + query], signal)))(0),
      async embed(texts) {
        const sections = texts.flatMap((text, owner) =>
          splitSections(text, PART_SIZES.length).map((one) => ({ ...one, owner })),
        );
        const windows = texts.map((): EmbeddedWindow[] => []);
        for (let first = 0; first < sections.length; first += INPUTS_PER_REQUEST) {
          const batch = sections.slice(first, first + INPUTS_PER_REQUEST);
          const input = batch.map(({ text }) => documentPrefix + text);
          const vectorAt = await ask((signal) => vectorsOf(input, signal));
          for (const [index, { owner, offset, text }] of batch.entries()) {
            windows[owner]?.push({ span: [offset, offset + text.length], vector: vectorAt(index) });
          }
        }
        return windows;
      },
    }),
  };
}
