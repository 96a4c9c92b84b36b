import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import type { Need } from "../../../domain/workflow/approval/approval.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { Mesh } from "../../kernel/mesh.ts";

export type ActivitySettings<Input, Parsed, Result> = Readonly<{
  /** The schema of the activity's input. */
  input: z.ZodType<Parsed, Input>;
  /** The permission that a signer needs. If the path's partition does not exist yet, the global admins sign instead. */
  signerNeeds: (input: Parsed) => Need;
  /** The permission that the requester needs. Default: Read on the path that `signerNeeds` returns. */
  requesterNeeds?: (input: Parsed) => Need;
  /**
   * Describes what will happen, using a mesh with the requester's rights. It is called again just before the activity
   * runs, and if the text has changed, the request must be signed again.
   */
  preview: (input: Parsed, mesh: Mesh, requester: Origin) => string | Promise<string>;
  /** Performs the activity. It runs as a system job, on behalf of the requester. */
  execute: (job: JobContext, input: Parsed) => Result | Promise<Result>;
  /** How many different people must sign. Default: 1. */
  signaturesNeeded?: number;
  /** How long a signature stays valid. Default: one week. */
  signatureLifeMs?: number;
  /** Whether each signer must re-authenticate before signing. Default: false. */
  needsReauthentication?: boolean;
}>;

const WEEK_MS = 7 * 24 * 3_600_000;

const gateSchema = z.object({
  signaturesNeeded: z.int().min(1).default(1),
  signatureLifeMs: z.number().positive().default(WEEK_MS),
  needsReauthentication: z.boolean().default(false),
});

declare const types: unique symbol;

/** A governed activity, as returned by `defineGovernedActivity`. */
export type Activity<Input = never, Result = unknown> = Omit<ActivitySettings<unknown, never, unknown>, "input"> &
  Readonly<{
    name: string;
    inputSchema: z.ZodType;
    gate: z.infer<typeof gateSchema>;
    /** Exists only in the type system, to pass the input and result types to `request` and `govern`. */
    [types]?: (input: Input) => Result;
  }>;

/**
 * Defines an action that runs only after people have approved a preview of it. Use it for work that is hard to undo.
 * Pass the result to `openMesh` in `governedActivities`.
 */
export const defineGovernedActivity = <Input, Parsed, Result>(
  name: string,
  { input, ...settings }: ActivitySettings<Input, Parsed, Result>,
): Activity<Input, Result> => ({
  ...settings,
  name: parseSegment(name, "activity name"),
  inputSchema: input,
  gate: parseArgument(gateSchema, settings, `The activity ${name}`),
});
