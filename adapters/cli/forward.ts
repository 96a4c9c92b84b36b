import { HeddleError } from "../../domain/kernel/errors.ts";
import { layoutOf } from "../kernel/folder/layout.ts";
import { type Connection, connectToHost } from "../kernel/folder/socket.ts";
import type { Call, Progress, Terminal } from "./task.ts";

// If a host is running on the data folder, the CLI forwards the command to it, and the host sends back what to print.

type Frame =
  | Readonly<{ type: "accepted"; isWrite: boolean }>
  | Readonly<{ type: "print" | "complain"; text: string }>
  | Readonly<{ type: "progress"; progress: Progress }>
  | Readonly<{ type: "exit"; code: number }>;

export type HostConnection = Connection<Call, Frame>;
export type CallerConnection = Connection<Frame, Call>;

/** The exit code, or how far the command had got when the host stopped. Only `unknown` is unsafe to repeat. */
export type ForwardOutcome = number | "not begun" | "begun" | "unknown";

async function send(connection: CallerConnection, call: Call, terminal: Terminal): Promise<ForwardOutcome> {
  let outcome: ForwardOutcome = "not begun";
  await connection.send(call).catch(() => {}); // If the host has gone, no frame follows.
  for (let frame = await connection.receive(); frame; frame = await connection.receive()) {
    if (frame.type === "exit") outcome = frame.code;
    else if (frame.type === "accepted") outcome = frame.isWrite ? "unknown" : "begun";
    else if (frame.type === "progress") terminal.progress(frame.progress);
    else {
      outcome = "unknown";
      await terminal[frame.type](frame.text);
    }
  }
  connection.close();
  return outcome;
}

/** Forwards a command to the data folder's host, if any. Throws if that host stops and it is unsafe to repeat. */
export async function forward(
  data: string,
  call: Call,
  terminal: Terminal,
): Promise<Exclude<ForwardOutcome, "unknown">> {
  const connection: CallerConnection | undefined = await connectToHost(layoutOf(data).socketDirectory);
  const outcome = connection ? await send(connection, call, terminal) : "not begun";
  if (outcome !== "unknown") return outcome;
  throw new HeddleError(
    "UnknownOutcome",
    `The host of ${data} stopped before the command had finished. Check whether it took effect before you run it again.`,
  );
}
