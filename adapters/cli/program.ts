import { Command } from "commander";
import { hasCode, messageOf } from "../../domain/errors.ts";
import { packageVersion } from "../package-files.ts";
import { accessCommands } from "./commands/access.ts";
import { auditCommands } from "./commands/audit.ts";
import { diagnosisCommands } from "./commands/diagnosis.ts";
import { doctorCommands } from "./commands/doctor.ts";
import { documentCommands } from "./commands/documents.ts";
import { githubCommands } from "./commands/github.ts";
import { inboxCommands } from "./commands/inbox.ts";
import { ingestCommands } from "./commands/ingest.ts";
import { jobCommands } from "./commands/jobs.ts";
import { labelCommands } from "./commands/labels.ts";
import { modelCommands } from "./commands/models.ts";
import { nodeCommands } from "./commands/nodes.ts";
import { packCommands } from "./commands/pack.ts";
import { queueCommands } from "./commands/queues.ts";
import { searchCommands } from "./commands/search.ts";
import { serveCommands } from "./commands/serve.ts";
import { specCommands } from "./commands/spec.ts";
import { taxonomyCommands } from "./commands/taxonomy.ts";
import { tokenCommands } from "./commands/tokens.ts";
import { inert } from "./format.ts";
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
