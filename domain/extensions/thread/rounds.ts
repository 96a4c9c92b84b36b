import { creatorOf, onTransition, type Reaction, type RunCommand } from "../../kernel/public.ts";
import { thread } from "./decider.ts";
import { isInRound } from "./thread.ts";

export type RoundCommand = RunCommand | Readonly<{ type: "CancelThread"; path: string }>;

const EVENTS = ["RoundClaimed", "RoundCancelRequested", "RoundEnded"] as const;

/** Enqueues a job for each round. A round that fails or is cancelled also cancels the threads that it delegated to. */
export const onRound = (responder: string): Reaction<RoundCommand> => ({
  ...onTransition(thread, EVENTS, ({ path, event, after, created }): readonly RoundCommand[] => {
    if (event.responder !== responder) return [];
    if (event.type === "RoundClaimed") return [{ type: "Enqueue", path, run: event.round, as: creatorOf(created) }];
    if (event.type === "RoundCancelRequested") return [{ type: "Cancel", path, run: event.round }];
    if (event.status === "complete") return [];
    return after?.delegates.map((delegate) => ({ type: "CancelThread", path: delegate })) ?? [];
  }),
  mentions: `"responder":${JSON.stringify(responder)}`,
});

export const onThreadDeleted = (responder: string): Reaction<RoundCommand> =>
  onTransition(thread, ["NodeDeleted"], ({ path, before }): readonly RoundCommand[] =>
    before?.responder === responder && isInRound(before) ? [{ type: "Cancel", path, run: before.round }] : [],
  );
