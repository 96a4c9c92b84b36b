import { AssertionError } from "node:assert";
import { aggregatePath } from "../../../domain/kernel/aggregate/address.ts";
import { deciderOf } from "../../../domain/kernel/aggregate/decider.ts";
import type { AnyAggregate, CommandOf, StateOf, Written } from "../../../domain/kernel/aggregate/definition.ts";
import { fromStored, type StoredEvent, toStored } from "../../../domain/kernel/aggregate/events.ts";
import { type AggregateState, aggregateKind } from "../../../domain/kernel/aggregate/kind.ts";
import { CommandRefusedError } from "../../../domain/kernel/aggregate/refusal.ts";
import { isSame } from "../../../domain/kernel/json.ts";
import { asJson } from "../../../services/kernel/jobs/failures.ts";

type WrittenEvent<One extends AnyAggregate> = Written<One["declaration"]["events"]>;

/** An event as an earlier version of the aggregate stored it. It is upcast before use. */
export type OldEvent = Readonly<{ type: string; $version: number; [field: string]: unknown }>;

/**
 * Who sends the command, where and when. Default: `owner`, to the id `1` in the scope `default`, at the start of 2030.
 */
export type SpecContext = Partial<Readonly<{ scope: string; id: string; actor: string; now: string }>>;

/**
 * Assertions about a command's outcome. Each compares all of it, in order, and throws an `AssertionError` if it
 * differs.
 */
export type AggregateOutcome<One extends AnyAggregate> = Readonly<{
  /**
   * Checks the events that the command produced. Without arguments, it checks that it was accepted and produced none.
   */
  thenEvents(...events: readonly WrittenEvent<One>[]): AggregateOutcome<One>;
  /** Checks the aggregate's state after the command. */
  thenState(state: StateOf<One>): AggregateOutcome<One>;
  /** Checks that the command was refused with this code. */
  thenRefused(code: string): void;
}>;

export const SPEC_ACTOR = "owner";
export const SPEC_TIME = "2030-01-01T00:00:00.000Z";

export function expectSame(actual: unknown, expected: unknown): void {
  if (!isSame(actual, expected)) throw new AssertionError({ actual, expected, operator: "deepStrictEqual" });
}

/**
 * Tests an aggregate without a host: `given(aggregate, ...past).when(command).thenEvents(...)`. It validates everything
 * that a host validates.
 */
export function given<One extends AnyAggregate>(
  aggregate: One,
  ...past: readonly (WrittenEvent<NoInfer<One>> | OldEvent)[]
) {
  const kind = aggregateKind(aggregate);
  const after = (start: AggregateState | null, events: readonly StoredEvent[]) => events.reduce(kind.evolve, start);
  const before = after(
    null,
    past.map((event) => ("$version" in event ? (event as OldEvent) : toStored(aggregate, event))),
  );
  const shown = (events: readonly StoredEvent[]) => events.map((event) => fromStored(aggregate, event));

  function decide(command: unknown, context: SpecContext) {
    const { scope = "default", id = "1", actor = SPEC_ACTOR, now = SPEC_TIME } = context;
    const path = aggregatePath({ scope, name: aggregate.name, id });
    const may = { Create: true, Update: true };
    const send = { type: "Send", command, may, isFromProcess: true, isRefusalFinal: false } as const;
    try {
      return deciderOf(kind).decide(before, send, { path, revision: past.length - 1, actor, nowMs: Date.parse(now) });
    } catch (error) {
      if (error instanceof CommandRefusedError) return { refused: error.reason };
      throw error;
    }
  }

  return {
    /** Sends the command, and returns assertions about its outcome. */
    when(command: CommandOf<One>, context: SpecContext = {}): AggregateOutcome<One> {
      const decision = decide(asJson(command, "A command"), context);
      const actual = "events" in decision ? { events: shown(decision.events) } : { refused: decision.refused };
      const outcome: AggregateOutcome<One> = {
        thenEvents(...events) {
          expectSame(actual, { events: shown(events.map((event) => toStored(aggregate, event))) });
          return outcome;
        },
        thenState(state) {
          const reached = "events" in decision && { state: kind.stateOf(after(before, decision.events)?.body ?? null) };
          expectSame(reached || actual, { state });
          return outcome;
        },
        thenRefused: (code) => expectSame(actual, { refused: code }),
      };
      return outcome;
    },
  };
}
