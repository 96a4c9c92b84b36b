import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";

type Seen = Readonly<{ id: string }>;
type SeenEvent = { type: "ArtifactEventIdNoted" } & Seen;

export const seenPath = (link: string, idHash: string): string => `${link}/_Seen/${idHash}`;

const evolve = (_: Seen | null, { id }: SeenEvent): Seen => ({ id });

/** Stores an old event id, so that a duplicate is still detected after the id has left the artifact's state. */
export const seenId: Decider<Seen, Seen, SeenEvent> & NodeKind<Seen, SeenEvent> = {
  category: "correlation",
  ...builtIn({
    nodeType: "CorrelationEventId",
    paths: /^[^/]+\/_Correlation\/[^/]+\/_Seen\/[^/]+$/,
    evolveListed: evolve,
  }),
  evolve,
  decide: (state, { id }) => (state ? nothing : emit({ type: "ArtifactEventIdNoted", id })),
};
