import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

export const findingSchema = z.strictObject({
  /** The same for the same trouble, which is filed once. */
  key: z.string().min(1).max(2_000),
  title: z.string().min(1).max(200),
  text: z.string().max(20_000),
  /** OWNER/NAME. If it is connected, the finding becomes an issue there. */
  repository: z.string().optional(),
});

/** Trouble that has been noticed, and that someone has to look at. */
export type Finding = z.output<typeof findingSchema>;

export const FindingNode = defineNodeType("heddle.Finding", findingSchema);
