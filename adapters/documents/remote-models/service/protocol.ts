import { z } from "zod";
import { ENTITY_KINDS } from "../../../../domain/documents/labelling/spans.ts";

/** A call is `POST /{method}` with its arguments. Each side checks what it receives. */

const span = z.tuple([z.int().nonnegative(), z.int().nonnegative()]).readonly();
const confidence = z.number().min(0).max(1);
const found = { confidence, spans: z.array(span).readonly() };
const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();

const bytes = z.codec(z.base64(), z.custom<Uint8Array>(), {
  decode: (text) => Buffer.from(text, "base64"),
  encode: (data) => Buffer.from(data).toString("base64"),
});

const vector = z.codec(z.array(z.float32()).min(1), z.custom<Float32Array>(), {
  decode: (values) => Float32Array.from(values),
  encode: (values) => Array.from(values),
});

const labels = z.object({
  model: z.string(),
  messageType: z.object({ name: z.string(), confidence }).nullable(),
  persons: list(z.object({ ...found, name: z.string(), role: z.string(), roleConfidence: confidence })),
  organisations: list(z.object({ ...found, name: z.string() })),
  addresses: list(z.object({ ...found, text: z.string(), kind: z.string() })),
});

const CALLS = {
  prepare: {
    takes: z.object({ pack: z.string() }),
    gives: z.object({
      referencePattern: z.string().optional(),
      pictureVersion: z.string().optional(),
      roles: z.record(z.string(), z.string()),
    }),
  },
  embed: { takes: z.object({ texts: list(z.string()) }), gives: list(list(z.object({ span, vector }))) },
  embedQuery: { takes: z.object({ query: z.string() }), gives: vector },
  label: {
    takes: z.object({
      text: z.string(),
      pack: z.string(),
      names: list(z.object({ kind: z.enum(ENTITY_KINDS), span, confidence })).optional(),
    }),
    gives: labels,
  },
  describePicture: {
    takes: z.object({ jpeg: bytes, pack: z.string() }),
    gives: z.object({
      model: z.string(),
      caption: z.string(),
      labels: list(z.object({ name: z.string(), confidence })),
    }),
  },
};

export type Method = keyof typeof CALLS;
export type Takes<Name extends Method> = z.output<(typeof CALLS)[Name]["takes"]>;
export type Gives<Name extends Method> = z.output<(typeof CALLS)[Name]["gives"]>;

type Calls = { [Name in Method]: Readonly<{ takes: z.ZodType<Takes<Name>>; gives: z.ZodType<Gives<Name>> }> };

export const calls: Calls = CALLS;

export const isMethod = (name: string): name is Method => Object.hasOwn(CALLS, name);

/** The prefix of each call's path, so that a host never mistakes another model's vectors for its own. */
export const versionOf = (embeddingModel: string): string => encodeURIComponent(embeddingModel);

/** The status with which the service refuses a pack. Its answer then quotes no document. */
export const BAD_PACK = 422;
