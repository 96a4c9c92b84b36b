import type { Line } from "../kernel/folder/socket.ts";
import type { OpenMesh } from "../sdk/open-mesh.ts";
import { exitCodeOf, parse } from "./program.ts";
import type { Call, Progress, Terminal } from "./task.ts";

// A command whose data folder has a host is carried out by that host, which sends back what to print.

type Frame =
  | Readonly<{ type: "accepted" }>
  | Readonly<{ type: "print" | "complain"; text: string }>
  | Readonly<{ type: "progress"; progress: Progress }>
  | Readonly<{ type: "exit"; code: number }>;

export type HostLine = Line<Call, Frame>;
export type VisitorLine = Line<Frame, Call>;

export async function serveVisitor(line: HostLine, mesh: OpenMesh, runsJobs: boolean): Promise<void> {
  const call = await line.receive();
  if (!call) return;
  const { task, json } = parse(call.argv);
  // A host that runs no jobs is a passing command, and the visitor does better to wait for its lock.
  if (task.access === "runs jobs" && !runsJobs) return;
  await line.send({ type: "accepted" });
  // A visitor says nothing after its call, so this is the end of the line.
  const gone = new AbortController();
  line.receive().then(() => gone.abort());
  const terminal: Terminal = {
    print: (text) => line.send({ type: "print", text }),
    complain: (text) => line.send({ type: "complain", text }),
    progress: (progress) => void line.send({ type: "progress", progress }).catch(() => {}), // The work outlives its visitor.
  };
  const code = await exitCodeOf(
    () => task.run({ mesh, local: () => mesh, terminal, json, workingFolder: call.workingFolder, signal: gone.signal }),
    terminal,
  );
  await line.send({ type: "exit", code });
}

/** The exit code, or how far the call had got when the host went away. */
export type VisitOutcome = number | "not begun" | "begun" | "half printed";

export async function visit(line: VisitorLine, call: Call, terminal: Terminal): Promise<VisitOutcome> {
  let outcome: VisitOutcome = "not begun";
  await line.send(call).catch(() => {}); // If the host has gone, no frame follows.
  for (let frame = await line.receive(); frame; frame = await line.receive()) {
    if (frame.type === "exit") outcome = frame.code;
    else if (frame.type === "accepted") outcome = "begun";
    else if (frame.type === "progress") terminal.progress(frame.progress);
    else {
      outcome = "half printed";
      await terminal[frame.type](frame.text);
    }
  }
  line.hangUp();
  return outcome;
}
