import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Server } from "node:net";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { FinalError, messageOf } from "../../kernel/public.ts";
import type { Command } from "./program.ts";

const OUTPUT_LENGTH_KEPT = 4_000;
/** How long to wait for final output. A process that left the agent's group could hold the pipes open forever. */
const LAST_OUTPUT_MS = 1_000;

export type Run = Readonly<{
  command: Command;
  folder: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  prompt: string;
  signal: AbortSignal;
  /** Gives the program an IPC channel, which is closed once it has sent a listening socket. */
  onServer?: (server: Server) => void;
}>;

export type Outcome = Readonly<{ exitCode: number | null; stdout: string; stderr: string }>;

/**
 * Starts a watchdog that kills a process group when its stdin closes, which also happens if the host dies for any
 * reason. The watchdog has its own process group, so a signal to the host's group does not kill it.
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

/** Runs the agent with the prompt on stdin. Any processes that it starts are killed when it ends. */
export async function runAgent({
  command: [program, ...args],
  folder,
  env,
  prompt,
  signal,
  onServer,
}: Run): Promise<Outcome> {
  const child = spawn(program, args, {
    cwd: folder,
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", onServer ? "ipc" : "ignore"],
  }) as ChildProcessWithoutNullStreams;
  child.once("message", (_, server) => {
    onServer?.(server as Server);
    if (child.connected) child.disconnect();
  });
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
  child.stdin.on("error", () => {}).end(prompt); // The agent may exit without reading all of it.
  const closed = Promise.allSettled([finished(child.stdout), finished(child.stderr)]);
  await once(child, "exit", { signal }).catch(() => {});
  const { exitCode } = child;
  try {
    process.kill(-Number(child.pid), "SIGKILL");
  } catch {
    // The group has already exited.
  }
  await dismissWatchdog();
  await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  const plain = (text: string) => stripVTControlCharacters(text).trim();
  return { exitCode, stdout: plain(output.stdout), stderr: plain(output.stderr) };
}
