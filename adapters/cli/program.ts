import { Command, Option, type OutputConfiguration } from "commander";
import { inStartOrder, type Module } from "../../services/kernel/modules/module.ts";
import { doctorCommands } from "../doctor/commands.ts";
import { packageVersion } from "../kernel/package-files.ts";
import { readSetting, type Setting } from "../kernel/setting.ts";
import * as modules from "../modules.ts";
import { DATA } from "../sdk/settings.ts";
import { arrangeHelp, asHelp } from "./help.ts";
import { plainCommands } from "./plain-commands.ts";
import { serveCommands } from "./serve.ts";
import { HOST_URL, MODULE, TOKEN } from "./settings.ts";
import type { Commands, Task } from "./task.ts";

const commandsOf = (all: readonly Module[]): readonly Commands[] => [
  ...all.flatMap((module) => [...(module.commands ?? []), plainCommands(module)]),
  serveCommands,
  doctorCommands(all),
];

export type Parsed = Readonly<{
  task: Task;
  data: string | undefined;
  module: string | undefined;
  url: string | undefined;
  token: string | undefined;
  json: boolean;
}>;

/** Commander does not read these variables itself, because `parse` must know which values came from the command line. */
function optionOf({ name, flag, meaning, default: unset }: Setting, value: string): Option {
  const defaults = unset ? `${name}, or ${unset.replaceAll("`", "")}` : name;
  return new Option(`${flag} ${value}`, `${asHelp(meaning)} (default: ${defaults})`);
}

/** Builds the command tree. The action of the command that is chosen passes its task to `perform`. */
export function createProgram(
  perform: (task: Task) => void,
  output: OutputConfiguration = {},
  further: readonly Module[] = [],
): Command {
  const program = new Command("heddle")
    .description("Ingest and search documents, run durable jobs, and audit every change.")
    .version(packageVersion(), "-V, --version", "print the version of Heddle")
    .helpOption("-h, --help", "show this help")
    .addOption(optionOf(DATA, "<folder>"))
    .addOption(optionOf(MODULE, "<file>"))
    .addOption(optionOf(HOST_URL, "<url>"))
    .addOption(optionOf(TOKEN, "<token>"))
    .option("--json", "print the result as one JSON value")
    .configureOutput(output)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the command's arguments and options.")
    .exitOverride();
  const all = inStartOrder([...Object.values(modules), ...further]);
  for (const addTo of commandsOf(all)) addTo(program, perform);
  arrangeHelp(
    program,
    all.flatMap(({ helpGroup }) => helpGroup ?? []),
  );
  return program;
}

/** Throws a `CommanderError` after it has printed the help, the version or a usage error. */
export function parse(
  argv: readonly string[],
  output: OutputConfiguration = {},
  further: readonly Module[] = [],
): Parsed {
  const tasks: Task[] = [];
  const program = createProgram((task) => tasks.push(task), output, further);
  const {
    data,
    module = readSetting(MODULE),
    // --data overrides a URL that is only set in the environment.
    url = data === undefined ? readSetting(HOST_URL) : undefined,
    token = readSetting(TOKEN),
    json = false,
  } = program
    .parse(argv, { from: "user" })
    .opts<{ data?: string; module?: string; url?: string; token?: string; json?: boolean }>();
  return { task: tasks[0] ?? program.help({ error: true }), data, module, url, token, json };
}

/** Like `parse`, but prints nothing, and returns undefined for --help, --version and usage errors. */
export function parseQuietly(argv: readonly string[], further: readonly Module[] = []): Parsed | undefined {
  try {
    return parse(argv, { writeOut() {}, writeErr() {} }, further);
  } catch {
    return undefined;
  }
}
