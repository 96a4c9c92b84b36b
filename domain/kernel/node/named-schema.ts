import type { z } from "zod";

/** A node type without its triggers, which is all that reading and writing a node take. */
export type NodeType<Content = unknown, Input = Content> = Readonly<{
  name: string;
  schema: z.ZodType<Content, Input>;
}>;
