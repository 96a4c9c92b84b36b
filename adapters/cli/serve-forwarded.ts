import { hostOf, type OpenMesh } from "../sdk/owners-mesh.ts";
import { exitCodeOf } from "./exit.ts";
import type { HostConnection } from "./forward.ts";
import { parseQuietly } from "./program.ts";
import type { Terminal } from "./task.ts";

/** Runs a command that another process has forwarded, unless the command must run in that process. */
export async function serveForwarded(connection: HostConnection, mesh: OpenMesh, runsJobs: boolean): Promise<void> {
  const call = await connection.receive();
  if (!call) return;
  const { task, json } = parseQuietly(call.argv, hostOf(mesh).modules) ?? {};
  if (!task || task.access === "none" || task.access === "hosts" || task.access === "serves") return;
  // A host that runs no jobs is usually a short command, so the caller should wait for the lock and become the host.
  if (task.access === "runs jobs" && !runsJobs) return;
  await connection.send({ type: "accepted", isWrite: task.access === "writes" });
  // A caller sends nothing after its command, so the next read resolves when it disconnects.
  const gone = new AbortController();
  connection.receive().then(() => gone.abort());
  const terminal: Terminal = {
    print: (text) => connection.send({ type: "print", text }),
    complain: (text) => connection.send({ type: "complain", text }),
    progress: (progress) => void connection.send({ type: "progress", progress }).catch(() => {}), // The work continues if the caller has gone.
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
