import type { ERROR_CODES } from "./error-codes.ts";

/** Stable codes that programs may switch on. Messages are for people, and may change. */
export type ErrorCode = keyof typeof ERROR_CODES;

/** The error that Heddle throws. Check its `code`, which is stable, and not its message. */
export class HeddleError extends Error {
  override readonly name = "HeddleError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Whether a thrown value has this `code`. */
export const hasCode = (error: unknown, code: string): boolean =>
  typeof error === "object" && error !== null && "code" in error && error.code === code;

/** Returns the message of any thrown value. */
export const messageOf = (error: unknown): string =>
  typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
