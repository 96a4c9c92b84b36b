import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";
import { memorySchema } from "./plan.ts";
import { SOURCES, settingsSchema } from "./settings.ts";

export const INSTANCES = "Admin/Diagnosis";

export const reportSchema = z.object({
  at: z.string(),
  /** For each source, how much was read, or why it could not be read. */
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
    /** A new id each time the instance is connected. Null while it is disconnected. */
    connection: z.string().nullable(),
    /** The job of the next pass. */
    next: z.string(),
    memory: memorySchema.prefault({}),
    lastPass: reportSchema.optional(),
  }),
);

/** Stored under its instance. It holds the details that a GitHub issue must not quote. */
export const Evidence = defineNodeType("heddle.Evidence", z.object({ where: z.string(), signature: z.string() }));
