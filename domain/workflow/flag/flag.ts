import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";

export type Notice = Readonly<{
  person: string;
  /**
   * `failed` and `blocked` describe a job. `unheard` means that nobody handled an artifact's events or a child's
   * failure.
   */
  trouble: "failed" | "blocked" | "unheard";
  message: string;
}>;

/** Puts a node in a person's inbox. `asOf` is the revision of that node when the flag was last updated. */
export type Flag = Notice &
  Readonly<{
    isRaised: boolean;
    asOf: number;
    /**
     * The notice for the first child that failed. It is raised only if the parent succeeds without seeing the failure.
     */
    held?: Notice | undefined;
  }>;

export type FlagCommand =
  | { type: "Raise"; notice: Notice; asOf: number }
  | { type: "Clear"; asOf: number }
  | { type: "Dismiss" }
  | { type: "Hold"; notice: Notice }
  | { type: "RaiseHeld"; asOf: number };

export type FlagEvent =
  | { type: "FlagRaised"; notice: Notice; asOf: number }
  | { type: "FlagCleared"; asOf: number }
  | { type: "FlagDismissed" }
  | { type: "NoticeHeld"; notice: Notice };

export const flagPath = (subject: string): string => `${subject}/_Flag`;

function evolve(state: Flag | null, event: FlagEvent): Flag | null {
  if (event.type === "FlagRaised") return { ...state, ...event.notice, isRaised: true, asOf: event.asOf };
  if (event.type === "NoticeHeld") return { ...event.notice, isRaised: false, asOf: -1, ...state, held: event.notice };
  return state && { ...state, isRaised: false, asOf: event.type === "FlagCleared" ? event.asOf : state.asOf };
}

export const flag: Decider<Flag, FlagCommand, FlagEvent> & NodeKind<Flag, FlagEvent> = {
  category: "flag",
  ...builtIn({ nodeType: "Flag", paths: /\/_Flag$/, evolveListed: evolve }),
  evolve,
  decide(state, command) {
    if (command.type === "Dismiss") return state?.isRaised ? emit({ type: "FlagDismissed" }) : nothing;
    if (command.type === "Hold") return state?.held ? nothing : emit({ type: "NoticeHeld", notice: command.notice });
    const { asOf } = command;
    if (state && asOf <= state.asOf) return nothing;
    if (command.type === "Raise") return emit({ type: "FlagRaised", notice: command.notice, asOf });
    if (command.type === "RaiseHeld")
      return state?.held ? emit({ type: "FlagRaised", notice: state.held, asOf }) : nothing;
    return state?.isRaised ? emit({ type: "FlagCleared", asOf }) : nothing;
  },
};
