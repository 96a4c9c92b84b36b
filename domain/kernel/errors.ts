/** Stable codes that programs may switch on. Messages are for people, and may change. */
export type ErrorCode =
  | "AccessDenied"
  | "Closed"
  /** An aggregate refused a command. The error's `reason` is the aggregate's own code. */
  | "CommandRefused"
  | "Conflict"
  /** Stored data differs from what was written. */
  | "Damaged"
  | "FolderInUse"
  /** A remote host hit an unexpected error. Its log has the details. */
  | "Internal"
  | "InvalidArgument"
  | "InvalidNodeType"
  | "InvalidPath"
  | "InvalidQuery"
  | "JobFailed"
  /** An idempotency key was reused for a different request. */
  | "KeyReused"
  | "NodeAlreadyExists"
  | "NodeNotFound"
  /** The work needs an optional package that is not installed. */
  | "NotInstalled"
  /** The work is waiting for a person, or for a model that is down. It resumes automatically. */
  | "Parked"
  /** A projection failed on an event, and answers no queries until it is fixed. */
  | "ProjectionStopped"
  | "RateLimited"
  | "StaleLease"
  | "TooLarge"
  /** A remote caller has no credential, or one that is no longer valid. */
  | "Unauthenticated"
  /** Something could not be reached or determined. Nothing is known to be broken, and a later retry may succeed. */
  | "Unavailable"
  /** A write got no answer. It may have been stored, or may still be stored. */
  | "UnknownOutcome"
  | "ValidationFailed";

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
