import { STATUS_CODES } from "node:http";
import { AccessDeniedError } from "../../domain/kernel/access/permissions.ts";
import { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
import { type ErrorCode, HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { isObject } from "../../domain/kernel/json.ts";
import type { Log } from "./log.ts";
import type { Problem } from "./protocol.ts";

export const STATUSES: Readonly<Record<ErrorCode, number>> = {
  InvalidArgument: 400,
  InvalidNodeType: 400,
  InvalidPath: 400,
  InvalidQuery: 400,
  Unauthenticated: 401,
  AccessDenied: 403,
  NodeNotFound: 404,
  CommandRefused: 409,
  Conflict: 409,
  FolderInUse: 409,
  JobFailed: 409,
  NodeAlreadyExists: 409,
  Parked: 409,
  ProjectionStopped: 409,
  StaleLease: 409,
  TooLarge: 413,
  KeyReused: 422,
  ValidationFailed: 422,
  NotInstalled: 501,
  RateLimited: 429,
  Damaged: 500,
  Internal: 500,
  Closed: 503,
  Unavailable: 503,
  UnknownOutcome: 504,
};

const problem = (code: ErrorCode, detail: string, status = STATUSES[code]): Problem => ({
  title: STATUS_CODES[status] ?? code,
  status,
  code,
  detail,
});

/** Converts an error to a response. An unexpected error is logged, and its message is hidden from the caller. */
export function problemOf(error: unknown, log: Log): Problem {
  if (error instanceof AccessDeniedError) {
    const { actor, permission, path } = error;
    return { ...problem(error.code, error.message), actor, permission, path };
  }
  if (error instanceof CommandRefusedError) return { ...problem(error.code, error.message), reason: error.reason };
  if (error instanceof HeddleError) return problem(error.code, error.message);
  // Fastify's own errors, for a body that is too large or is not JSON.
  const status = isObject(error) && `${error.code}`.startsWith("FST_") ? Number(error.statusCode) : 500;
  if (status < 500) return problem(status === 413 ? "TooLarge" : "InvalidArgument", messageOf(error), status);
  log.error({ error }, "A request failed");
  return problem("Internal", "The request failed with an internal error. See the host's log for details.");
}
