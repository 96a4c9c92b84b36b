import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { FinalError, messageOf } from "../../services/public.ts";

const OUTPUT_LENGTH_KEPT = 4_000;
/** A process that has left the agent's group may hold its output open for ever. */
const LAST_OUTPUT_MS = 1_000;

type Run = Readonly<{
  command: readonly [string, ...string[]];
  folder: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  prompt: string;
  signal: AbortSignal;
}>;

/**
 * Kills a process group when the watchdog's input ends. The system ends it too if the host dies, however it dies. In a
 * group of its own, the watchdog outlives a signal to the host's.
 */
function watchdogOver(group: number): () => Promise<unknown> {
  const script = 'read -r _; kill -9 "-$1"';
  const watchdog = spawn("/bin/sh", ["-c", script, "watchdog", `${group}`], {
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = Promise.allSettled([once(watchdog, "exit")]);
  return () => {
    watchdog.stdin.destroy();
    return ended;
  };
}

/** The prompt goes to its standard input. Whatever it has started ends with it. */
export async function runAgent({ command: [program, ...args], folder, env, prompt, signal }: Run) {
  const child = spawn(program, args, { cwd: folder, env, detached: true });
  await once(child, "spawn").catch((error) => {
    throw new FinalError(`The agent ${program} cannot be started: ${messageOf(error)}`);
  });
  const dismissWatchdog = watchdogOver(Number(child.pid));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] = (output[name] + text).slice(-OUTPUT_LENGTH_KEPT);
    });
  }
  child.stdin.on("error", () => {}).end(prompt); // It need not read all of it.
  const closed = once(child, "close");
  await once(child, "exit", { signal }).catch(() => {});
  const { exitCode } = child;
  try {
    process.kill(-Number(child.pid), "SIGKILL");
  } catch {
    // Nothing is left of its group.
  }
  await dismissWatchdog();
  await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  const [said, complained] = [output.stdout, output.stderr].map((text) => stripVTControlCharacters(text).trim());
  return { exitCode, said: said ?? "", complained };
}
