import type { z } from "zod";
import { inWords } from "../../words.ts";

type Schema = z.core.JSONSchema.JSONSchema;

type Control =
  | Readonly<{ kind: "group"; members: readonly (readonly [key: string, field: Field])[] }>
  | Readonly<{ kind: "choice"; values: readonly unknown[] }>
  /** `lines` is a list of strings, and `json` is any value that has no control of its own. */
  | Readonly<{ kind: "text" | "date" | "integer" | "number" | "lines" | "json" }>;

/** A part of the form for an answer. The host validates the answer, so a field only has to make it easy to enter. */
export type Field = Control & Readonly<{ name: string; label: string; hint: string | undefined; required: boolean }>;

const schemaIn = (value: unknown): Schema => (typeof value === "object" && value !== null ? { ...value } : {});

function controlOf(schema: Schema, name: string, required: boolean): Control {
  const { type, format, properties, items } = schema;
  if (schema.enum) return { kind: "choice", values: schema.enum };
  if (type === "boolean") return { kind: "choice", values: [true, false] };
  if (type === "string") return { kind: format === "date" ? "date" : "text" };
  if (type === "integer" || type === "number") return { kind: type };
  if (type === "array" && schemaIn(items).type === "string") return { kind: "lines" };
  if (type !== "object" || !properties) return { kind: "json" };
  // A stored schema loses the order of its properties, but keeps the order of the required ones.
  const needed = schema.required ?? [];
  const members = [...new Set([...needed, ...Object.keys(properties)])].map((key, index) => {
    const field = fieldOf(
      schemaIn(properties[key]),
      `${name}.${index}`,
      inWords(key),
      required && needed.includes(key),
    );
    return [key, field] as const;
  });
  return { kind: "group", members };
}

export function fieldOf(schema: Schema, name = "answer", label = "Answer", required = true): Field {
  return {
    ...controlOf(schema, name, required),
    name,
    label: schema.title ?? label,
    hint: schema.description,
    required,
  };
}

function parsed(text: string, label: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${label} is not JSON. Put text in double quotes.`);
  }
}

/** Builds the answer from the form, and omits the fields that are empty. */
export function answerFrom(field: Field, textOf: (name: string) => string): unknown {
  if (field.kind === "group") {
    const given = field.members
      .map(([key, member]) => [key, answerFrom(member, textOf)])
      .filter(([, value]) => value !== undefined);
    return given.length > 0 || field.required ? Object.fromEntries(given) : undefined;
  }
  const text = textOf(field.name);
  if (text === "") return field.kind === "lines" && field.required ? [] : undefined;
  if (field.kind === "choice") return field.values[Number(text)];
  if (field.kind === "lines") return text.split(/\s*\n\s*/);
  if (field.kind === "json") return parsed(text, field.label);
  return field.kind === "integer" || field.kind === "number" ? Number(text) : text;
}
