#!/usr/bin/env node
import { CommanderError } from "commander";
import { hasCode } from "../../domain/kernel/errors.ts";
import { perform } from "./perform.ts";
import { EXIT, exitCodeOf, parse } from "./program.ts";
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

try {
  process.exitCode = await perform(parse(call.argv), call, terminal);
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.usage;
  else {
    process.exitCode = await exitCodeOf(() => Promise.reject(error), terminal);
  }
}
