import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";
import { memorySchema } from "./plan.ts";
import { SOURCES, settingsSchema } from "./settings.ts";

export const INSTANCES = "Admin/Diagnosis";

export const reportSchema = z.object({
  at: z.string(),
  /** For each source, how much it showed, or why it could not be read. */
  sources: z.partialRecord(z.enum(SOURCES), z.string()),
  filed: z.array(z.string()),
  applied: z.array(z.string()),
  known: z.number(),
  overflow: z.number(),
});

export type Report = z.output<typeof reportSchema>;

export const Instance = defineNodeType(
  "heddle.DiagnosedInstance",
  z.object({
    settings: settingsSchema,
    /** New with each connection, and null after it. */
    connection: z.string().nullable(),
    /** The job of the next pass. */
    next: z.string(),
    memory: memorySchema.prefault({}),
    lastPass: reportSchema.optional(),
  }),
);

/** It lies below its instance, and has what an issue may not quote. */
export const Evidence = defineNodeType("heddle.Evidence", z.object({ where: z.string(), signature: z.string() }));
