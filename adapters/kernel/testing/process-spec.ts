import { AssertionError } from "node:assert";
import { aggregatePath } from "../../../domain/kernel/aggregate/address.ts";
import type { AnyAggregate, Written } from "../../../domain/kernel/aggregate/definition.ts";
import { toStored } from "../../../domain/kernel/aggregate/events.ts";
import type { Recorded } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { copyOf } from "../../../services/kernel/jobs/failures.ts";
import { keyOf, type ProcessDefinition, reactedOf } from "../../../services/kernel/process-definitions/definition.ts";
import type { Effect } from "../../../services/kernel/process-definitions/effects.ts";
import { laneOf } from "../../../services/kernel/process-definitions/reaction-job.ts";
import { expectSame, SPEC_ACTOR, SPEC_TIME } from "./aggregate-spec.ts";

/** Describes an event of one aggregate, for use with `givenProcess`. */
export const happened = <One extends AnyAggregate>(
  aggregate: One,
  scope: string,
  id: string,
  event: Written<NoInfer<One>["declaration"]["events"]>,
): Recorded => ({
  path: aggregatePath({ scope, name: aggregate.name, id }),
  revision: 0,
  event: toStored(aggregate, event),
  envelope: { actor: SPEC_ACTOR, at: SPEC_TIME, correlation: "spec", schemaVersion: 1 },
});

/** Assertions about how a process reacts to an event. */
export type ProcessOutcome = Readonly<{
  /** Checks the effects that the process asks for. Without arguments, it checks that there are none. */
  thenEffects(...effects: readonly Effect[]): ProcessOutcome;
  /** Refuses the process's first command with this code, so that you can check its reaction. */
  whenRefused(code: string, message?: string): Pick<ProcessOutcome, "thenEffects">;
}>;

function outcomeOf(effects: readonly Effect[], whenRefused: ProcessOutcome["whenRefused"]): ProcessOutcome {
  const outcome: ProcessOutcome = {
    whenRefused,
    thenEffects(...expected) {
      expectSame(effects, expected);
      return outcome;
    },
  };
  return outcome;
}

function noRefusal(): never {
  throw new AssertionError({
    message: "whenRefused needs a process that sent a command and has a `refused` handler for it.",
  });
}

/** Tests a process without a host: `givenProcess(process, ...past).when(event).thenEffects(...)`. */
export function givenProcess(process: ProcessDefinition, ...past: readonly Recorded[]) {
  function react(states: Map<string, Json>, recorded: Recorded): ProcessOutcome {
    for (const subscription of process.subscriptions.filter(({ isSelection }) => isSelection)) {
      const [event] = subscription.reaction.react(recorded);
      if (!event) continue;
      const { handler } = subscription;
      const lane = laneOf(process, event.path, keyOf(subscription, event));
      const { state, effects } = reactedOf(process, handler.react(event, copyOf(states.get(lane) ?? process.initial)));
      states.set(lane, state);
      return outcomeOf(effects, (code, message = "") => {
        const effect = effects.find((one) => one.type === "SendCommand");
        if (!effect || !handler.refused) return noRefusal();
        const returned = handler.refused(event, { code, message, effect }, copyOf(state));
        return outcomeOf(reactedOf(process, returned).effects, noRefusal);
      });
    }
    return outcomeOf([], noRefusal);
  }

  if (!process.subscriptions.every(({ isSelection }) => isSelection)) {
    throw new HeddleError(
      "InvalidArgument",
      `${process.name} follows changes to nodes, which givenProcess cannot simulate. Test it on a mesh.`,
    );
  }
  return {
    /** Delivers the event, and returns assertions about the reaction. */
    when(event: Recorded): ProcessOutcome {
      const states = new Map<string, Json>();
      for (const recorded of past) react(states, recorded);
      return react(states, event);
    },
  };
}
