#!/usr/bin/env node
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { readSetting } from "../kernel/setting.ts";
import { storeSettings } from "../sdk/settings.ts";
import { EXIT, exitCodeOf } from "./exit.ts";
import { inert } from "./format.ts";
import { forward } from "./forward.ts";
import { HOST_URL, MODULE } from "./settings.ts";
import { ProcessTerminal } from "./terminal.ts";

// Compose files and shells often pass an unset variable as an empty one.
for (const [name, value] of Object.entries(process.env))
  if (name.startsWith("HEDDLE_") && !value) delete process.env[name];

const terminal = new ProcessTerminal();

// A reader such as `head` has closed the pipe. The failed write ends the command, and needs no message.
process.stdout.on("error", (error) => hasCode(error, "EPIPE") && terminal.mute());

// npm runs Heddle's own scripts in the checkout, so relative paths must start where the user typed the command.
// Other scripts may have changed folder on purpose.
const isOwnScript =
  process.env.npm_package_name === "heddle" && ["heddle", "start"].includes(process.env.npm_lifecycle_event ?? "");
const call = { argv: process.argv.slice(2), workingFolder: (isOwnScript && process.env.INIT_CWD) || process.cwd() };

/** Loads the user's module for its commands only if the command line is not a built-in command. */
async function parseWith(file: string | undefined) {
  const { parse, parseQuietly } = await import("./program.ts");
  if (!file) return parse(call.argv);
  const builtIn = parseQuietly(call.argv);
  if (builtIn) return builtIn;
  const { loadUserModule } = await import("./user-module.ts");
  const options = await loadUserModule(resolve(call.workingFolder, file)).catch(async (error) => {
    await terminal.complain(`heddle: ${inert(messageOf(error))}`);
    return undefined;
  });
  return parse(call.argv, {}, options?.modules);
}

/** Tries to forward the command first. A running host parses it itself, so this process need not load the modules. */
async function run(): Promise<number> {
  const options = { data: { type: "string" }, url: { type: "string" }, module: { type: "string" } } as const;
  const { data, url, module = readSetting(MODULE) } = parseArgs({ args: call.argv, options, strict: false }).values;
  if (data !== true && url === undefined && (data !== undefined || !readSetting(HOST_URL))) {
    const outcome = await forward(storeSettings({ data: data || undefined }, call.workingFolder).data, call, terminal);
    if (typeof outcome === "number") return outcome;
  }
  const file = typeof module === "string" ? module : undefined;
  const [parsed, { perform }] = await Promise.all([parseWith(file), import("./perform.ts")]);
  return perform(parsed, call, terminal);
}

process.exitCode = await run().catch(async (error) => {
  // Commander has printed the help, the version, or what is wrong.
  if (error?.code?.startsWith?.("commander.")) return error.exitCode === 0 ? EXIT.success : EXIT.usage;
  return exitCodeOf(() => Promise.reject(error), terminal);
});
