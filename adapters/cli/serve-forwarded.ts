import type { OpenMesh } from "../sdk/owners-mesh.ts";
import { exitCodeOf } from "./exit.ts";
import { type Parsed, parse } from "./program.ts";
import type { Terminal } from "./task.ts";
import type { HostLine } from "./forward.ts";

/** Gives nothing for help, the version and bad usage, which the visitor then prints itself. */
function parseQuietly(argv: readonly string[]): Parsed | undefined {
  try {
    return parse(argv, { writeOut() {}, writeErr() {} });
  } catch {
    return undefined;
  }
}

/** Carries out a command that another process has sent, unless it is one for that process itself. */
export async function serveVisitor(line: HostLine, mesh: OpenMesh, runsJobs: boolean): Promise<void> {
  const call = await line.receive();
  if (!call) return;
  const { task, json } = parseQuietly(call.argv) ?? {};
  if (!task || task.access === "none" || task.access === "hosts" || task.access === "serves") return;
  // A host that runs no jobs is a passing command, and the visitor does better to wait for its lock.
  if (task.access === "runs jobs" && !runsJobs) return;
  await line.send({ type: "accepted", isWrite: task.access === "writes" });
  // A visitor says nothing after its call, so this is the end of the line.
  const gone = new AbortController();
  line.receive().then(() => gone.abort());
  const terminal: Terminal = {
    print: (text) => line.send({ type: "print", text }),
    complain: (text) => line.send({ type: "complain", text }),
    progress: (progress) => void line.send({ type: "progress", progress }).catch(() => {}), // The work outlives its visitor.
  };
  const code = await exitCodeOf(
    () =>
      task.run({
        mesh,
        local: () => mesh,
        terminal,
        json: !!json,
        workingFolder: call.workingFolder,
        signal: gone.signal,
      }),
    terminal,
  );
  await line.send({ type: "exit", code });
}
