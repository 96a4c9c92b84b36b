import { type Command, Help } from "commander";
import { EXIT_MEANINGS } from "./exit.ts";

/** A heading in the top-level help. Groups are listed by rising `rank`, and their commands in the order given. */
export type HelpGroup = Readonly<{ title: string; rank: number; commands: readonly string[] }>;

declare module "../../services/kernel/modules/module.ts" {
  interface Declarations {
    /** A heading for top-level commands in `heddle --help`. A command that is in no group is listed last. */
    readonly helpGroup?: HelpGroup;
  }
}

const KERNEL_GROUPS: readonly HelpGroup[] = [
  { title: "Running a host", rank: 20, commands: ["serve", "work", "login", "doctor"] },
  { title: "Nodes and jobs", rank: 30, commands: ["node", "query", "aggregates", "projections", "jobs", "queues"] },
  { title: "Users and access", rank: 50, commands: ["users", "groups", "partitions", "access", "tokens"] },
  { title: "History and audit", rank: 60, commands: ["history", "changes", "audit", "rebuild"] },
];

/** Turns an operation's "The port. Default: 80." into the style of the help: "the port (default: 80)". */
export const asHelp = (sentences = ""): string =>
  sentences
    .replace(/\.$/, "")
    .replace(/\. Default: (.+)$/, " (default: $1)")
    .replace(/(?:^|\. )[A-Z](?![A-Z])/g, (start) => start.toLowerCase().replace(".", ";"));

/** Lists the program's commands under headings, and the exit codes after them. Call it once all commands are added. */
export function arrangeHelp(program: Command, ofModules: readonly HelpGroup[]): void {
  const groups = [...KERNEL_GROUPS, ...ofModules].sort((one, other) => one.rank - other.rank);
  const unsorted = new Help().visibleCommands(program);
  const grouped = groups.flatMap(({ title, commands }) =>
    commands.flatMap((name) => unsorted.find((one) => one.name() === name)?.helpGroup(`${title}:`) ?? []),
  );
  const others = unsorted.filter((one) => !grouped.includes(one)).map((one) => one.helpGroup("Other commands:"));
  const exitCodes = EXIT_MEANINGS.map(([code, meaning]) => `  ${code.padEnd(7)}${meaning}`);
  program
    .configureHelp({
      ...program.configureHelp(),
      visibleCommands: () => [...grouped, ...others],
      // Commander would order the headings by when their first commands were added.
      groupItems: (_asAdded, visible, titleOf) => new Help().groupItems(visible, visible, titleOf),
    })
    .addHelpText(
      "after",
      ["\nExit codes:", ...exitCodes, "\nRun heddle COMMAND --help for a command's arguments and options."].join("\n"),
    );
}
