import { resolve } from "node:path";
import { placesOf } from "../../../domain/documents/document/location.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import type { DocumentView } from "../../../services/documents/reading/documents.ts";
import { paging } from "../../cli/answers.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";
import { type FilterFlags, withFilters } from "./search-commands.ts";

function describeDocument(document: DocumentView): string {
  const { status, reason, messageType, persons, organisations, addresses, references, dangling, node, text } = document;
  const [place = node, ...elsewhere] = placesOf(document);
  const facts = {
    reason,
    "also at": elsewhere.join("; "),
    picture: document.picture?.caption,
    type: messageType,
    persons: persons.map(({ name, role }) => `${name} (${role})`).join("; "),
    organisations: organisations.join("; "),
    addresses: addresses.map((address) => address.text).join("; "),
    references: references.join("; "),
    dangling: dangling.join("; "),
    node,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value ? [`  ${label.padEnd(14)}${oneLine(value)}`] : [],
  );
  return [`${oneLine(place)} (${status})`, ...lines, ...(text ? ["", text.replace(/^(?=.)/gm, "    ")] : []), ""].join(
    "\n",
  );
}

export const documentCommands: Commands = (program, perform) => {
  withFilters(program.command("documents"))
    .description("list the documents, with their labels")
    .option("--text", "include each document's text")
    .option("--partition <name>", "only this partition's")
    .action((flags: FilterFlags & { text?: boolean }) =>
      perform(
        paging(
          ({ mesh }, after) => mesh.documents.list({ ...flags, after }),
          describeDocument,
          "There are no documents.",
        ),
      ),
    );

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
