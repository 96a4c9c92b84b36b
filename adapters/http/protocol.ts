import { z } from "zod";
import { AccessDeniedError, type Right } from "../../domain/kernel/access/permissions.ts";
import { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
import { type ErrorCode, HeddleError } from "../../domain/kernel/errors.ts";

// What the host and its client say to each other, beside the operations themselves.

export const BATCH_PATH = "/api/batch";
export const LIVE_PATH = "/api/live";
export const SIGN_OUT_PATH = "/auth/sign-out";

/** A download's name, percent-encoded, for programs that would rather not parse Content-Disposition. */
export const FILE_NAME_HEADER = "heddle-file-name";

export const BODY_BYTES_MAX = 16 * 2 ** 20;
export const CALLS_PER_BATCH_MAX = 128;

/** A live connection is never silent for longer. */
export const HEARTBEAT_MS = 15_000;

export const idempotencyKey = z.string().min(1).max(200);

const invocation = { operation: z.string(), input: z.unknown() };

export const batchSchema = z.strictObject({
  calls: z.array(z.strictObject({ ...invocation, key: idempotencyKey.optional() })).max(CALLS_PER_BATCH_MAX),
});

export const subscriptionsSchema = z.strictObject({
  subscribe: z.array(z.strictObject({ id: z.int(), ...invocation })).default([]),
  unsubscribe: z.array(z.int()).default([]),
});
export type Subscriptions = z.output<typeof subscriptionsSchema>;

/** RFC 9457. */
export type Problem = Readonly<{
  title: string;
  status: number;
  code: ErrorCode;
  detail: string;
  actor?: string;
  permission?: Right;
  path?: string;
  /** The code with which an aggregate has refused a command. */
  reason?: string;
  /** Where a browser can sign in, if the host has an identity provider. */
  signIn?: string | undefined;
}>;

/** `id` is a call's place in its batch, or that of a subscription. A problem without one ends the connection. */
export type Frame = Readonly<{ id?: number; value?: unknown; done?: true; problem?: Problem; channel?: string }>;

export class UnauthenticatedError extends HeddleError {
  /** Where a browser can sign in, if the host has an identity provider. */
  readonly signIn: string | undefined;

  constructor(message: string, signIn: string | undefined) {
    super("Unauthenticated", message);
    this.signIn = signIn;
  }
}

export function errorOf({ code, detail, actor = "", permission, path, reason, signIn }: Problem): HeddleError {
  if (reason !== undefined) return new CommandRefusedError(reason, detail);
  if (code === "Unauthenticated") return new UnauthenticatedError(detail, signIn);
  return permission && path ? new AccessDeniedError(actor, permission, path) : new HeddleError(code, detail);
}
