/** What each error code means, and what to do about it. `npm run reference` writes the page of errors from this. */
export const ERROR_CODES = {
  AccessDenied: {
    meaning:
      "The caller lacks a permission, and the error names the `actor`, `permission` and `path`. A store or " +
      "EventStoreDB that refuses Heddle's credential, and a locked or archived file, also give this code.",
    advice: "Ask an Admin of that path for a role, or correct the credential that the message names.",
  },
  Closed: {
    meaning: "The mesh was closed, or its host is stopping.",
    advice: "Open the mesh again, or repeat the call on another host. Jobs resume by themselves.",
  },
  CommandRefused: {
    meaning: "An aggregate refused a command, and stored nothing. The error's `reason` is the aggregate's own code.",
    advice: "Handle the `reason`. The same command is refused again until the aggregate's state changes.",
  },
  Conflict: {
    meaning:
      "The current state does not allow the call. For example, the node is at another revision, a patch's `test` " +
      "failed, or the approval is no longer pending.",
    advice: "Read the current state, and repeat the call if it still applies.",
  },
  Damaged: {
    meaning: "Stored data, or an export, differs from what was written.",
    advice:
      "Run `heddle audit verify`. Restore a damaged log from a backup, and run `heddle rebuild` for damaged read models.",
  },
  FolderInUse: {
    meaning: "Another host has the data folder open.",
    advice: "Stop that host, connect to it with `connectMesh`, or use another data folder.",
  },
  Internal: {
    meaning: "A remote host hit an unexpected error.",
    advice: "Look for the details in the host's log.",
  },
  InvalidArgument: {
    meaning:
      "An argument, option or setting is wrong. For example, a patch is malformed or does not apply, or a recipe is async.",
    advice: "Correct the value that the message names.",
  },
  InvalidNodeType: {
    meaning:
      "The node type is unknown to this host, is not the node's type, or has a built-in type's name. A built-in node " +
      "or an aggregate also gives this code when it is edited directly.",
    advice: "Use the node's own type or commands. Pass the type to `openMesh`, or to the CLI with `--module`.",
  },
  InvalidPath: {
    meaning: "The text is not a valid path, or the source and target of a move or copy overlap.",
    advice: "Correct the path. See [nodes](../nodes.md).",
  },
  InvalidQuery: {
    meaning: "The query cannot be parsed, or exceeds a limit. The message marks the place.",
    advice: "Correct the query. See [queries](../queries.md).",
  },
  JobFailed: {
    meaning: "The job that the call waited for has failed, timed out or been cancelled.",
    advice: "Fix the cause that the message gives, and run `heddle jobs retry`.",
  },
  KeyReused: {
    meaning: "The idempotency key was already used for a different request or command.",
    advice: "Use a new key for each request, and reuse one only to repeat that request.",
  },
  NodeAlreadyExists: {
    meaning: "There is already a node at that path.",
    advice: "Choose another path, update the node, or use `createIfAbsent`.",
  },
  NodeNotFound: {
    meaning: "There is no node at that path, or it has been deleted. A file that has gone also gives this code.",
    advice: "Check the path, and that the command uses the right data folder.",
  },
  NotInstalled: {
    meaning: "The work needs an optional package that is [not installed](../packaging.md#the-light-install).",
    advice: "Run `npm install --include=optional`.",
  },
  Parked: {
    meaning: "The work is waiting for something, such as a person, a paused queue or a model that is down.",
    advice: "Resolve what the message names. The work then resumes automatically.",
  },
  ProjectionStopped: {
    meaning: "A [projection](../projections.md) failed on an event, and answers no queries until it is fixed.",
    advice: "Run `heddle doctor` on the host to see why, and fix the projection.",
  },
  RateLimited: {
    meaning: "The caller has exceeded a [limit](../http.md#limits) on calls or live connections.",
    advice: "Wait, and try again. The SDK waits by itself when it calls too often.",
  },
  StaleLease: {
    meaning: "Another host, attempt or subscriber has taken over this job or durable stream, so the write was refused.",
    advice: "Stop the work, since the new holder continues it. A subscriber can subscribe again.",
  },
  TooLarge: {
    meaning: "A request, node or result exceeds the limit that the message names.",
    advice: "Split the data or the work, or narrow the query.",
  },
  Unauthenticated: {
    meaning: "A remote caller has no credential, or one that has expired, was revoked or belongs to a disabled user.",
    advice: "Sign in again, or create a new token.",
  },
  Unavailable: {
    meaning:
      "A host, database, disk, store, model or secret could not be reached. The write that failed stored nothing.",
    advice: "Try again later. If it persists, run `heddle doctor` on the host.",
  },
  UnknownOutcome: {
    meaning: "A write got no answer. It may have been stored, or may still be stored.",
    advice: "Repeat it with the same id or idempotency key, or read the state before you write again.",
  },
  ValidationFailed: {
    meaning: "A node's content or details, a job's input or an answer does not fit its schema.",
    advice:
      "Correct the fields that the message lists. If a stored node no longer fits its type, read it with an untyped handle.",
  },
} as const satisfies Record<string, Readonly<{ meaning: string; advice: string }>>;
