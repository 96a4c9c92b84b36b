import { type Decider, type Decision, emit, nothing, refuse } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { cutParts, PART_SIZES, partCount, type Tail, type TextPart } from "../text-parts.ts";

export type LogLevel = "info" | "warning" | "error";

/** `LineLogged` adds its text and a newline. `TextLogged` adds its text unchanged. */
type Addition =
  | Readonly<{ type: "LineLogged"; epoch: number; level: LogLevel; text: string }>
  | Readonly<{ type: "TextLogged"; epoch: number; text: string }>;

type Sealed = Readonly<{ type: "LogSealed"; epoch: number }>;

/** An event carries the text parts that it completes, so that subscribers need no state. */
export type LogEvent = (Addition | Sealed) & Readonly<{ completes?: readonly TextPart[] }>;

export type LogCommand =
  | Readonly<{ type: "Line"; epoch: number; level: LogLevel; text: string }>
  | Readonly<{ type: "Append"; epoch: number; text: string; offset: number | undefined }>
  | Readonly<{ type: "Seal"; epoch: number }>;

/** The summary of a job's log. A retry of the job has a higher epoch, and reopens a sealed log. */
export type JobLog = Readonly<{ epoch: number; characters: number; parts: number; isSealed: boolean }>;

/**
 * The text stays in the events, so a long log enlarges neither the job nor this state. `rest` is the tail of the text,
 * and is shorter than one part.
 */
type OpenLog = JobLog & Readonly<{ rest: string }>;

export const logPathOf = (job: string): string => `${job}/_Log`;

const STEP = PART_SIZES.length - PART_SIZES.overlap;

function textOf(event: LogEvent): string {
  if (event.type === "LogSealed") return "";
  return event.type === "LineLogged" ? `${event.text}\n` : event.text;
}

const tailOf = (log: OpenLog | null, added: string): Tail => ({
  text: (log?.rest ?? "") + added,
  offset: log ? log.characters - log.rest.length : 0,
});

/** Counts the parts that later text cannot change. Half a surrogate pair at the end is not counted yet. */
function fullParts({ text, offset }: Tail): number {
  const settled = offset + text.length - Number(/[\ud800-\udbff]/.test(text.slice(-1)));
  return Math.max(0, Math.floor((settled - PART_SIZES.overlap) / STEP));
}

const summarise = (log: JobLog | null, event: LogEvent): JobLog => ({
  epoch: event.epoch,
  characters: (log?.characters ?? 0) + textOf(event).length,
  parts: Math.max(log?.parts ?? 0, (event.completes?.at(-1)?.index ?? -1) + 1),
  isSealed: event.type === "LogSealed",
});

function evolve(log: OpenLog | null, event: LogEvent): OpenLog {
  const tail = tailOf(log, textOf(event));
  return { ...summarise(log, event), rest: tail.text.slice(Math.max(0, fullParts(tail) * STEP - 1) - tail.offset) };
}

function completing(log: OpenLog | null, event: Addition | Sealed): Decision<LogEvent> {
  const tail = tailOf(log, textOf(event));
  const from = fullParts(tailOf(log, ""));
  const to = event.type === "LogSealed" ? partCount(tail.offset + tail.text.length, PART_SIZES) : fullParts(tail);
  return emit(to > from ? { ...event, completes: cutParts(tail, PART_SIZES, from, to) } : event);
}

export const jobLog: Decider<OpenLog, LogCommand, LogEvent> & NodeKind<OpenLog, LogEvent> = {
  category: "log",
  ...builtIn({ nodeType: "JobLog", paths: /^[^/]+\/_Job\/[^/]+\/_Log$/, evolveListed: summarise }),
  body: ({ rest, ...content }) => ({ nodeType: "JobLog", content }),
  evolve,

  decide(log, command, { path }) {
    const { epoch } = command;
    const isClosed = log !== null && (epoch < log.epoch || (epoch === log.epoch && log.isSealed));
    if (command.type === "Seal")
      return !log || log.isSealed || isClosed ? nothing : completing(log, { type: "LogSealed", epoch });
    if (isClosed) return refuse("StaleLease", `${path} is sealed, or now belongs to a later run of its job.`);
    if (command.type === "Line") return completing(log, { ...command, type: "LineLogged" });
    const held = log?.characters ?? 0;
    const { offset = held } = command;
    if (offset > held)
      return refuse("Conflict", `${path} holds ${held} characters, so text at ${offset} would leave a gap.`);
    const text = command.text.slice(held - offset);
    return text === "" ? nothing : completing(log, { type: "TextLogged", epoch, text });
  },
};
