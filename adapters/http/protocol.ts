import { z } from "zod";
import { AccessDeniedError, type Right } from "../../domain/kernel/access/permissions.ts";
import { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
import { type ErrorCode, HeddleError } from "../../domain/kernel/errors.ts";

// The parts of the HTTP protocol that the host and the client share, apart from the operations.

export const BATCH_PATH = "/api/batch";
export const LIVE_PATH = "/api/live";
export const SIGN_OUT_PATH = "/auth/sign-out";

/** Holds a download's file name, percent-encoded, so that programs need not parse Content-Disposition. */
export const FILE_NAME_HEADER = "heddle-file-name";

export const BODY_BYTES_MAX = 16 * 2 ** 20;
export const CALLS_PER_BATCH_MAX = 128;

/** A live connection sends something at least this often. */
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

/** An error response, in the format of RFC 9457. */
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

/**
 * One server-sent event. `id` is a call's index in its batch, or a subscription's id. A problem without an id ends the
 * connection.
 */
export type Frame = Readonly<{ id?: number; value?: unknown; done?: true; problem?: Problem; channel?: string }>;

/** The token or session is missing, expired or not valid. */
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
