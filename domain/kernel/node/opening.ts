import { type Decider, emit } from "../decider.ts";
import { builtIn, type NodeKind } from "./node.ts";

/** Records that a user opened a node. Its `modifiedAt` says when, and its id is the SHA-256 of that node's path. */
export type Opening = Readonly<{ node: string }>;
type Opened = { type: "NodeOpened" } & Opening;

export const openingsOf = (user: string): string => `${user}/_UserActivity`;

const evolve = (_: Opening | null, { node }: Opened): Opening => ({ node });

export const opening: Decider<Opening, Opening, Opened> & NodeKind<Opening, Opened> = {
  category: "opening",
  ...builtIn({ nodeType: "UserActivity", paths: /^[^/]+\/_UserActivity\/[0-9a-f]{64}$/, evolveListed: evolve }),
  evolve,
  decide: (_, { node }) => emit({ type: "NodeOpened", node }),
};
