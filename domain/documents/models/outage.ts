import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";

type Fault = Readonly<{ model: string; reason: string }>;

/** The latest outage of a remote model for a partition. All of the partition's affected jobs park on this one node. */
export type Outage = Fault & Readonly<{ status: "down" | "over"; number: number }>;

export type OutageCommand = ({ type: "Report" } & Fault) | { type: "End"; number: number };

export type OutageEvent = ({ type: "ModelWentDown"; number: number } & Fault) | { type: "OutageEnded" };

export const outagePath = (partition: string): string => `${partition}/_ModelOutage`;

function evolve(state: Outage | null, event: OutageEvent): Outage | null {
  if (event.type === "OutageEnded") return state && { ...state, status: "over" };
  return { status: "down", number: event.number, model: event.model, reason: event.reason };
}

export const outage: Decider<Outage, OutageCommand, OutageEvent> & NodeKind<Outage, OutageEvent> = {
  category: "outage",
  ...builtIn({ nodeType: "ModelOutage", paths: /^[^/]+\/_ModelOutage$/, evolveListed: evolve }),
  evolve,
  decide(state, command) {
    const isDown = state?.status === "down";
    if (command.type === "End") {
      return isDown && state.number === command.number ? emit({ type: "OutageEnded" }) : nothing;
    }
    const { model, reason } = command;
    return isDown ? nothing : emit({ type: "ModelWentDown", number: (state?.number ?? 0) + 1, model, reason });
  },
};
