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

// Compose files and shells often pass a variable that is not set as one that is empty.
for (const [name, value] of Object.entries(process.env))
  if (name.startsWith("HEDDLE_") && !value) delete process.env[name];

const terminal = new ProcessTerminal();

// A reader such as `head` has seen enough. The failed write ends the command, and needs no message.
process.stdout.on("error", (error) => hasCode(error, "EPIPE") && terminal.mute());

// Heddle's own npm scripts run in the checkout, wherever they were typed. Other scripts may have changed folder on purpose.
const isOwnScript =
  process.env.npm_package_name === "heddle" && ["heddle", "start"].includes(process.env.npm_lifecycle_event ?? "");
const call = { argv: process.argv.slice(2), workingFolder: (isOwnScript && process.env.INIT_CWD) || process.cwd() };

/** A user's file is loaded for its commands only if the built-in ones do not answer the command line. */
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

/** A running host reads the command line itself, which spares this process the loading of every module. */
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
