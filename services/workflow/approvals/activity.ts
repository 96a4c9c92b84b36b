import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import type { Need } from "../../../domain/workflow/approval/approval.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { Mesh } from "../../kernel/mesh.ts";

export type ActivitySettings<Input, Parsed, Result> = Readonly<{
  input: z.ZodType<Parsed, Input>;
  /** Those who hold this are the candidates. While its partition does not exist, they are the global admins. */
  signerNeeds: (input: Parsed) => Need;
  /** Default: Read on the signer's path. */
  requesterNeeds?: (input: Parsed) => Need;
  /** What will happen, as the requester's mesh shows it. If it reads differently just before the run, signatures lapse. */
  preview: (input: Parsed, mesh: Mesh, requester: Origin) => string | Promise<string>;
  /** Runs as a job of the system, on behalf of the requester. */
  execute: (job: JobContext, input: Parsed) => Result | Promise<Result>;
  /** From distinct people. Default: 1. */
  signaturesNeeded?: number;
  /** Default: a week. */
  signatureLifeMs?: number;
  /** Each signer must first prove who they are again. Default: false. */
  needsReauthentication?: boolean;
}>;

const WEEK_MS = 7 * 24 * 3_600_000;

const gateSchema = z.object({
  signaturesNeeded: z.int().min(1).default(1),
  signatureLifeMs: z.number().positive().default(WEEK_MS),
  needsReauthentication: z.boolean().default(false),
});

declare const types: unique symbol;

export type Activity<Input = never, Result = unknown> = Omit<ActivitySettings<unknown, never, unknown>, "input"> &
  Readonly<{
    name: string;
    inputSchema: z.ZodType;
    gate: z.infer<typeof gateSchema>;
    /** Never present: it carries the types to `request` and `govern`. */
    [types]?: (input: Input) => Result;
  }>;

/** Work that cannot easily be undone, and so runs only once people have signed for exactly what it will do. */
export const defineGovernedActivity = <Input, Parsed, Result>(
  name: string,
  { input, ...settings }: ActivitySettings<Input, Parsed, Result>,
): Activity<Input, Result> => ({
  ...settings,
  name: parseSegment(name, "activity name"),
  inputSchema: input,
  gate: parseArgument(gateSchema, settings, `The activity ${name}`),
});
