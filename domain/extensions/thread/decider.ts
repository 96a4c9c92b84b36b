import {
  builtIn,
  type Circumstances,
  type Decision,
  deletable,
  emit,
  notFound,
  nothing,
  refuse,
} from "../../kernel/public.ts";
import {
  evolveSummary,
  evolveThread,
  isInRound,
  type Message,
  type RoundEnd,
  responseOf,
  type Thread,
  type ThreadEvent,
} from "./thread.ts";

/** In characters. A message of this length fits in one append even after JSON escaping. */
export const MESSAGE_LENGTH_MAX = 150_000;
const RESPONSE_LENGTH_MAX = 1_000_000;

type CallerCommand =
  | { type: "Submit" | "RecordFailure"; id: string; text: string }
  | { type: "Resubmit"; id: string; text: string | undefined }
  | { type: "DeleteFrom"; id: string }
  | { type: "MarkDone" | "Reopen" }
  /** With `round`, only that round is cancelled, so the command is safe to repeat. */
  | { type: "Cancel"; round?: number };

/** What a round's job reports. */
export type RoundReport =
  | { type: "Begin" }
  | { type: "Extend"; text: string }
  | { type: "Delegate"; thread: string }
  | { type: "End"; end: RoundEnd; error?: string | undefined };

export type ThreadCommand =
  | CallerCommand
  | { type: "Start"; responder: string; id: string; text: string }
  /** `epoch` is undefined when the round is ended on behalf of a job that failed or was cancelled. */
  | { type: "Report"; round: number; epoch: number | undefined; report: RoundReport };

const claim = ({ responder, round }: Pick<Thread, "responder" | "round">): ThreadEvent => ({
  type: "RoundClaimed",
  responder,
  round: round + 1,
});

const submitted = (id: string, text: string, author: string): ThreadEvent => ({
  type: "MessageSubmitted",
  message: { id, role: "user", text, author },
});

const hasSeenMessage = ({ messages, pending, deletedIds = [] }: Thread, id: string): boolean =>
  deletedIds.includes(id) ||
  messages.some((message) => message.id === id) ||
  pending.some((message) => message.id === id);

function end(state: Thread, { end, error }: Extract<RoundReport, { type: "End" }>): Decision<ThreadEvent> {
  const events: ThreadEvent[] = [{ ...end, type: "RoundEnded", responder: state.responder }];
  if (error !== undefined) {
    // The error goes first, so that it is already there for anyone who waits for the round to end.
    events.unshift({ type: "FailureRecorded", message: { id: `#failure-${state.round}`, role: "error", text: error } });
  }
  return { events: state.pending.length > 0 ? [...events, claim(state)] : events };
}

function accept(state: Thread | null, command: Extract<ThreadCommand, { type: "Report" }>, path: string) {
  const { round, epoch, report } = command;
  const isCurrent = state !== null && round === state.round && isInRound(state);
  if (epoch === undefined) return isCurrent && report.type === "End" ? end(state, report) : nothing;
  // A pending cancel rejects the job's reports, even if the job has restarted after a crash.
  if (!isCurrent || state.requestedStatus || epoch < state.epoch) {
    return refuse("StaleLease", `Round ${round} of ${path} is over, or another host has taken it over.`);
  }
  switch (report.type) {
    case "Begin":
      return emit<ThreadEvent>({ type: "RoundBegun", epoch });
    case "Extend":
      if ((responseOf(state)?.text.length ?? 0) + report.text.length > RESPONSE_LENGTH_MAX) {
        return refuse("TooLarge", `A response may have at most ${RESPONSE_LENGTH_MAX} characters.`);
      }
      return emit<ThreadEvent>({ type: "ResponseExtended", text: report.text });
    case "Delegate":
      if (state.delegates.includes(report.thread)) return nothing;
      return emit<ThreadEvent>({ type: "RoundDelegated", thread: report.thread });
    case "End":
      return end(state, report);
  }
}

function truncate(
  state: Thread,
  command: Extract<CallerCommand, { type: "Resubmit" | "DeleteFrom" }>,
  at: Circumstances,
) {
  const { id } = command;
  const message: Message | undefined = state.messages.find((one) => one.id === id);
  if (!message) return refuse("NodeNotFound", `${at.path} has no message ${id}.`);
  const deleted: ThreadEvent = { type: "MessagesDeleted", from: id };
  if (command.type === "DeleteFrom") return emit(deleted);
  if (message.role !== "user") return refuse("InvalidArgument", `Only a user's message can be resubmitted.`);
  const author = command.text === undefined ? (message.author ?? at.actor) : at.actor;
  return emit(deleted, submitted(id, command.text ?? message.text, author), claim(state));
}

function decideForCaller(state: Thread, command: CallerCommand, at: Circumstances): Decision<ThreadEvent> {
  const { responder, round, status } = state;
  const busy = () => refuse("Conflict", `${at.path} is in a round. Wait for it to end, or cancel it.`);
  const done = () => refuse("Conflict", `${at.path} is done. Reopen it first.`);
  switch (command.type) {
    case "Submit": {
      if (hasSeenMessage(state, command.id)) return nothing;
      if (status === "Done") return done();
      const event = submitted(command.id, command.text, at.actor);
      return isInRound(state) ? emit(event) : emit(event, claim(state));
    }
    case "RecordFailure": {
      if (hasSeenMessage(state, command.id)) return nothing;
      const message = { id: command.id, role: "error", text: command.text, author: at.actor } as const;
      return emit({ type: "FailureRecorded", message });
    }
    case "Resubmit":
    case "DeleteFrom":
      if (status === "Done") return done();
      return isInRound(state) ? busy() : truncate(state, command, at);
    case "MarkDone":
      if (isInRound(state)) return busy();
      return status === "Done" ? nothing : emit({ type: "ThreadDone" });
    case "Reopen":
      if (isInRound(state)) return busy();
      return status === "Done" ? emit({ type: "ThreadReopened" }) : nothing;
    case "Cancel":
      if (!isInRound(state) || state.requestedStatus || (command.round ?? round) !== round) return nothing;
      return emit({ type: "RoundCancelRequested", responder, round });
  }
}

/** A round is claimed in the same write that makes it necessary, so rounds never overlap and no message is missed. */
export const thread = deletable<Thread, ThreadCommand, ThreadEvent>({
  category: "thread",
  ...builtIn({ nodeType: "Thread", paths: /.\/_Thread\/[^/]+$/, evolveListed: evolveSummary }),
  evolve: evolveThread,

  decide(state, command, at) {
    if (command.type === "Start") {
      const { responder, id, text } = command;
      if (state) return nothing;
      return emit(
        { type: "ThreadStarted", responder },
        submitted(id, text, at.actor),
        claim({ responder, round: at.revision + 1 }),
      );
    }
    if (command.type === "Report") return accept(state, command, at.path);
    if (state) return decideForCaller(state, command, at);
    return command.type === "Cancel" && command.round !== undefined ? nothing : notFound(at.path);
  },
});
