import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { MeshNode, NodeDetails } from "../../../domain/kernel/node/node.ts";
import type { SelectedNode } from "../../../domain/kernel/query/selection.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import { everyItem, PAGE_ITEMS_MAX } from "../../../projections/kernel/page.ts";
import type { Removed } from "../../../services/kernel/nodes/delete.ts";
import type { ImportOutcome, NewNode } from "../../../services/kernel/nodes/nodes.ts";
import { writing } from "../../cli/answers.ts";
import { json, wholeNumber } from "../../cli/arguments.ts";
import { inert, show, showEach } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";

const describeNode = (node: MeshNode): string => JSON.stringify(node, null, 2);

function describeMatch({ path, ...match }: SelectedNode): string {
  const isWhole = "content" in match && "mainNode" in match && "createdAt" in match;
  return oneLine(
    [path, ...(isWhole ? [match.nodeType, match.name ?? ""] : [JSON.stringify(match)])].join("  "),
  ).trimEnd();
}

const describeRemoval =
  (verb: string) =>
  ({ nodes, restrictedScopes }: Removed): string =>
    [
      `${verb} ${counted(nodes, "node")}.`,
      ...restrictedScopes.map((scope) => `Access stays restricted at ${scope}, to guard the history there.`),
    ].join("\n");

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
          message: `Each line holds one JSON object: ${messageOf(error)}`,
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
      `Created ${counted(created, "node")}, skipped ${skipped} whose path was taken, and refused ${refusals.length}.`,
    ].join("\n"),
  );
  return refusals.length === 0;
}

async function showMatches(session: Session, text: string): Promise<void> {
  const matches = everyItem(async (after) => {
    const page = await session.mesh.query(text, { after, limit: PAGE_ITEMS_MAX });
    for (const { path, nodeType, fault } of page.misfits) {
      await session.terminal.complain(inert(`${path} no longer fits ${nodeType}.\n${fault}`));
    }
    return page;
  });
  await showEach(session, matches, describeMatch, "Nothing was found.");
}

type Expecting = { ifRevision?: number };

export const nodeCommands: Commands = (program, perform) => {
  program
    .command("query")
    .description("find nodes, as in: heddle query 'namespace:acme/claims status:open sort:name'")
    .argument("<terms...>", "put -- before a first term that starts with -")
    .action((terms: string[]) => perform({ access: "reads", run: (session) => showMatches(session, terms.join(" ")) }));

  const node = program.command("node").description("read and write nodes");
  node
    .command("get")
    .description("show a node")
    .argument("<path>")
    .action((path: string) =>
      perform({
        access: "reads",
        async run(session) {
          const found = await session.mesh.node(path).get();
          if (!found) throw new HeddleError("NodeNotFound", `There is no node at ${path}.`);
          await show(session, found, describeNode);
        },
      }),
    );

  node
    .command("create")
    .description("create a node of a type that the host knows (see --module)")
    .argument("<path>")
    .argument("<type>")
    .argument("<content>", "a JSON object", json)
    .option("--details <json>", 'such as {"name": "Roof damage"}', json)
    .action((path: string, nodeType: string, content: unknown, { details }: { details?: NodeDetails }) =>
      perform(writing(({ mesh }) => mesh.nodes.create({ ...details, path, nodeType, content }), describeNode)),
    );

  node
    .command("patch")
    .description("change a node's content, or its details")
    .argument("<path>")
    .argument("<patch>", "a JSON object is a merge patch (RFC 7396), and a list is a JSON patch (RFC 6902)", json)
    .option("--details", "merge it into the name, description and the like")
    .option("--if-revision <n>", "only if the node is at this revision", wholeNumber)
    .action((path: string, patch: object, options: Expecting & { details?: boolean }) =>
      perform(
        writing(({ mesh }) => {
          const handle = mesh.node(path);
          if (options.details) return handle.describe(patch, options);
          return Array.isArray(patch) ? handle.jsonPatch(patch, options) : handle.mergePatch(patch, options);
        }, describeNode),
      ),
    );

  node
    .command("delete")
    .description("delete a node and all below it; their history stays")
    .argument("<path>")
    .option("--if-revision <n>", "only if the node is at this revision", wholeNumber)
    .action((path: string, options: Expecting) =>
      perform(writing(({ mesh }) => mesh.node(path).delete(options), describeRemoval("Deleted"))),
    );

  node
    .command("move")
    .description("move a node and all below it")
    .argument("<source>")
    .argument("<target>")
    .action((source: string, target: string) =>
      perform(writing(({ mesh }) => mesh.node(source).moveTo(target), describeRemoval("Moved"))),
    );

  node
    .command("copy")
    .description("copy a node and all below it")
    .argument("<source>")
    .argument("<target>")
    .option("--force", "replace nodes that exist")
    .action((source: string, target: string, options: { force?: boolean }) =>
      perform(
        writing(
          ({ mesh }) => mesh.node(source).copyTo(target, options),
          ({ copied, skipped, builtIn }) =>
            `Copied ${counted(copied, "node")}, and skipped ${skipped} whose target was taken and ${builtIn} built in.`,
        ),
      ),
    );

  node
    .command("import")
    .description("create the nodes of a JSON Lines file, and skip those that exist")
    .argument("<file>", 'each line such as {"path": "acme/claims/1", "nodeType": "Claim", "content": {}}')
    .action((file: string) => perform({ access: "writes", run: (session) => importFile(session, file) }));
};
