import type { Observable } from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { type ErrorCode, HeddleError } from "../../../domain/kernel/errors.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import type { MeshNode, NodeDetails } from "../../../domain/kernel/node/node.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../kernel.ts";
import { type ChangeCounts, changeCounts$ } from "../queries/change-counts.ts";
import { createNode } from "./create.ts";
import { NodeHandle } from "./node-handle.ts";
import { type Caller, eachInTurn } from "./writing.ts";

/** A node to be, as plain data. Its type is one that the host knows. */
export type NewNode = NodeDetails & Readonly<{ path: string; nodeType: string; content: unknown }>;

/** `index` counts the nodes of the import from 0. A node is skipped if its path is taken. */
export type ImportOutcome = Readonly<{ index: number; path: string }> &
  Readonly<{ outcome: "created" | "skipped" } | { outcome: "refused"; code: ErrorCode; message: string }>;

export type ImportSummary = Readonly<Record<ImportOutcome["outcome"], number>>;

export type ImportOptions = Readonly<{
  /** Hears of each node, in order. The import waits for it. */
  onOutcome?: (outcome: ImportOutcome) => unknown;
}>;

/** Any other error is no fault of one node, and ends the import. */
const REFUSALS: readonly ErrorCode[] = [
  "AccessDenied",
  "InvalidNodeType",
  "InvalidPath",
  "NodeNotFound",
  "TooLarge",
  "ValidationFailed",
];

/** What a read or a query adds to a node. It is ignored, so that their output can be imported. */
const DERIVED = new Set(
  "id namespace mainNode revision version createdBy createdAt modifiedBy modifiedAt movedFrom work".split(" "),
);

/** `mesh.nodes`: for nodes that come as data, with their types by name. */
export class Nodes {
  readonly #caller: Caller;

  constructor(host: Kernel, origin: Origin) {
    this.#caller = { host, origin };
  }

  async create(node: NewNode): Promise<MeshNode> {
    const { host, origin } = this.#caller;
    const { path, nodeType, content, details } = await this.#parse(node);
    return new NodeHandle(host, origin, path, nodeType).create(content, details);
  }

  /** Says when to ask again for what no query gives, such as an inbox, a search or one page of a long list. */
  changeCounts$(): Observable<ChangeCounts> {
    return changeCounts$(this.#caller.host, this.#caller.origin);
  }

  /** Takes nodes only as fast as they are stored. It overwrites nothing, so an import that broke off can be run again. */
  async import(
    nodes: AsyncIterable<NewNode> | Iterable<NewNode>,
    { onOutcome }: ImportOptions = {},
  ): Promise<ImportSummary> {
    const summary = { created: 0, skipped: 0, refused: 0 };
    let index = 0;
    await eachInTurn(
      nodes,
      (node) => this.#importOne(node, index++),
      (outcome) => {
        summary[outcome.outcome]++;
        return onOutcome?.(outcome);
      },
    );
    return summary;
  }

  async #importOne(node: NewNode, index: number): Promise<ImportOutcome> {
    try {
      const { path, ...creation } = await this.#parse(node);
      const { events } = await createNode(this.#caller, path, { ...creation, ifAbsent: true });
      return { index, path, outcome: events.length > 0 ? "created" : "skipped" };
    } catch (error) {
      if (!(error instanceof HeddleError && REFUSALS.includes(error.code))) throw error;
      const path = typeof node?.path === "string" ? node.path : "";
      return { index, path, outcome: "refused", code: error.code, message: error.message };
    }
  }

  async #parse(node: NewNode) {
    if (!isObject(node)) {
      throw new HeddleError("ValidationFailed", "A node is a JSON object with path, nodeType and content.");
    }
    const { path, nodeType, content, ...rest } = node;
    const details: NodeDetails = Object.fromEntries(Object.entries(rest).filter(([key]) => !DERIVED.has(key)));
    return { path: parsePath(path), nodeType: await this.#typeNamed(nodeType), content, details };
  }

  async #typeNamed(name: string): Promise<NodeType> {
    const { nodeTypes } = this.#caller.host;
    const type = nodeTypes.get(name) ?? (await nodeTypes.load(name));
    if (type) return type;
    throw new HeddleError(
      "InvalidNodeType",
      `This host knows no node type ${JSON.stringify(name)}. Pass it to openMesh in types, or to the CLI with --module.`,
    );
  }
}
