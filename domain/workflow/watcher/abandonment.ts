import { plainNode } from "../../kernel/node/plain-node.ts";
import { onTransition, type Reaction } from "../../kernel/process-manager.ts";

export type Abandon = Readonly<{ type: "Abandon"; job: string }>;

/**
 * Cancels the work of a node that is deleted or moved. Otherwise it would run alongside the work at the node's new
 * path, or resume on the next node created at the old path and delay that node's work.
 */
export const onNodeGone = (watcher: string, nodeType: string): Reaction<Abandon> => ({
  ...onTransition(plainNode, ["NodeDeleted"], ({ before }): readonly Abandon[] => {
    const work = before?.work?.[watcher];
    return work?.status === "Running" && work.job ? [{ type: "Abandon", job: work.job }] : [];
  }),
  mentions: `"nodeType":${JSON.stringify(nodeType)}`,
});
