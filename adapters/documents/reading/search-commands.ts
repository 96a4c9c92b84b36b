import { type Command, Option } from "commander";
import { placesOf } from "../../../domain/documents/document/location.ts";
import type { DocumentFilters } from "../../../domain/documents/search/filters.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { PartAnswer } from "../../../services/documents/reading/parts.ts";
import type {
  LogHit,
  PartSearchOptions,
  SearchHit,
  SearchOptions,
} from "../../../services/documents/reading/search.ts";
import { listing, reading } from "../../cli/answers.ts";
import { positiveInteger } from "../../cli/arguments.ts";
import { showEach } from "../../cli/format.ts";
import type { Commands } from "../../cli/task.ts";

const NOTHING = "Nothing was found.";

/** Each flag is named as its filter is. */
export const withFilters = (command: Command): Command =>
  command
    .option("--person <name>", "only documents that name this person")
    .option("--role <role>", "only those in which that person, or else anyone, has this role")
    .option("--message-type <type>", "only those of this type")
    .option("--since <date>", "only those of this day, month or year (2027-03-31, 2027-03, 2027), or later")
    .option("--until <date>", "only those of this day, month or year, or earlier")
    .option("--path <prefix-or-glob>", "only those at such a path, or inside a file that is");

export type FilterFlags = DocumentFilters & Readonly<{ partition?: string }>;

const describe = (place: string, { score, page, snippet }: SearchHit | LogHit): string =>
  `${score.toFixed(2)}  ${oneLine(place)}${page === undefined ? "" : `, page ${page}`}\n      ${snippet}`;

const placeOf = (hit: SearchHit): string => placesOf(hit)[0] ?? hit.node;

function describePart(part: PartAnswer): string {
  if (!part.found)
    return `Part ${part.index} was not found: there ${part.total === 1 ? "is" : "are"} ${counted(part.total, "part")}, from 0.`;
  return `${part.path} (of ${part.total}${part.page === undefined ? "" : `, page ${part.page}`})\n\n${part.text}`;
}

export const searchCommands: Commands = (program, perform) => {
  withFilters(program.command("search <query...>"))
    .description("find documents by meaning and by exact words")
    .option("--limit <n>", "how many documents to show", positiveInteger, 10)
    .option("--partition <name>", "only this partition's")
    .action((words: string[], options: SearchOptions) =>
      perform(
        listing(
          ({ mesh }) => mesh.documents.search(words.join(" "), options),
          (hit) => describe(placeOf(hit), hit),
          NOTHING,
        ),
      ),
    );

  const parts = program.command("parts").description("read and search the parts of documents and logs");

  parts
    .command("show <node> <index>")
    .description("show one part of a document or of a job's log")
    .action((node: string, index: string) =>
      perform(reading(({ mesh }) => mesh.documents.part(node, Number(index)), describePart)),
    );

  withFilters(parts.command("search <query...>"))
    .description("find every matching part of the documents in one place")
    .option("--node <path>", "look at this node and its ancestors")
    .option("--namespace <path>", "look in this partition, collection or document")
    .addOption(new Option("--scope <scope>", "how far from the namespace").choices(["subtree", "exact", "ancestors"]))
    .option("--limit <n>", "how many parts to show", positiveInteger, 20)
    .action((words: string[], options: PartSearchOptions) =>
      perform({
        access: "reads",
        async run(session) {
          const { hits, hint } = await session.mesh.documents.searchParts(words.join(" "), options);
          if (hint) await session.terminal.complain("Say where to look, with --node or --namespace.");
          await showEach(session, hits, (hit) => describe(`${placeOf(hit)}, part ${hit.index}`, hit), NOTHING);
        },
      }),
    );

  parts
    .command("search-logs <query...>")
    .description("find parts of jobs' logs")
    .option("--namespace <path>", "only in this partition or job")
    .option("--limit <n>", "how many parts to show", positiveInteger, 20)
    .action((words: string[], options: { namespace?: string; limit: number }) =>
      perform(
        listing(
          ({ mesh }) => mesh.documents.searchLogs(words.join(" "), options),
          (hit) => describe(hit.part, hit),
          NOTHING,
        ),
      ),
    );
};
