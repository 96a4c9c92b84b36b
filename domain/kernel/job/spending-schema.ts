import { z } from "zod";
import type { Spending } from "./budget.ts";

export const spending = z.strictObject({
  tokens: z.number().min(0).optional(),
  cost: z.number().min(0).optional(),
}) satisfies z.ZodType<Spending>;
