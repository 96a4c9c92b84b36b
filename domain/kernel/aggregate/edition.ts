import { z } from "zod";
import { fnv } from "../fnv.ts";
import { isObject } from "../json.ts";
import { fingerprintOf } from "../node/rewrites.ts";
import type { AnyAggregate } from "./definition.ts";

// An edition is the fingerprint of an aggregate's definition. The source text of `evolve` does not show a change to a
// helper or a constant, so the edition also covers its results for sample events derived from the schemas.

const NUMBERS = [1, 7, 250, 0, 12_345.5, -40, 987_654_321];
const DEPTH_MAX = 4;

function sampleOf(schema: unknown, round: number, depth = 0): unknown {
  if (!isObject(schema) || depth > DEPTH_MAX) return null;
  const pick = <Item>(items: readonly Item[]) => items[round % items.length];
  const options = schema.anyOf ?? schema.oneOf;
  if ("const" in schema) return schema.const;
  if (Array.isArray(schema.enum)) return pick(schema.enum);
  if (Array.isArray(options)) return sampleOf(pick(options), round, depth + 1);
  switch (schema.type) {
    case "object": {
      const fields = isObject(schema.properties) ? schema.properties : { any: schema.additionalProperties };
      const samples = Object.entries(fields).map(([key, one], place) => [key, sampleOf(one, round + place, depth + 1)]);
      return Object.fromEntries(samples);
    }
    case "array":
      return [round, round + 1].map((one) => sampleOf(schema.items, one, depth + 1));
    case "number":
    case "integer":
      return pick(NUMBERS);
    case "boolean":
      return round % 2 === 0;
    default:
      return `${schema.format}`.startsWith("date") ? `202${round % 10}-03-05T09:30:00.000Z` : `Sample ${round % 3}`;
  }
}

/** Returns a result as JSON, or undefined if the code throws, as it may on a meaningless sample. */
function attempt(code: () => unknown): string | undefined {
  try {
    return JSON.stringify(code());
  } catch {
    return undefined;
  }
}

/** The result of `evolve` for each sample, both from the initial state and after the earlier samples. */
function* statesOfSamples({ declaration }: AnyAggregate): Generator<string | undefined> {
  const initial = JSON.stringify(declaration.initial);
  const shapes = Object.entries(declaration.events).map(
    ([type, schema]) => [type, attempt(() => z.toJSONSchema(schema, { unrepresentable: "any" })) ?? "{}"] as const,
  );
  let reached = initial;
  for (const round of NUMBERS.keys()) {
    for (const [type, shape] of shapes) {
      const event = () => Object.assign({ type }, sampleOf(JSON.parse(shape), round));
      const after = (state: string) => attempt(() => declaration.evolve(JSON.parse(state) as never, event() as never));
      reached = after(reached) ?? reached;
      yield* [after(initial), reached];
    }
  }
}

/** Removes formatting, which differs between compilers. */
const sourceOf = (code: unknown): string => `${code}`.replace(/[\s;,]/g, "");

/** Returns a fingerprint that changes when a definition visibly computes different states from the same events. */
export function editionOf(aggregate: AnyAggregate): string {
  const { version = 1, initial, evolve, events, upcasts = {} } = aggregate.declaration;
  const schemas = Object.entries(events).map(([type, schema]) => [type, fingerprintOf(schema)]);
  const anyFields = new Proxy({}, { get: () => 7 });
  const steps = Object.entries(upcasts).map(([type, all = []]) => [
    type,
    all.map((step) => [sourceOf(step), attempt(() => step(anyFields))]),
  ]);
  const declared = JSON.stringify([initial, sourceOf(evolve), schemas, steps]);
  return `${version}.${fnv(declared)}.${fnv([...statesOfSamples(aggregate)].join())}`;
}
