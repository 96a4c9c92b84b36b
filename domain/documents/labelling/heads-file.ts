import { z } from "zod";
import { CALIBRATED, type Calibration } from "./calibration.ts";
import { type Head, TRUE } from "./head.ts";
import type { NameFinder } from "./spans.ts";
import type { LabelSet } from "./taxonomy.ts";
import { quantise } from "./vectors.ts";

export type HeadName = "spans" | LabelSet;

/** `readsClosely` is the setting of the taxonomy for which the heads were trained. */
export type Heads = Readonly<Record<HeadName, Head> & NameFinder & { readsClosely: boolean; calibration: Calibration }>;

/** A scale, a space, and int8 values in base64. */
export const storedVector = z.codec(
  z.string(),
  z.custom<Float32Array>((value) => ArrayBuffer.isView(value)),
  {
    decode(text) {
      if (text === "") return TRUE;
      const [scale, base64 = ""] = text.split(" ");
      const [factor, bytes] = [Number(scale), atob(base64)];
      const values = new Float32Array(bytes.length);
      for (let index = 0; index < bytes.length; index++)
        values[index] = factor * ((bytes.charCodeAt(index) << 24) >> 24);
      return values;
    },
    encode(values) {
      if (values === TRUE) return "";
      const { scale, bytes } = quantise(values);
      return `${scale.toPrecision(4)} ${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte & 255)).join(""))}`;
    },
  },
);

const exactVector = z.codec(z.array(z.number()), storedVector.out, {
  decode: (values) => Float32Array.from(values),
  encode: (values) => Array.from(values, (value) => Number(value.toPrecision(5))),
});

const storedHead = z.object({
  classes: z.array(z.string()),
  weights: z.array(z.tuple([z.string(), storedVector])),
  memory: z.array(
    z.object({ classes: z.array(z.string()), features: z.array(z.tuple([z.string(), z.number(), storedVector])) }),
  ),
});
type StoredHead = z.output<typeof storedHead>;

const storedHeads = z.object({
  encoders: z.string(),
  readsClosely: z.boolean(),
  calibration: z.partialRecord(z.enum(CALIBRATED), z.tuple([z.number(), z.number()]).readonly()).optional(),
  layer: z.object({ mean: exactVector, scale: exactVector, units: storedVector }).optional(),
  heads: z.object({ spans: storedHead, roles: storedHead, addressKinds: storedHead, messageTypes: storedHead }),
});

const mapHeads = <From, To>(heads: Record<HeadName, From>, change: (head: From) => To): Record<HeadName, To> => ({
  spans: change(heads.spans),
  roles: change(heads.roles),
  addressKinds: change(heads.addressKinds),
  messageTypes: change(heads.messageTypes),
});

/** Weights below this have no real effect, and are not stored. */
const WEIGHT_MIN = 0.02;

/** `encoders` names the models whose states the heads were trained on. */
export function writeHeads(heads: Heads, encoders: string): string {
  const stored = mapHeads(
    heads,
    ({ classes, weights, memory }): StoredHead => ({
      classes: [...classes],
      weights: [...weights].filter(([, rows]) => rows.some((weight) => Math.abs(weight) >= WEIGHT_MIN)),
      memory: memory.map((sample) => ({
        classes: [...sample.classes],
        features: sample.features
          .filter(({ name }) => weights.has(name))
          .map(({ name, weight, vector }) => [name, Number(weight.toPrecision(3)), vector]),
      })),
    }),
  );
  const { readsClosely, calibration, layer } = heads;
  return `${JSON.stringify(storedHeads.encode({ encoders, readsClosely, calibration, layer, heads: stored }))}\n`;
}

export function readHeads(text: string, encoders: string): Heads {
  const file = storedHeads.safeParse(JSON.parse(text));
  if (!file.success) throw new Error("the file is not a valid heads file");
  if (file.data.encoders !== encoders) throw new Error(`they were trained on ${file.data.encoders}`);
  const heads = mapHeads(file.data.heads, ({ classes, weights, memory }) => ({
    classes,
    weights: new Map(weights),
    memory: memory.map((sample) => ({
      classes: sample.classes,
      features: sample.features.map(([name, weight, vector]) => ({ name, weight, vector })),
    })),
  }));
  const { readsClosely, calibration = {}, layer } = file.data;
  return { ...heads, readsClosely, calibration, layer };
}
