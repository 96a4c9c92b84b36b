import { z } from "zod";
import { HeddleError } from "../errors.ts";
import { isObject, jsonFault } from "../json.ts";
import { type NodeTriggers, withTriggers } from "../trigger/node-trigger.ts";

export type NodeType<Content = unknown, Input = Content> = Readonly<{
  name: string;
  schema: z.ZodType<Content, Input>;
}>;

export function defineNodeType<Content extends object, Input>(
  name: string,
  schema: z.ZodType<Content, Input>,
): NodeType<Content, Input> & NodeTriggers<Content> {
  if (!/^\p{L}[\p{L}\p{N}./_-]{0,99}$/u.test(name)) {
    throw new HeddleError("InvalidNodeType", `"${name}" cannot name a node type: use letters, digits and . / _ -`);
  }
  return withTriggers({ name, schema });
}

/**
 * Lays what the schema made of a value over that value. Defaults are added, while keys that the schema does not
 * know survive, since a newer program may have written them. Whatever is unchanged keeps its identity.
 */
function overlay(given: unknown, parsed: unknown): unknown {
  if (Array.isArray(given) && Array.isArray(parsed)) {
    const items = parsed.map((item, index) => overlay(given[index], item));
    return items.length === given.length && items.every((item, index) => item === given[index]) ? given : items;
  }
  if (given === parsed || !isObject(given) || !isObject(parsed) || jsonShapesDiffer(given, parsed)) return parsed;
  let merged = given;
  for (const key of Object.keys(parsed)) {
    const member = overlay(given[key], parsed[key]);
    if (member === given[key]) continue;
    if (merged === given) merged = { ...given };
    merged[key] = member;
  }
  return merged;
}

const jsonShapesDiffer = (a: object, b: object): boolean => a.constructor?.name !== b.constructor?.name;

type Fault = Readonly<{ fault: string }>;

/** The content with its type's defaults, or what is wrong with it. `known` lacks the fields that the type does. */
export function conform<Content>(
  type: NodeType<Content, unknown>,
  content: unknown,
): Readonly<{ content: Content; known: unknown }> | Fault {
  const parsed = type.schema.safeParse(content);
  if (!parsed.success) return { fault: z.prettifyError(parsed.error) };
  return { content: overlay(content, parsed.data) as Content, known: parsed.data };
}

/** Like `conform`, for content on its way into the log. */
export function conformForStorage(type: NodeType, content: unknown): Readonly<{ content: object }> | Fault {
  const conformed = conform(type, content);
  if ("fault" in conformed) return conformed;
  if (!isObject(conformed.content)) return { fault: "Content must be an object." };
  const fault = jsonFault(conformed.content, "content");
  return fault ? { fault: `Content must be plain JSON, but ${fault}.` } : { content: conformed.content };
}
