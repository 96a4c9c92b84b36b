import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

export const findingSchema = z.strictObject({
  /** Identifies the problem. A finding with a known key is not filed again. */
  key: z.string().min(1).max(2_000),
  title: z.string().min(1).max(200),
  text: z.string().max(20_000),
  /** OWNER/NAME. If it is connected, the finding becomes an issue there. */
  repository: z.string().optional(),
});

/** A problem that someone needs to look at. */
export type Finding = z.output<typeof findingSchema>;

export const FindingNode = defineNodeType("heddle.Finding", findingSchema);
