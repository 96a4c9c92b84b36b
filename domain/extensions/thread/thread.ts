export type ThreadStatus = "Idle" | "StartingExecution" | "Executing" | "Cancelled" | "Done";

/** What a responder reports about its answer. */
export type Usage = Readonly<{
  /** The model that was actually used, which may differ from the one requested. */
  model?: string | undefined;
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
}>;

/** One message of a thread. */
export type Message = Usage &
  Readonly<{
    id: string;
    role: "user" | "assistant" | "error";
    text: string;
    /** The user who wrote it. Responses have no author. */
    author?: string;
    /** Set only on responses. */
    status?: "streaming" | "complete" | "cancelled" | "failed";
  }>;

export type ThreadSummary = Readonly<{
  responder: string;
  status: ThreadStatus;
  requestedStatus?: "Cancelled" | undefined;
  /** The latest round. Rounds count from 1, unless an earlier thread at this path was deleted. */
  round: number;
}>;

/** A conversation about a node. Each response is written in a round, and one round runs at a time. */
export type Thread = ThreadSummary &
  Readonly<{
    messages: readonly Message[];
    /** Messages sent during the current round. The next round answers all of them. */
    pending: readonly Message[];
    /** The lease epoch of the job that is writing the response. */
    epoch: number;
    /** The threads to which the latest round has delegated. */
    delegates: readonly string[];
    /** The ids of callers' deleted messages, kept so that a late resend cannot restore one. */
    deletedIds?: readonly string[];
  }>;

export type RoundEnd = Usage & Readonly<{ status: "complete" | "cancelled" | "failed" }>;

/** An event holds at most one message, so none grows with the thread. */
export type ThreadEvent =
  | { type: "ThreadStarted"; responder: string }
  | { type: "MessageSubmitted"; message: Message }
  /** Deletes the message `from` and every later one. */
  | { type: "MessagesDeleted"; from: string }
  | { type: "FailureRecorded"; message: Message }
  /** Moves what is pending into the messages, and adds an empty response. */
  | { type: "RoundClaimed"; responder: string; round: number }
  /** After an interruption, the response is written again from the start. */
  | { type: "RoundBegun"; epoch: number }
  | { type: "ResponseExtended"; text: string }
  | { type: "RoundDelegated"; thread: string }
  | { type: "RoundCancelRequested"; responder: string; round: number }
  | ({ type: "RoundEnded"; responder: string } & RoundEnd)
  | { type: "ThreadDone" }
  | { type: "ThreadReopened" };

export const threadPath = (owner: string, id: string): string => `${owner}/_Thread/${id}`;

/** Callers' ids never start with `#`. */
export const responseId = (round: number): string => `#response-${round}`;

export const isInRound = ({ status }: ThreadSummary): boolean =>
  status === "StartingExecution" || status === "Executing";

/** True if no round is running and no message is waiting for one. */
export const isAtRest = (thread: Thread): boolean => !isInRound(thread) && thread.pending.length === 0;

export function evolveSummary(thread: ThreadSummary | null, event: ThreadEvent): ThreadSummary | null {
  if (event.type === "ThreadStarted") return { responder: event.responder, status: "Idle", round: 0 };
  if (!thread) return null;
  switch (event.type) {
    case "RoundClaimed":
      return { ...thread, status: "StartingExecution", round: event.round };
    case "RoundBegun":
      return { ...thread, status: "Executing" };
    case "RoundCancelRequested":
      return { ...thread, requestedStatus: "Cancelled" };
    case "RoundEnded":
      return { ...thread, status: event.status === "cancelled" ? "Cancelled" : "Idle", requestedStatus: undefined };
    case "ThreadDone":
      return { ...thread, status: "Done" };
    case "ThreadReopened":
      return { ...thread, status: "Idle" };
    default:
      return thread;
  }
}

export const responseOf = ({ messages, round }: Thread): Message | undefined =>
  messages.findLast(({ id }) => id === responseId(round));

function withResponse(thread: Thread, change: (response: Message) => Partial<Message>): Partial<Thread> {
  const response = responseOf(thread);
  if (!response) return {};
  const { messages } = thread;
  return { messages: messages.with(messages.lastIndexOf(response), { ...response, ...change(response) }) };
}

function detailChange(thread: Thread, event: ThreadEvent): Partial<Thread> {
  const { messages, pending } = thread;
  switch (event.type) {
    case "MessageSubmitted":
      return { pending: [...pending, event.message] };
    case "MessagesDeleted": {
      const index = messages.findIndex(({ id }) => id === event.from);
      const deletedIds = messages.slice(index).flatMap(({ id }) => (id.startsWith("#") ? [] : id));
      return {
        messages: messages.slice(0, index),
        deletedIds: [...new Set([...(thread.deletedIds ?? []), ...deletedIds])],
      };
    }
    case "FailureRecorded":
      return { messages: [...messages, event.message] };
    case "RoundClaimed": {
      const response: Message = { id: responseId(event.round), role: "assistant", text: "", status: "streaming" };
      return { messages: [...messages, ...pending, response], pending: [], epoch: 0, delegates: [] };
    }
    case "RoundBegun":
      return { epoch: event.epoch, ...withResponse(thread, () => ({ text: "" })) };
    case "ResponseExtended":
      return withResponse(thread, ({ text }) => ({ text: text + event.text }));
    case "RoundDelegated":
      return { delegates: [...thread.delegates, event.thread] };
    case "RoundEnded": {
      const { type: _, responder: __, ...end } = event;
      return withResponse(thread, () => end);
    }
    default:
      return {};
  }
}

export function evolveThread(thread: Thread | null, event: ThreadEvent): Thread | null {
  const summary = evolveSummary(thread, event);
  if (!summary) return null;
  if (!thread) return { ...summary, messages: [], pending: [], epoch: 0, delegates: [] };
  return { ...thread, ...summary, ...detailChange(thread, event) };
}
