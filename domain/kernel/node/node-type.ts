import { z } from "zod";
import { HeddleError, messageOf } from "../errors.ts";
import { type NodeTriggers, withTriggers } from "../trigger/node-trigger.ts";
import type { NodeType } from "./named-schema.ts";
import { overlay } from "./overlay.ts";

export type { NodeType };

/**
 * Defines a node type from a name and a Zod schema of its content. The schema runs on every read and write, so it must
 * accept its own output and leave it unchanged.
 */
export function defineNodeType<Content extends object, Input>(
  name: string,
  schema: z.ZodType<Content, Input>,
): NodeType<Content, Input> & NodeTriggers<Content> {
  if (!/^\p{L}[\p{L}\p{N}./_-]{0,99}$/u.test(name)) {
    throw new HeddleError(
      "InvalidNodeType",
      `"${name}" cannot name a node type. Start with a letter, and use up to 100 letters, digits and . / _ -`,
    );
  }
  return withTriggers({ name, schema });
}

export type Fault = Readonly<{ fault: string }>;

/** Content as a read returns it. `known` omits the fields that the type does not know. */
export type Reading<Content = unknown> = Readonly<{ content: Content; known: unknown }>;

/** Applies the type's defaults and transforms to content, or says why the content is invalid. */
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

/** A type that accepts any object, for use when only the caller has the schema. */
export const openType = (name: string): NodeType => defineNodeType(name, anyObject);
