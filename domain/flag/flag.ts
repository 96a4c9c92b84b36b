import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";

export type Notice = Readonly<{
  person: string;
  /** A job has `failed` or is `blocked`, or an artifact's events are `unheard`. */
  trouble: "failed" | "blocked" | "unheard";
  message: string;
}>;

/** Puts a node in a person's inbox. `asOf` is the revision of that node which it last heard of. */
export type Flag = Notice & Readonly<{ isRaised: boolean; asOf: number }>;

export type FlagCommand =
  { type: "Raise"; notice: Notice; asOf: number } | { type: "Clear"; asOf: number } | { type: "Dismiss" };

export type FlagEvent =
  | { type: "FlagRaised"; notice: Notice; asOf: number }
  | { type: "FlagCleared"; asOf: number }
  | { type: "FlagDismissed" };

export const flagPath = (subject: string): string => `${subject}/_Flag`;

function evolve(state: Flag | null, event: FlagEvent): Flag | null {
  if (event.type === "FlagRaised") return { ...event.notice, isRaised: true, asOf: event.asOf };
  return state && { ...state, isRaised: false, asOf: event.type === "FlagCleared" ? event.asOf : state.asOf };
}

export const flag: Decider<Flag, FlagCommand, FlagEvent> & NodeKind<Flag, FlagEvent> = {
  category: "flag",
  ...builtIn({ nodeType: "Flag", paths: /\/_Flag$/, evolveListed: evolve }),
  evolve,
  decide(state, command) {
    if (command.type === "Dismiss") return state?.isRaised ? emit({ type: "FlagDismissed" }) : nothing;
    const { asOf } = command;
    if (state && asOf <= state.asOf) return nothing;
    if (command.type === "Raise") return emit({ type: "FlagRaised", notice: command.notice, asOf });
    return state?.isRaised ? emit({ type: "FlagCleared", asOf }) : nothing;
  },
};
