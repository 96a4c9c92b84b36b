import { freeze } from "immer";
import { z } from "zod";
import { type Decider, type Decision, emit, notFound, nothing, type Refusal, refuse } from "../decider.ts";
import { patchBetween, patched } from "../diff/patch.ts";
import { HeddleError } from "../errors.ts";
import { isSame } from "../json.ts";
import { refuseUnknownOptions } from "../parse-argument.ts";
import { type Edit, type JsonPatch, merged } from "./edits.ts";
import {
  type DetailsPatch,
  detailsSchema,
  type MeshNode,
  type NodeBody,
  type NodeDetails,
  type NodeKind,
} from "./node.ts";
import { conform, type NodeType, type Reading } from "./node-type.ts";
import { rewritesOf } from "./rewrites.ts";
import { contentToStore, editToStore } from "./storing.ts";
import { carriedWork, type Work } from "./work.ts";

/** In characters of JSON. The append limit, which is in bytes, applies too. */
const CONTENT_LENGTH_MAX = 500_000;

export type Expectation = Readonly<{
  /** Refuses the write, with `Conflict`, unless the node is at this revision. */
  ifRevision?: number | undefined;
}>;

export function expectedRevision(expectation: Expectation | undefined): number | undefined {
  refuseUnknownOptions(expectation, ["ifRevision"]);
  return expectation?.ifRevision;
}

export type PlainNodeCommand = Expectation &
  (
    | { type: "Create"; nodeType: NodeType; content: unknown; details: NodeDetails; ifAbsent: boolean }
    | { type: "Change"; typeNamed: (name: string) => NodeType | undefined; edit: Edit }
    /** Emits one event for each edit, or none if any edit fails. */
    | { type: "ChangeInTurn"; typeNamed: (name: string) => NodeType | undefined; edits: readonly Edit[] }
    /** If a type is given, the content is checked against it, because the result is read as that type. */
    | { type: "Describe"; nodeType: NodeType | undefined; details: DetailsPatch }
    /** Stores another node's body unchanged, replacing any node at this path. */
    | { type: "Place"; body: NodeBody }
    | { type: "Delete"; movedTo?: string }
    /** A write by a watcher. It does nothing if the node has been deleted. */
    | { type: "Watch"; decide: (node: NodeBody) => Decision<PlainNodeEvent> }
  );

/** Each event repeats the node's type, so that followers can skip it without parsing it. */
export type PlainNodeEvent =
  | ({ type: "NodeCreated" } & NodeBody)
  /** The patch applies to the content. */
  | { type: "NodePatched"; nodeType: string; patch: JsonPatch }
  | { type: "NodeDescribed"; nodeType: string; details: DetailsPatch }
  | { type: "NodeWorkReported"; nodeType: string; watcher: string; work: Work }
  | { type: "NodeDeleted"; nodeType: string; movedTo?: string };

type Command<Type> = Extract<PlainNodeCommand, { type: Type }>;

export const misfit = (path: string, nodeType: string, fault: string): Refusal =>
  refuse(
    "ValidationFailed",
    `What is stored at ${path} no longer fits ${nodeType}, so it was left unchanged.\n${fault}`,
  );

export const wrongType = (path: string, nodeType: string): Refusal =>
  refuse("InvalidNodeType", `${path} is a ${nodeType}. Open it with that type, or pass the type to openMesh.`);

export const alreadyExists = (path: string): Refusal =>
  refuse("NodeAlreadyExists", `A node already exists at ${path}.`);

export const notAtRevision = (path: string, revision: number, expected: number): Refusal =>
  refuse("Conflict", `${path} is at revision ${revision}, not ${expected}. Read it again.`);

/** Validates content for storage. For an edit, `current` is the content that the edit started from. */
export function storable(
  path: string,
  type: NodeType,
  proposed: unknown,
  current?: Reading,
): { content: object } | Refusal {
  const checked = current ? editToStore(type, current, proposed) : contentToStore(type, proposed);
  if ("fault" in checked)
    return refuse("ValidationFailed", `${path} would not be a valid ${type.name}.\n${checked.fault}`);
  if (JSON.stringify(checked.content).length <= CONTENT_LENGTH_MAX) return checked;
  return refuse("TooLarge", `${path} would exceed ${CONTENT_LENGTH_MAX} characters. Spread it over several nodes.`);
}

/** Reads a node as the given type. Throws if it has another type, or if its content no longer fits. */
export function asType<Content>(node: MeshNode, type: NodeType<Content, unknown> | undefined): MeshNode<Content> {
  const current = type ? readable(node.path, node, type) : node;
  if ("refused" in current) throw new HeddleError(current.refused, current.message);
  return (current.content === node.content ? node : { ...node, content: current.content }) as MeshNode<Content>;
}

/** Reads a node for a caller who gave no type. It applies the host's schema if there is one and the content fits. */
export function asKnown<Node extends NodeBody>(node: Node, type: NodeType | undefined): Node {
  const read = type && rewritesOf(type.schema).length > 0 ? conform(type, node.content) : undefined;
  return read && "content" in read && read.content !== node.content ? { ...node, content: read.content } : node;
}

function readable(path: string, { nodeType, content }: NodeBody, type: NodeType | undefined) {
  if (type?.name !== nodeType) return wrongType(path, nodeType);
  const current = conform(type, content);
  return "fault" in current ? misfit(path, nodeType, current.fault) : { type, ...current };
}

const detailsPatchSchema = z
  .strictObject(Object.fromEntries(Object.entries(detailsSchema.shape).map(([key, one]) => [key, one.nullable()])))
  .partial();

function detailsRefusal(path: string, schema: z.ZodType, details: unknown): Refusal | undefined {
  const { error } = schema.safeParse(details);
  return error && refuse("ValidationFailed", `The details of ${path} are not valid.\n${z.prettifyError(error)}`);
}

function create({ nodeType, content, details }: Command<"Create">, path: string): Decision<PlainNodeEvent> {
  const checked = detailsRefusal(path, detailsSchema, details) ?? storable(path, nodeType, content);
  return "refused" in checked
    ? checked
    : emit({ ...details, type: "NodeCreated", nodeType: nodeType.name, ...checked });
}

function change(node: NodeBody, { typeNamed, edit }: Command<"Change">, path: string): Decision<PlainNodeEvent> {
  const current = readable(path, node, typeNamed(node.nodeType));
  if ("refused" in current) return current;
  const proposed = edit(current.content, current.known);
  // An edit that changes nothing still stores the defaults that it saw, because it may have set a field to its default.
  if (proposed === node.content) return nothing;
  const next = storable(path, current.type, proposed, current);
  if ("refused" in next) return next;
  const patch = patchBetween(node.content, next.content);
  return patch.length > 0 ? emit({ type: "NodePatched", nodeType: node.nodeType, patch }) : nothing;
}

function changeInTurn(first: NodeBody, command: Command<"ChangeInTurn">, path: string): Decision<PlainNodeEvent> {
  const events: PlainNodeEvent[] = [];
  let node = first;
  for (const [index, given] of command.edits.entries()) {
    let proposed: unknown;
    const edit: Edit = (content, known) => {
      proposed = given(content, known);
      return proposed;
    };
    const decision = change(node, { type: "Change", typeNamed: command.typeNamed, edit }, path);
    if ("refused" in decision) return decision;
    events.push(...decision.events);
    node = decision.events.reduce(evolve, node) ?? node;
    // The next patch assumes this one's result. If the schema sorted a list, that patch would change the wrong item.
    if (index < command.edits.length - 1 && !isSame(node.content, proposed)) {
      const problem = `The schema of ${path} changes the result of patch ${index + 1}, which the next patch depends on.`;
      return refuse("ValidationFailed", `${problem} Send the patches one at a time.`);
    }
  }
  return { events };
}

function describe(node: NodeBody, command: Command<"Describe">, path: string): Decision<PlainNodeEvent> {
  const checked =
    detailsRefusal(path, detailsPatchSchema, command.details) ??
    (command.nodeType && readable(path, node, command.nodeType));
  if (checked && "refused" in checked) return checked;
  const before: Record<string, unknown> = { state: "Active", ...node };
  const changed = Object.entries(command.details).filter(
    ([key, value]) => value !== undefined && value !== (before[key] ?? null) && (value !== null || key in node),
  );
  if (changed.length === 0) return nothing;
  return emit({ type: "NodeDescribed", nodeType: node.nodeType, details: Object.fromEntries(changed) });
}

function place(node: NodeBody | null, { body }: Command<"Place">): Decision<PlainNodeEvent> {
  const created = { ...body, work: body.movedFrom ? carriedWork(body.work) : undefined, type: "NodeCreated" } as const;
  if (!node) return emit(created);
  if (isSame(node, body)) return nothing;
  return emit<PlainNodeEvent>({ type: "NodeDeleted", nodeType: node.nodeType }, created);
}

/** Frozen, since one state is shared by the cache and all its readers. */
function evolve(node: NodeBody | null, event: PlainNodeEvent): NodeBody | null {
  switch (event.type) {
    case "NodeCreated": {
      const { type: _, ...body } = event;
      return freeze(body, true);
    }
    case "NodePatched":
      return node && { ...node, content: patched(node.content, event.patch) };
    case "NodeDescribed":
      return node && (merged(node, event.details) as NodeBody);
    case "NodeWorkReported":
      return node && { ...node, work: { ...node.work, [event.watcher]: event.work } };
    case "NodeDeleted":
      return null;
  }
}

/** The kind of users' own nodes, which hold any content that their type allows. */
export const plainNode: Decider<NodeBody, PlainNodeCommand, PlainNodeEvent> & NodeKind<NodeBody, PlainNodeEvent> = {
  category: "node",
  owns: () => true,
  body: (node) => freeze(node, true),
  evolve,
  evolveListed: evolve,

  decide(node, command, { path, revision }) {
    const { ifRevision = revision } = command;
    if (ifRevision !== revision) return notAtRevision(path, revision, ifRevision);
    switch (command.type) {
      case "Create":
        if (!node) return create(command, path);
        return command.ifAbsent ? nothing : alreadyExists(path);
      case "Change":
        return node ? change(node, command, path) : notFound(path);
      case "ChangeInTurn":
        return node ? changeInTurn(node, command, path) : notFound(path);
      case "Describe":
        return node ? describe(node, command, path) : notFound(path);
      case "Place":
        return place(node, command);
      case "Watch":
        return node ? command.decide(node) : nothing;
      case "Delete":
        return node ? emit({ type: "NodeDeleted", nodeType: node.nodeType, movedTo: command.movedTo }) : nothing;
    }
  },
};
