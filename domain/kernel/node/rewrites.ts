import type { z } from "zod";
import { fnv } from "../fnv.ts";

/** A key of an object, any item of a list, or any member of a record. */
export type Step = string | Readonly<{ every: "item" | "member" }>;

/** A position in the content at which a schema's output may differ from the stored value. */
export type Rewrite = Readonly<{
  at: readonly Step[];
  /** A default applies only if the last key is absent. A transform's effect is unknown until it runs. */
  when: "absent" | "always";
}>;

type Schema = z.core.$ZodType;
type Definition = z.core.$ZodTypes["_zod"]["def"];

const SCHEMAS_MAX = 5_000;

const ONLY_CHECKING = new Set(
  "string number int boolean bigint symbol null undefined void never any unknown date file enum literal nan template_literal custom".split(
    " ",
  ),
);

/** Whether a schema normalises its input, as `trim()`, `z.coerce.number()` and `z.url()` do. */
const tidies = (definition: object): boolean =>
  ("coerce" in definition && definition.coerce === true) ||
  ("check" in definition && definition.check === "overwrite") ||
  ("format" in definition && definition.format === "url");

class Search {
  readonly found: Rewrite[] = [];
  /** The positions at which a schema is recursive, so that its rewrites can occur at any depth. */
  readonly recursions: Rewrite[] = [];
  readonly #entered = new Set<Schema>();
  #schemas = 0;

  visit(schema: Schema | null | undefined, at: readonly Step[]): void {
    if (!schema) return;
    const definition = schema._zod.def as Definition;
    const checks = definition.checks?.map((check) => check._zod.def) ?? [];
    if (this.#entered.has(schema)) this.recursions.push({ at, when: "always" });
    else if (++this.#schemas > SCHEMAS_MAX || [definition, ...checks].some(tidies)) this.#always(at);
    else {
      this.#entered.add(schema);
      this.#visitParts(schema, definition, at);
      this.#entered.delete(schema);
    }
  }

  #visitParts(schema: Schema, definition: Definition, at: readonly Step[]): void {
    switch (definition.type) {
      case "object":
        for (const [key, member] of Object.entries(definition.shape)) this.visit(member, [...at, key]);
        this.visit(definition.catchall, [...at, { every: "member" }]);
        break;
      case "array":
        this.visit(definition.element, [...at, { every: "item" }]);
        break;
      case "record":
        this.#asWhole([definition.keyType], at);
        // In a record with a fixed set of keys, absent keys get their defaults.
        if (definition.keyType._zod.values) this.#asWhole([definition.valueType], at);
        else this.visit(definition.valueType, [...at, { every: "member" }]);
        break;
      case "tuple":
        this.#asWhole([...definition.items, definition.rest], at);
        break;
      case "union":
        for (const option of definition.options) this.visit(option, at);
        break;
      case "intersection":
        for (const side of [definition.left, definition.right]) this.visit(side, at);
        break;
      case "pipe":
        if (definition.transform) this.#always(at);
        else for (const side of [definition.in, definition.out]) this.visit(side, at);
        break;
      case "lazy":
        this.visit((schema as z.core.$ZodLazy)._zod.innerType, at);
        break;
      case "default":
      case "prefault":
        if (typeof at.at(-1) === "string") this.found.push({ at, when: "absent" });
        this.visit(definition.innerType, at);
        break;
      case "optional":
      case "nullable":
      case "nonoptional":
      case "readonly":
        this.visit(definition.innerType, at);
        break;
      default:
        if (!ONLY_CHECKING.has(definition.type)) this.#always(at);
    }
  }

  /** Treats a rewrite in any of the parts as a rewrite of the whole value. */
  #asWhole(parts: readonly (Schema | null)[], at: readonly Step[]): void {
    const known = this.found.length;
    for (const part of parts) this.visit(part, [...at, ""]);
    if (this.found.splice(known).length > 0) this.#always(at);
    for (const [index, recursion] of this.recursions.entries()) {
      if (recursion.at[at.length] === "") this.recursions[index] = { at, when: "always" };
    }
  }

  #always(at: readonly Step[]): void {
    this.found.push({ at, when: "always" });
  }
}

function remembering<Result>(compute: (schema: Schema) => Result): (schema: Schema) => Result {
  const results = new WeakMap<Schema, Result>();
  return (schema) => {
    const result = results.get(schema) ?? compute(schema);
    results.set(schema, result);
    return result;
  };
}

/** Lists where a schema may rewrite content. It may list too much, but never too little. A pure validator has none. */
export const rewritesOf = remembering((schema): readonly Rewrite[] => {
  const search = new Search();
  search.visit(schema, []);
  return search.found.length > 0 ? [...search.found, ...search.recursions] : [];
});

function fallbackOf(catchValue: (context: object) => unknown): unknown {
  try {
    return catchValue({});
  } catch {
    return undefined;
  }
}

/**
 * Equal for schemas built from the same source text, so that a client can tell whether its host has the same schema.
 */
export const fingerprintOf = remembering((schema): number => {
  const seen = new Map<unknown, number>();
  const text = JSON.stringify([schema._zod.def], (key, value) => {
    const part: Partial<Schema> | undefined = value;
    if (typeof value === "function") return [`${value}`, key === "catchValue" && fallbackOf(value)];
    if (typeof value === "bigint" || value instanceof RegExp) return `${value}`;
    if (!part?._zod) return value;
    if (seen.has(part) || seen.size > SCHEMAS_MAX) return seen.get(part);
    seen.set(part, seen.size);
    return [part._zod.def, part._zod.def.type === "lazy" && (part as z.core.$ZodLazy)._zod.innerType];
  });
  return fnv(text);
});
