import { resolve } from "node:path";
import { Option } from "commander";
import { filtersSchema } from "../../../domain/documents/search/filters.ts";
import {
  describeDocument,
  describeHit,
  NOTHING_FOUND,
  placeOfHit,
} from "../../../services/documents/reading/describe.ts";
import type { PartHit, PartSearchOptions } from "../../../services/documents/reading/search.ts";
import { positiveInteger } from "../../cli/arguments.ts";
import { show, showEach } from "../../cli/format.ts";
import { kebab } from "../../cli/plain-commands.ts";
import type { Commands, Session } from "../../cli/task.ts";

async function searchParts(session: Session, query: string, options: PartSearchOptions): Promise<void> {
  const { hits, hint } = await session.mesh.documents.searchParts(query, options);
  if (hint) await session.terminal.complain("Say where to look, with --node or --namespace.");
  const describe = (hit: PartHit) => describeHit(`${placeOfHit(hit)}, part ${hit.index}`, hit);
  await showEach(session, hits, describe, NOTHING_FOUND);
}

export const documentCommands: Commands = (program, perform) => {
  const search = program
    .command("parts")
    .description("read and search the parts of documents and logs")
    .command("search <query...>")
    .description("find every matching part of the documents in one place")
    .option("--node <path>", "look at this node and its ancestors")
    .option("--namespace <path>", "look in this partition, collection or document")
    .addOption(new Option("--scope <scope>", "how far from the namespace").choices(["subtree", "exact", "ancestors"]))
    .option("--limit <n>", "how many parts to show", positiveInteger, 20)
    .action((words: string[], options: PartSearchOptions) =>
      perform({ access: "reads", run: (session) => searchParts(session, words.join(" "), options) }),
    );
  for (const [name, filter] of Object.entries(filtersSchema.shape))
    search.option(`--${kebab(name)} <${kebab(name)}>`, filter.unwrap().description);

  program
    .command("reparse <document>")
    .description("parse a document again that could not be read; name it by its path, SHA-256 or node")
    .option("--password <reference>", "env:NAME or file:PATH, as the host sees them")
    .action((name: string, flags: { password?: string }) =>
      perform({
        access: "runs jobs",
        async run(session) {
          const password = flags.password?.replace(/(?<=^file:).+/, (path) => resolve(session.workingFolder, path));
          const outcome = await session.mesh.documents.reparse(name, { password });
          await show(session, outcome, describeDocument);
          return outcome.status === "indexed" || outcome.status === "no-text";
        },
      }),
    );

  program
    .command("erase <document>")
    .description("ask for a document, or every version of a file, to be erased for good")
    .option("--approver <user...>", "who is asked to sign")
    .option("--yes", "sign it yourself, and wait until it is done")
    .action((name: string, flags: { approver?: string[]; yes?: boolean }) =>
      perform({
        access: flags.yes ? "runs jobs" : "writes",
        run: async (session: Session) => (await import("./erase-commands.ts")).eraseDocument(session, name, flags),
      }),
    );
};
