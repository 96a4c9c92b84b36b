import { hostOf, type OpenMesh } from "../sdk/owners-mesh.ts";
import { exitCodeOf } from "./exit.ts";
import type { HostConnection } from "./forward.ts";
import { parseQuietly } from "./program.ts";
import type { Terminal } from "./task.ts";

/** Carries out a command that another process has sent, unless it is one for that process itself. */
export async function serveForwarded(connection: HostConnection, mesh: OpenMesh, runsJobs: boolean): Promise<void> {
  const call = await connection.receive();
  if (!call) return;
  const { task, json } = parseQuietly(call.argv, hostOf(mesh).modules) ?? {};
  if (!task || task.access === "none" || task.access === "hosts" || task.access === "serves") return;
  // A host that runs no jobs is a passing command, and the caller does better to wait for its lock.
  if (task.access === "runs jobs" && !runsJobs) return;
  await connection.send({ type: "accepted", isWrite: task.access === "writes" });
  // A caller says nothing after its call, so this is the end of the connection.
  const gone = new AbortController();
  connection.receive().then(() => gone.abort());
  const terminal: Terminal = {
    print: (text) => connection.send({ type: "print", text }),
    complain: (text) => connection.send({ type: "complain", text }),
    progress: (progress) => void connection.send({ type: "progress", progress }).catch(() => {}), // The work outlives its caller.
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
  await connection.send({ type: "exit", code });
}
