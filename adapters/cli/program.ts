import { Command } from "commander";
import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { doctorCommands } from "../doctor/commands.ts";
import { ingestCommands } from "../documents/ingestion/commands.ts";
import { labelCommands } from "../documents/labels/commands.ts";
import { taxonomyCommands } from "../documents/labels/taxonomy-commands.ts";
import { modelCommands } from "../documents/models/commands.ts";
import { packCommands } from "../documents/packs/commands.ts";
import { documentCommands } from "../documents/reading/commands.ts";
import { searchCommands } from "../documents/reading/search-commands.ts";
import { diagnosisCommands } from "../extensions/diagnosis/commands.ts";
import { githubCommands } from "../extensions/github/commands.ts";
import { specCommands } from "../extensions/spec-kit/commands.ts";
import { accessCommands } from "../kernel/access/commands.ts";
import { auditCommands } from "../kernel/audit/commands.ts";
import { jobCommands } from "../kernel/jobs/commands.ts";
import { nodeCommands } from "../kernel/nodes/commands.ts";
import { packageVersion } from "../kernel/package-files.ts";
import { queueCommands } from "../kernel/queues/commands.ts";
import { tokenCommands } from "../kernel/sign-in/commands.ts";
import { inboxCommands } from "../workflow/inbox/commands.ts";
import { inert } from "./format.ts";
import { serveCommands } from "./serve.ts";
import type { Commands, Task, Terminal } from "./task.ts";

const COMMANDS: readonly Commands[] = [
  ingestCommands,
  documentCommands,
  searchCommands,
  packCommands,
  labelCommands,
  taxonomyCommands,
  modelCommands,
  nodeCommands,
  jobCommands,
  queueCommands,
  inboxCommands,
  auditCommands,
  accessCommands,
  tokenCommands,
  githubCommands,
  serveCommands,
  specCommands,
  doctorCommands,
  diagnosisCommands,
];

export const EXIT = { success: 0, failure: 1, usage: 2 } as const;

export type Parsed = Readonly<{
  task: Task;
  data: string | undefined;
  module: string | undefined;
  url: string | undefined;
  token: string | undefined;
  json: boolean;
}>;

/** Throws a `CommanderError` once it has printed help, the version or what is wrong. */
export function parse(argv: readonly string[]): Parsed {
  const program = new Command("heddle")
    .description("Parse documents once, label them, search them, and audit every change.")
    .version(packageVersion())
    .option("--data <folder>", "the data folder (default: HEDDLE_DATA, else .heddle)")
    .option("--module <file>", "your job and node types, if this command is the host (default: HEDDLE_MODULE)")
    .option("--url <url>", "manage the host at this address, in place of a data folder (default: HEDDLE_URL)")
    .option("--token <token>", "for that host (default: HEDDLE_TOKEN, which other users cannot see)")
    .option("--json", "print one JSON value")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Run heddle --help to see what it takes.")
    .exitOverride();
  const tasks: Task[] = [];
  for (const addTo of COMMANDS) addTo(program, (task) => tasks.push(task));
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

/** Gives the exit code. A failure is one message, without a stack. */
export async function exitCodeOf(work: () => Promise<unknown>, terminal: Terminal): Promise<number> {
  try {
    return (await work()) === false ? EXIT.failure : EXIT.success;
  } catch (error) {
    await terminal.complain(`heddle: ${inert(messageOf(error))}`);
    return ["InvalidArgument", "InvalidPath", "InvalidQuery"].some((code) => hasCode(error, code))
      ? EXIT.usage
      : EXIT.failure;
  }
}
