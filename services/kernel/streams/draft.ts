import type { Decider, DomainEvent } from "../../../domain/kernel/decider.ts";
import { correlatedBy, type Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { APPEND_BYTES_MAX, type NewRecord, sizeOf } from "../ports/event-log.ts";
import { advance, type Head } from "./head.ts";
import { encode } from "./records.ts";

/** The stream just after a command, and what that command added. */
export type Outcome<State, Event> = Readonly<{ head: Head<State>; events: readonly Event[] }>;

export type Target<State, Command, Event extends DomainEvent> = Readonly<{
  decider: Decider<State, Command, Event>;
  path: string;
  stream: string;
}>;

export type Request<State, Command, Event> = Readonly<{
  command: Command;
  origin: Origin;
  resolve: (outcome: Outcome<State, Event>) => void;
  reject: (error: unknown) => void;
}>;

/** The decisions for one append. They are valid only if the stream has not changed since they were made. */
export type Draft<State> = Readonly<{
  head: Head<State>;
  records: readonly NewRecord[];
  /** One callback for each request that fitted, in order. They are called once the draft is known to be valid. */
  answers: readonly (() => void)[];
}>;

let formatted = { ms: 0, iso: "" };

/** Formatting a date costs as much as hashing an event, and many events share a millisecond. */
function isoTime(ms: number): string {
  if (formatted.ms !== ms || !formatted.iso) formatted = { ms, iso: new Date(ms).toISOString() };
  return formatted.iso;
}

function decideOne<State, Command, Event extends DomainEvent>(
  { decider, path, stream }: Target<State, Command, Event>,
  before: Head<State>,
  { command, origin }: Request<State, Command, Event>,
  nowMs: number,
) {
  const decision = decider.decide(before.state, command, {
    path,
    revision: before.revision,
    actor: origin.actor,
    nowMs,
  });
  if ("refused" in decision) throw new HeddleError(decision.refused, decision.message);
  const records: NewRecord[] = [];
  let head = before;
  let bytes = 0;
  for (const event of decision.events) {
    const shared = records.length === 0 ? origin : correlatedBy(origin, head.modified?.correlation);
    const { record, envelope } = encode(stream, event, shared, isoTime(nowMs), head.hash);
    records.push(record);
    bytes += sizeOf(record);
    head = advance(decider, head, stream, record, envelope);
  }
  if (bytes > APPEND_BYTES_MAX) {
    throw new HeddleError("TooLarge", `A write to ${path} takes ${bytes} bytes; the limit is ${APPEND_BYTES_MAX}.`);
  }
  return { head, events: decision.events, records, bytes };
}

/** Decides as many requests as fit in one append, each on the state that the previous one produced. */
export function draft<State, Command, Event extends DomainEvent>(
  target: Target<State, Command, Event>,
  start: Head<State>,
  requests: readonly Request<State, Command, Event>[],
  nowMs: number,
): Draft<State> {
  const records: NewRecord[] = [];
  const answers: (() => void)[] = [];
  let head = start;
  let bytes = 0;
  for (const request of requests) {
    try {
      const decided = decideOne(target, head, request, nowMs);
      bytes += decided.bytes;
      if (bytes > APPEND_BYTES_MAX) break;
      head = decided.head;
      records.push(...decided.records);
      answers.push(() => request.resolve({ head: decided.head, events: decided.events }));
    } catch (error) {
      answers.push(() => request.reject(error));
    }
  }
  return { head, records, answers };
}
