import type { Decider, DomainEvent } from "../../domain/kernel/decider.ts";

export const NOW_MS = 60_000;

/** Tests a decider: given past events and a command, it returns the new events or the code of the refusal. */
export const specOf =
  <State, Command, Event extends DomainEvent>(decider: Decider<State, Command, Event>, path: string) =>
  (...history: Event[]) => ({
    when(command: Command, actor = "ana") {
      const state = history.reduce<State | null>((before, event) => decider.evolve(before, event), null);
      const decision = decider.decide(state, command, { path, revision: history.length - 1, actor, nowMs: NOW_MS });
      return "refused" in decision ? decision.refused : decision.events;
    },
  });
