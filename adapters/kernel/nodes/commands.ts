import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { ImportOutcome, NewNode } from "../../../domain/kernel/node/import.ts";
import type { NodeDetails } from "../../../domain/kernel/node/node.ts";
import type { SelectedNode } from "../../../domain/kernel/query/selection.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import { everyItem, PAGE_ITEMS_MAX } from "../../../projections/kernel/page.ts";
import { describeNode } from "../../../services/kernel/nodes/operations.ts";
import { writing } from "../../cli/answers.ts";
import { json, wholeNumber } from "../../cli/arguments.ts";
import { inert, show, showEach } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";

function describeMatch({ path, ...match }: SelectedNode): string {
  const isWhole = "content" in match && "mainNode" in match && "createdAt" in match;
  return oneLine(
    [path, ...(isWhole ? [match.nodeType, match.name ?? ""] : [JSON.stringify(match)])].join("  "),
  ).trimEnd();
}

async function* linesOf(file: string): AsyncGenerator<string> {
  const text = Readable.toWeb(createReadStream(file)).pipeThrough(new TextDecoderStream("utf-8", { fatal: true }));
  try {
    yield* createInterface({ input: Readable.fromWeb(text), crlfDelay: Infinity });
  } catch (error) {
    throw new HeddleError("InvalidArgument", `${file} cannot be read as UTF-8 text: ${messageOf(error)}`);
  }
}

async function importFile(session: Session, file: string): Promise<boolean> {
  const refusals: { line: number; path?: string; code: string; message: string }[] = [];
  const linesUnderWay: number[] = [];
  async function* nodes(): AsyncGenerator<NewNode> {
    let line = 0;
    for await (const text of linesOf(resolve(session.workingFolder, file))) {
      line++;
      if (text.trim() === "") continue;
      try {
        const node = JSON.parse(text);
        linesUnderWay.push(line);
        yield node;
      } catch (error) {
        refusals.push({
          line,
          code: "ValidationFailed",
          message: `Each line must hold one JSON object: ${messageOf(error)}`,
        });
      }
    }
  }
  function onOutcome(outcome: ImportOutcome): void {
    const line = linesUnderWay.shift() ?? 0;
    if (outcome.outcome === "refused")
      refusals.push({ line, path: outcome.path, code: outcome.code, message: outcome.message });
  }
  const { created, skipped } = await session.mesh.nodes.import(nodes(), { onOutcome });
  refusals.sort((a, b) => a.line - b.line);
  await show(session, { created, skipped, refused: refusals.length, refusals }, () =>
    [
      ...refusals.map(({ line, message }) => `Line ${line}: ${message}`),
      `Created ${counted(created, "node")}, skipped ${skipped} that already existed, and refused ${refusals.length}.`,
    ].join("\n"),
  );
  return refusals.length === 0;
}

async function showMatches(session: Session, text: string): Promise<void> {
  const matches = everyItem(async (after) => {
    const page = await session.mesh.query(text, { after, limit: PAGE_ITEMS_MAX });
    for (const { path, nodeType, fault } of page.misfits) {
      await session.terminal.complain(inert(`${path} cannot be read as ${nodeType}.\n${fault}`));
    }
    return page;
  });
  await showEach(session, matches, describeMatch, "Nothing was found.");
}

export const nodeCommands: Commands = (program, perform) => {
  program
    .command("query")
    .description("find the nodes that match a query")
    .argument(
      "<terms...>",
      "the query, such as 'namespace:acme/claims status:open sort:name'; put -- before a query that starts with -",
    )
    .action((terms: string[]) => perform({ access: "reads", run: (session) => showMatches(session, terms.join(" ")) }));

  const node = program.command("node").description("read and write nodes");
  node
    .command("create")
    .description("create a node of a type that the host has loaded (see --module)")
    .argument("<path>", "the node's path, such as acme/claims/42")
    .argument("<type>", "the name of the node type")
    .argument("<content>", "the node's content, as a JSON object", json)
    .option("--details <json>", 'details of the node, such as {"name": "Roof damage"}', json)
    .action((path: string, nodeType: string, content: unknown, { details }: { details?: NodeDetails }) =>
      perform(writing(({ mesh }) => mesh.nodes.create({ ...details, path, nodeType, content }), describeNode)),
    );

  node
    .command("patch")
    .description("change a node's content, or its details")
    .argument("<path>", "the node's path, such as acme/claims/42")
    .argument("<patch>", "a merge patch (RFC 7396) as a JSON object, or a JSON patch (RFC 6902) as an array", json)
    .option("--details", "patch the node's details, such as its name and description, instead of its content")
    .option("--if-revision <n>", "fail with Conflict unless the node is at this revision", wholeNumber)
    .action((path: string, patch: object, { details, ifRevision }: { details?: boolean; ifRevision?: number }) =>
      perform(
        writing(({ mesh }) => {
          const handle = mesh.node(path);
          if (details) return handle.describe(patch, { ifRevision });
          return Array.isArray(patch)
            ? handle.jsonPatch(patch, { ifRevision })
            : handle.mergePatch(patch, { ifRevision });
        }, describeNode),
      ),
    );

  node
    .command("import")
    .description("create nodes from a JSON Lines file, and skip those that already exist")
    .argument(
      "<file>",
      'a file with one node on each line, such as {"path": "acme/claims/1", "nodeType": "Claim", "content": {}}',
    )
    .action((file: string) => perform({ access: "writes", run: (session) => importFile(session, file) }));
};
