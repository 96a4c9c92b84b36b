import { Command, type OutputConfiguration } from "commander";
import { inStartOrder, type Module } from "../../services/kernel/modules/module.ts";
import { doctorCommands } from "../doctor/commands.ts";
import { packageVersion } from "../kernel/package-files.ts";
import * as modules from "../modules.ts";
import { plainCommands } from "./plain-commands.ts";
import { serveCommands } from "./serve.ts";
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

/** Throws a `CommanderError` once it has printed help, the version or what is wrong. */
export function parse(
  argv: readonly string[],
  output: OutputConfiguration = {},
  further: readonly Module[] = [],
): Parsed {
  const program = new Command("heddle")
    .description("Parse documents once, label them, search them, and audit every change.")
    .version(packageVersion())
    .option("--data <folder>", "the data folder (default: HEDDLE_DATA, else .heddle)")
    .option(
      "--module <file>",
      "your module: its commands, and its code if this command is the host (default: HEDDLE_MODULE)",
    )
    .option("--url <url>", "manage the host at this address, in place of a data folder (default: HEDDLE_URL)")
    .option("--token <token>", "for that host (default: HEDDLE_TOKEN, which other users cannot see)")
    .option("--json", "print one JSON value")
    .configureOutput(output)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Run heddle --help to see what it takes.")
    .exitOverride();
  const tasks: Task[] = [];
  for (const addTo of commandsOf(inStartOrder([...Object.values(modules), ...further])))
    addTo(program, (task) => tasks.push(task));
  const {
    data,
    module = process.env.HEDDLE_MODULE,
    // A data folder that is named outranks a URL that happens to be in the environment.
    url = data === undefined ? process.env.HEDDLE_URL : undefined,
    token = process.env.HEDDLE_TOKEN,
    json = false,
  } = program
    .parse(argv, { from: "user" })
    .opts<{ data?: string; module?: string; url?: string; token?: string; json?: boolean }>();
  return { task: tasks[0] ?? program.help({ error: true }), data, module, url, token, json };
}

/** Gives nothing for help, the version and bad usage, and prints none of them. */
export function parseQuietly(argv: readonly string[], further: readonly Module[] = []): Parsed | undefined {
  try {
    return parse(argv, { writeOut() {}, writeErr() {} }, further);
  } catch {
    return undefined;
  }
}
