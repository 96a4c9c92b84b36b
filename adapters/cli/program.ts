import { readFileSync } from "node:fs";
import { Command } from "commander";
import { hasCode, messageOf } from "../../domain/errors.ts";
import { packageFile } from "../package-files.ts";
import { accessCommands } from "./commands/access.ts";
import { auditCommands } from "./commands/audit.ts";
import { documentCommands } from "./commands/documents.ts";
import { ingestCommands } from "./commands/ingest.ts";
import { inert } from "./format.ts";
import type { Commands, Task, Terminal } from "./task.ts";

const COMMANDS: readonly Commands[] = [ingestCommands, documentCommands, auditCommands, accessCommands];

export const EXIT = { success: 0, failure: 1, usage: 2 } as const;

export type Parsed = Readonly<{ task: Task; data: string | undefined; json: boolean }>;

/** Throws a `CommanderError` once it has printed help, the version or what is wrong. */
export function parse(argv: readonly string[]): Parsed {
  const program = new Command("heddle")
    .description("Parse documents once, label them, search them, and audit every change.")
    .version(JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version)
    .option("--data <folder>", "the data folder (default: HEDDLE_DATA, else .heddle)")
    .option("--json", "print one JSON value")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Run heddle --help to see what it takes.")
    .exitOverride();
  const tasks: Task[] = [];
  for (const addTo of COMMANDS) addTo(program, (task) => tasks.push(task));
  const { data, json = false } = program.parse(argv, { from: "user" }).opts<{ data?: string; json?: boolean }>();
  return { task: tasks[0] ?? program.help({ error: true }), data, json };
}

/** Gives the exit code. A failure is one message, without a stack. */
export async function exitCodeOf(work: () => Promise<unknown>, terminal: Terminal): Promise<number> {
  try {
    return (await work()) === false ? EXIT.failure : EXIT.success;
  } catch (error) {
    await terminal.complain(`heddle: ${inert(messageOf(error))}`);
    return hasCode(error, "InvalidArgument") || hasCode(error, "InvalidPath") ? EXIT.usage : EXIT.failure;
  }
}
