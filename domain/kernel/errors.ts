/** Stable codes that programs may switch on. Messages are for people, and may change. */
export type ErrorCode =
  | "AccessDenied"
  | "Closed"
  /** An aggregate has turned a command down. The error's `reason` is the aggregate's own code. */
  | "CommandRefused"
  | "Conflict"
  /** Stored data is not what was written. */
  | "Damaged"
  | "FolderInUse"
  /** A fault in a remote host, whose log says more. */
  | "Internal"
  | "InvalidArgument"
  | "InvalidNodeType"
  | "InvalidPath"
  | "InvalidQuery"
  | "JobFailed"
  /** An idempotency key came again with another request. */
  | "KeyReused"
  | "NodeAlreadyExists"
  | "NodeNotFound"
  /** The work needs an optional package, which this install leaves out. */
  | "NotInstalled"
  /** The work has to wait for a person, or for a model that is down. It then goes on by itself. */
  | "Parked"
  /** A projection has met an event that it cannot take, and answers no query until it is corrected. */
  | "ProjectionStopped"
  | "RateLimited"
  | "StaleLease"
  | "TooLarge"
  /** A remote caller has no credential, or one that has lapsed. */
  | "Unauthenticated"
  /** Something could not be reached or found out. Nothing is known to be broken, and trying later may help. */
  | "Unavailable"
  /** A write got no answer: it may have landed, or may still land. */
  | "UnknownOutcome"
  | "ValidationFailed";

export class HeddleError extends Error {
  override readonly name = "HeddleError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const hasCode = (error: unknown, code: string): boolean =>
  typeof error === "object" && error !== null && "code" in error && error.code === code;

export const messageOf = (error: unknown): string =>
  typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
