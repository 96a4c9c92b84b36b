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
import { asHelp } from "../../cli/help.ts";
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
    .description("read and search the parts (passages) of documents and job logs")
    .command("search")
    .argument("<query...>", "the text to search for")
    .description("find the matching parts of documents, within a node or a namespace")
    .option("--node <path>", "search this node and its ancestors")
    .option("--namespace <path>", "search this partition, collection or document")
    .addOption(
      new Option(
        "--scope <scope>",
        "search the namespace and everything below it, the namespace alone, or the namespace and its ancestors",
      ).choices(["subtree", "exact", "ancestors"]),
    )
    .option("--limit <n>", "the number of parts to show", positiveInteger, 20)
    .action((words: string[], options: PartSearchOptions) =>
      perform({ access: "reads", run: (session) => searchParts(session, words.join(" "), options) }),
    );
  for (const [name, filter] of Object.entries(filtersSchema.shape))
    search.option(
      `--${kebab(name)} <${kebab(name)}${name === "field" ? "..." : ""}>`,
      asHelp(filter.unwrap().description),
    );

  program
    .command("reparse")
    .argument("<document>", "the document's node path, its SHA-256, or the path of its file in the container")
    .description("parse an unreadable document again, for example with its password")
    .option("--password <reference>", "the document's password, as env:NAME or file:PATH on the host")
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
    .command("erase")
    .argument("<document>", "the document's node path or SHA-256, or a file's path to erase every version of that file")
    .description("request the permanent erasure of a document, which needs an approval")
    .option("--approver <user...>", "the users to ask for approval")
    .option("--yes", "approve the erasure yourself, and wait until it is done")
    .action((name: string, flags: { approver?: string[]; yes?: boolean }) =>
      perform({
        access: flags.yes ? "runs jobs" : "writes",
        run: async (session: Session) => (await import("./erase-commands.ts")).eraseDocument(session, name, flags),
      }),
    );
};
