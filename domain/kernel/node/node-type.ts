import { z } from "zod";
import { HeddleError, messageOf } from "../errors.ts";
import { type NodeTriggers, withTriggers } from "../trigger/node-trigger.ts";
import type { NodeType } from "./named-schema.ts";
import { overlay } from "./overlay.ts";

export type { NodeType };

export function defineNodeType<Content extends object, Input>(
  name: string,
  schema: z.ZodType<Content, Input>,
): NodeType<Content, Input> & NodeTriggers<Content> {
  if (!/^\p{L}[\p{L}\p{N}./_-]{0,99}$/u.test(name)) {
    throw new HeddleError("InvalidNodeType", `"${name}" cannot name a node type: use letters, digits and . / _ -`);
  }
  return withTriggers({ name, schema });
}

export type Fault = Readonly<{ fault: string }>;

/** Content as a read gives it. `known` lacks the fields that the type does. */
export type Reading<Content = unknown> = Readonly<{ content: Content; known: unknown }>;

/** The content with its type's defaults and transforms, or what is wrong with it. */
export function conform<Content>(type: NodeType<Content, unknown>, content: unknown): Reading<Content> | Fault {
  try {
    const parsed = type.schema.safeParse(content);
    if (!parsed.success) return { fault: z.prettifyError(parsed.error) };
    return { content: overlay(content, parsed.data) as Content, known: parsed.data };
  } catch (error) {
    return { fault: `The schema threw: ${messageOf(error)}` };
  }
}

const anyObject = z.looseObject({});

/** Takes any object, for a type whose schema is elsewhere. */
export const openType = (name: string): NodeType => defineNodeType(name, anyObject);
