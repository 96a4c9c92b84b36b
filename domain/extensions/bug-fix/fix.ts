import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";
import { TRIAGE_PARTITION } from "../github/connection.ts";

export const taskSchema = z.object({
  title: z.string(),
  text: z.string(),
  /** Groups similar tasks: the name of the failing check, or the issue's labels. */
  area: z.string(),
  base: z.object({ branch: z.string(), sha: z.string() }),
  issue: z.int().optional(),
});
export type Task = z.output<typeof taskSchema>;

const round = z.object({
  rung: z.int(),
  model: z.string(),
  outcome: z.enum(["approved", "rejected", "answered", "over budget"]),
  reasons: z.string(),
});
export type Round = z.output<typeof round>;

const fix = z.object({
  repository: z.string(),
  title: z.string(),
  issue: z.int().optional(),
  /** The names of the checks that failed. */
  checks: z.array(z.string()),
  status: z.enum(["working", "proposed", "handed over", "merged", "closed"]),
  /** Set by triage when the problem has been resolved in another way. */
  isSuperseded: z.boolean().optional(),
  rounds: z.array(round),
  tokens: z.number(),
  cost: z.number(),
  pull: z.int().optional(),
  pushed: z.string().optional(),
});
export type Fix = z.output<typeof fix>;

/** The record of one bug-fix process. */
export const FixNode = defineNodeType("heddle.Fix", fix);

export const FIXES = `${TRIAGE_PARTITION}/Fixes`;
export const fixPath = (id: string): string => `${FIXES}/${id}`;
export const fixJobId = (id: string): string => `fix-${id}`;
export const fixBranch = (id: string): string => `heddle/${id}`;
export const fixIdOf = (branch: string): string | undefined => /^heddle\/([0-9a-f]{12})$/.exec(branch)?.[1];
