import type { Observable } from "rxjs";
import { z } from "zod";
import { type ErrorCode, HeddleError } from "../../../domain/kernel/errors.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import {
  type ImportOptions,
  type ImportOutcome,
  type ImportSummary,
  type NewNode,
  type NewNodes,
  tallied,
} from "../../../domain/kernel/node/import.ts";
import { detailsSchema, type MeshNode, type NodeDetails } from "../../../domain/kernel/node/node.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import { type Caller, call, live } from "../modules/operation.ts";
import { count, json, node, path, text } from "../modules/shapes.ts";
import { type ChangeCounts, changeCounts$ } from "../queries/change-counts.ts";
import { createNode } from "./create.ts";
import { NodeHandle } from "./node-handle.ts";
import { forEachConcurrently } from "./writing.ts";

/** These errors refuse one node. Any other error ends the import. */
const REFUSALS: readonly ErrorCode[] = [
  "AccessDenied",
  "InvalidNodeType",
  "InvalidPath",
  "NodeNotFound",
  "TooLarge",
  "ValidationFailed",
];

/** The fields that a read or a query adds to a node. They are ignored, so that query results can be imported. */
const DERIVED = "id namespace mainNode revision version createdBy createdAt modifiedBy modifiedAt movedFrom work".split(
  " ",
);

async function knownType({ host: { nodeTypes } }: Caller, name: string): Promise<NodeType> {
  const type = nodeTypes.get(name) ?? (await nodeTypes.load(name));
  if (type) return type;
  throw new HeddleError(
    "InvalidNodeType",
    `This host knows no node type ${JSON.stringify(name)}. Pass it to openMesh in types, or to the CLI with --module.`,
  );
}

async function parseNode(caller: Caller, node: NewNode) {
  if (!isObject(node)) {
    throw new HeddleError("ValidationFailed", "A node is a JSON object with path, nodeType and content.");
  }
  const { path, nodeType, content, ...rest } = node;
  const details: NodeDetails = Object.fromEntries(Object.entries(rest).filter(([key]) => !DERIVED.includes(key)));
  return { path: parsePath(path), nodeType: await knownType(caller, nodeType), content, details };
}

async function importOne(caller: Caller, node: NewNode, index: number): Promise<ImportOutcome> {
  try {
    const { path, ...creation } = await parseNode(caller, node);
    const { events } = await createNode(caller, path, { ...creation, ifAbsent: true });
    return { index, path, outcome: events.length > 0 ? "created" : "skipped" };
  } catch (error) {
    if (!(error instanceof HeddleError && REFUSALS.includes(error.code))) throw error;
    const path = typeof node?.path === "string" ? node.path : "";
    return { index, path, outcome: "refused", code: error.code, message: error.message };
  }
}

function importAll(caller: Caller, all: NewNodes, report: (outcome: ImportOutcome) => unknown): Promise<void> {
  let index = 0;
  return forEachConcurrently(all, (node) => importOne(caller, node, index++), report);
}

/** `mesh.nodes`: operations on nodes that are given as plain data, with their types by name. */
export const nodes = {
  /** Creates a node of a type that the host has loaded. */
  create: call("POST /nodes", {
    summary: "Create a node of a type that the host has loaded",
    options: { path, nodeType: text, content: json, ...detailsSchema.shape },
    unsentOptions: DERIVED,
    output: node,
    access: "checked inside",
    isOverloaded: true,
    method:
      (caller) =>
      async (node: NewNode): Promise<MeshNode> => {
        const { path, nodeType, content, details } = await parseNode(caller, node);
        return new NodeHandle(caller.host, caller.origin, path, nodeType).create(content, details);
      },
  }),

  /**
   * Creates many nodes, consuming the input only as fast as it is stored. It never overwrites a node, so an interrupted
   * import can be run again.
   */
  import: call("POST /nodes/import", {
    summary: "Create many nodes, and skip those whose paths are taken",
    args: { nodes: z.array(json).max(1_000) },
    output: z.array(z.object({ index: count, path: text, outcome: z.enum(["created", "skipped", "refused"]) })),
    access: "checked inside",
    isOverloaded: true,
    method:
      (caller) =>
      (all: NewNodes, options?: ImportOptions): Promise<ImportSummary> =>
        tallied(options, (report) => importAll(caller, all, report)),
    async run(caller, input) {
      const outcomes: ImportOutcome[] = [];
      // Each node is validated separately, so that a bad one does not fail the others.
      await importAll(caller, input.nodes as NewNode[], (outcome) => outcomes.push(outcome));
      return outcomes;
    },
  }),

  /** Emits change counts by node type. Use them to know when to reload an inbox, a search or a page of a long list. */
  changeCounts$: live("GET /nodes/change-counts", {
    summary: "Follow the number of changes to readable nodes, by node type",
    output: z.object({ era: text, counts: z.record(text, count) }),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      (): Observable<ChangeCounts> =>
        changeCounts$(host, origin),
  }),
};
