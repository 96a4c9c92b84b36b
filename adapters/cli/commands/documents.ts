import { placesOf } from "../../../domain/document/location.ts";
import { everyItem } from "../../../projections/page.ts";
import type { DocumentView, SearchHit } from "../../../services/documents/documents.ts";
import { oneLine, positiveInteger, showEach } from "../format.ts";
import type { Commands } from "../task.ts";

function describeDocument(document: DocumentView): string {
  const { status, reason, messageType, persons, organisations, addresses, node, text } = document;
  const [place = node, ...elsewhere] = placesOf(document);
  const facts = {
    reason,
    "also at": elsewhere.join("; "),
    type: messageType,
    persons: persons.map(({ name, role }) => `${name} (${role})`).join("; "),
    organisations: organisations.join("; "),
    addresses: addresses.map((address) => address.text).join("; "),
    node,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value ? [`  ${label.padEnd(14)}${oneLine(value)}`] : [],
  );
  return [`${oneLine(place)} (${status})`, ...lines, ...(text ? ["", text.replace(/^(?=.)/gm, "    ")] : []), ""].join(
    "\n",
  );
}

function describeHit(hit: SearchHit): string {
  const page = hit.page === undefined ? "" : `, page ${hit.page}`;
  return `${hit.score.toFixed(2)}  ${oneLine(placesOf(hit)[0] ?? hit.node)}${page}\n      ${hit.snippet}`;
}

export const documentCommands: Commands = (program, perform) => {
  program
    .command("documents")
    .description("list the documents, with their labels")
    .option("--text", "include each document's text")
    .option("--partition <name>", "only this partition's")
    .action(({ text, partition }: { text?: boolean; partition?: string }) =>
      perform({
        access: "reads",
        run: (session) =>
          showEach(
            session,
            everyItem((after) => session.mesh.documents.list({ after, text, partition })),
            describeDocument,
            "There are no documents.",
          ),
      }),
    );

  program
    .command("search")
    .description("find documents by meaning and by exact words")
    .argument("<query...>")
    .option("--limit <n>", "how many documents to show", positiveInteger, 10)
    .option("--partition <name>", "only this partition's")
    .action((words: string[], options: { limit: number; partition?: string }) =>
      perform({
        access: "reads",
        run: async (session) =>
          showEach(
            session,
            await session.mesh.documents.search(words.join(" "), options),
            describeHit,
            "Nothing was found.",
          ),
      }),
    );
};
