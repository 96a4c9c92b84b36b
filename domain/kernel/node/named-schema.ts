import type { z } from "zod";

/** A node type without its triggers. This is enough to read and write a node. */
export type NodeType<Content = unknown, Input = Content> = Readonly<{
  name: string;
  schema: z.ZodType<Content, Input>;
}>;
