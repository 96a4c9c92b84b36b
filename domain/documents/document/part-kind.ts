import type { DomainEvent } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";

/**
 * Reserves the paths of parts, so that no other node is created there. A part has no events: it is served from its
 * document or log.
 */
export const documentPart: NodeKind<never, DomainEvent> = {
  category: "part",
  ...builtIn<never, DomainEvent>({
    nodeType: "DocumentPart",
    paths: /^[^/]+\/(?:_Ingest\/[^/]+\/[0-9a-f]{64}|_Job\/[^/]+\/_Log)\/_DocumentPart\/[^/]+$/,
    evolveListed: () => null,
  }),
  evolve: () => null,
};
