import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import { FinalError, messageOf, workerFile } from "../../kernel/public.ts";
import { type Outcome, type Run, runAgent } from "./agent.ts";
import { mountOptions } from "./mounts.ts";
import { type Command, findProgram, pathsOfProgram, requireAgent } from "./program.ts";

export const SANDBOX_ADVICE =
  "Install bubblewrap, and allow the host's user to make user namespaces. " +
  'If the agent is a script that confines it, set fixing.confinement to "own".';

const PROBE_MS_MAX = 30_000;

/** The fixed paths inside the sandbox. */
const INSIDE = { worktree: "/sandbox/worktree", home: "/sandbox/home", launcher: "/sandbox/launcher.mjs" };

type Sandbox = Readonly<{
  worktree: string;
  home: string;
  /** The model proxy's port. */
  port: number;
  /** Paths to mount read-only, in addition to the system's programs and the agent's own files. */
  shown: readonly string[];
  hidden: readonly string[];
}>;

const cannotConfine = (cause: string) =>
  new FinalError(`The agent was not started, because it cannot be confined on this host. ${cause} ${SANDBOX_ADVICE}`);

const NO_BUBBLEWRAP = "Bubblewrap (bwrap), which runs on Linux, is not on the PATH.";

/** Unshares every namespace and drops all capabilities, so that the agent gains nothing if the host runs as root. */
const isolation = (shown: readonly string[], hidden: readonly string[]) => [
  ...["--unshare-all", "--cap-drop", "ALL", "--die-with-parent"],
  // The temporary folder has other agents' worktrees, and may have the host's socket.
  ...mountOptions([process.execPath, ...shown], [tmpdir(), ...hidden]),
];

function confined([name, ...args]: Command, { worktree, home, port, shown, hidden }: Sandbox): Command {
  const bubblewrap = findProgram("bwrap");
  if (!bubblewrap) throw cannotConfine(NO_BUBBLEWRAP);
  const program = requireAgent(name);
  return [
    bubblewrap,
    ...isolation([...pathsOfProgram(program, args), ...shown], hidden),
    ...["--ro-bind", workerFile("extensions/bug-fix/launcher.js"), INSIDE.launcher],
    ...["--bind", worktree, INSIDE.worktree, "--chdir", INSIDE.worktree],
    ...["--bind", home, INSIDE.home, "--setenv", "HOME", INSIDE.home, "--setenv", "TMPDIR", INSIDE.home],
    ...["--remount-ro", "/", "--"],
    ...[process.execPath, INSIDE.launcher, `${port}`, realpathSync(program), program, ...args],
  ];
}

/** Runs an agent in the sandbox. `accept` gets its connections to the model proxy, which are its only way out. */
export async function runConfined(
  agent: Command,
  sandbox: Sandbox,
  run: Omit<Run, "command">,
  accept: (connection: Socket) => void,
): Promise<Outcome> {
  let proxy: Server | undefined;
  const onServer = (server: Server) => {
    proxy = server.on("connection", accept);
  };
  const outcome = await runAgent({ ...run, command: confined(agent, sandbox), onServer });
  if (!proxy && !run.signal.aborted) throw cannotConfine(`Bubblewrap fails: ${outcome.stderr}`);
  proxy?.close();
  return outcome;
}

/** Tries to start a sandbox. Returns the reason if that fails, or undefined if it works. */
export async function sandboxObstacle(): Promise<string | undefined> {
  const bubblewrap = findProgram("bwrap");
  if (!bubblewrap) return NO_BUBBLEWRAP;
  const args = [...isolation([], []), "--", process.execPath, "--version"];
  return promisify(execFile)(bubblewrap, args, { env: {}, timeout: PROBE_MS_MAX }).then(
    () => undefined,
    (error) => `Bubblewrap fails: ${error.stderr?.trim() || messageOf(error.code)}`,
  );
}
