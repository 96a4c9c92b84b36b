import type { MeshNode } from "../../kernel/node/node.ts";
import type { NodeType } from "../../kernel/node/node-type.ts";
import type { Reaction } from "../../kernel/process-manager.ts";
import type { RunCommand } from "../../kernel/run.ts";
import { type Fault, onNodeChange } from "../../kernel/trigger/node-change.ts";

/** Returns the fingerprint of a node's request, or undefined if the node needs no work. */
export type RequestOf<Content> = (node: MeshNode<Content>) => string | undefined;

/** Enqueues work when a node's request changes. A moved node does not repeat work that succeeded at its old path. */
export const onSubmission = <Content>(
  watcher: string,
  type: NodeType<Content, unknown>,
  requestOf: RequestOf<Content>,
): Reaction<RunCommand | Fault> =>
  onNodeChange(type, ({ path, revision, creator, before, after }): readonly RunCommand[] => {
    const fingerprint = after ? requestOf(after) : undefined;
    if (fingerprint === undefined || (before && requestOf(before) === fingerprint)) return [];
    const carried = before ? undefined : after?.work?.[watcher];
    if (carried?.status === "Succeeded" && carried.fingerprint === fingerprint) return [];
    return [{ type: "Enqueue", path, run: revision, as: creator, fingerprint }];
  });
