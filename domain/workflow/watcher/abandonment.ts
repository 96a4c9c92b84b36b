import { plainNode } from "../../kernel/node/plain-node.ts";
import { onTransition, type Reaction } from "../../kernel/process-manager.ts";

export type Abandon = Readonly<{ type: "Abandon"; job: string }>;

/**
 * Stops the work of a node that is deleted or moved. It would otherwise run beside the work at the move's target, or
 * resume on the next node at its path, and hold that one's work up.
 */
export const onNodeGone = (watcher: string, nodeType: string): Reaction<Abandon> => ({
  ...onTransition(plainNode, ["NodeDeleted"], ({ before }): readonly Abandon[] => {
    const work = before?.work?.[watcher];
    return work?.status === "Running" && work.job ? [{ type: "Abandon", job: work.job }] : [];
  }),
  mentions: `"nodeType":${JSON.stringify(nodeType)}`,
});
