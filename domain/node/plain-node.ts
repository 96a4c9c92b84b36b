import jsonPatch, { type Operation } from "fast-json-patch";
import { freeze, produce } from "immer";
import { type Decider, type Decision, emit, notFound, nothing, type Refusal, refuse } from "../decider.ts";
import type { NodeBody, NodeDetails, NodeKind } from "./node.ts";
import { conform, conformForStorage, type NodeType } from "./node-type.ts";

/** In characters of JSON. The append limit, which is in bytes, applies too. */
const CONTENT_LENGTH_MAX = 500_000;

export type PlainNodeCommand =
  | { type: "Create"; nodeType: NodeType; content: unknown; details: NodeDetails }
  /** `change` must be pure: it runs again after a conflict. It returns its argument to change nothing. */
  | { type: "Change"; typeNamed: (name: string) => NodeType | undefined; change: (content: unknown) => unknown };

export type PlainNodeEvent =
  | ({ type: "NodeCreated" } & NodeBody)
  /** An RFC 6902 patch of the content. The type is repeated so that followers can skip an event unread. */
  | { type: "NodePatched"; nodeType: string; patch: readonly Operation[] };

export const misfit = (path: string, nodeType: string, fault: string): Refusal =>
  refuse("ValidationFailed", `What is stored at ${path} no longer fits ${nodeType}, and is left as it is.\n${fault}`);

export const wrongType = (path: string, nodeType: string): Refusal =>
  refuse("InvalidNodeType", `${path} is a ${nodeType}. Open it with that type, or pass the type to openMesh.`);

function storable(path: string, type: NodeType, proposed: unknown): { content: object } | Refusal {
  const checked = conformForStorage(type, proposed);
  if ("fault" in checked)
    return refuse("ValidationFailed", `${path} would not be a valid ${type.name}.\n${checked.fault}`);
  if (JSON.stringify(checked.content).length <= CONTENT_LENGTH_MAX) return checked;
  return refuse("TooLarge", `${path} would exceed ${CONTENT_LENGTH_MAX} characters. Spread it over several nodes.`);
}

function change(
  { nodeType, content }: NodeBody,
  command: Extract<PlainNodeCommand, { type: "Change" }>,
  path: string,
): Decision<PlainNodeEvent> {
  const type = command.typeNamed(nodeType);
  if (!type) return wrongType(path, nodeType);
  const current = conform(type, content);
  if ("fault" in current) return misfit(path, nodeType, current.fault);
  const proposed = command.change(current.content);
  if (proposed === current.content) return nothing;
  const next = storable(path, type, proposed);
  if ("refused" in next) return next;
  const patch = jsonPatch.compare(content as object, next.content);
  return patch.length > 0 ? emit({ type: "NodePatched", nodeType, patch }) : nothing;
}

/** Frozen, since one state is shared by the cache and all its readers. */
function evolve(node: NodeBody | null, event: PlainNodeEvent): NodeBody | null {
  switch (event.type) {
    case "NodeCreated": {
      const { type: _, ...body } = event;
      return freeze(body, true);
    }
    case "NodePatched":
      return (
        node && { ...node, content: produce(node.content, (draft) => void jsonPatch.applyPatch(draft, event.patch)) }
      );
  }
}

/** A user's own nodes, which hold whatever their type allows. */
export const plainNode: Decider<NodeBody, PlainNodeCommand, PlainNodeEvent> & NodeKind<NodeBody, PlainNodeEvent> = {
  category: "node",
  owns: () => true,
  body: (node) => freeze(node, true),
  evolve,
  evolveListed: evolve,

  decide(node, command, { path }) {
    switch (command.type) {
      case "Create": {
        if (node) return refuse("NodeAlreadyExists", `There is a node at ${path} already.`);
        const checked = storable(path, command.nodeType, command.content);
        if ("refused" in checked) return checked;
        return emit({ ...command.details, type: "NodeCreated", nodeType: command.nodeType.name, ...checked });
      }
      case "Change":
        return node ? change(node, command, path) : notFound(path);
    }
  },
};
