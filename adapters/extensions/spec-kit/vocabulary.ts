import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Call } from "../../../domain/extensions/spec-kit/scenario.ts";
import { hasCode, messageOf, parseArgument } from "../../kernel/public.ts";
import type { TestSystem } from "./test-system.ts";

/** Tries again until the check stops throwing, or the scenario's patience is at an end. */
export type Eventually = <Value>(check: () => Promise<Value>) => Promise<Value>;

export type Verb = (system: TestSystem, given: unknown, eventually: Eventually) => Promise<unknown>;

/** An action is done once. A check throws while it does not hold, and is tried again. */
export type Vocabulary = Readonly<{
  actions?: Readonly<Record<string, Verb>>;
  checks?: Readonly<Record<string, Verb>>;
}>;

export const defineAction =
  <Shape extends z.ZodRawShape>(
    shape: Shape,
    act: (system: TestSystem, given: z.output<z.ZodObject<Shape>>, eventually: Eventually) => unknown,
  ): Verb =>
  async (system, given, eventually) =>
    act(system, parseArgument(z.strictObject(shape), given, "The call"), eventually);

export const defineCheck = <Shape extends z.ZodRawShape>(
  shape: Shape,
  check: (system: TestSystem, given: z.output<z.ZodObject<Shape>>) => unknown,
): Verb => defineAction(shape, (system, given, eventually) => eventually(async () => check(system, given)));

/** Throw it from a check that can no longer come true, so that its row is red at once. */
export class Hopeless extends Error {
  override readonly name = "Hopeless";
}

const LOOK_INTERVAL_MS = 10;

const common = z.looseObject({
  do: z.string().optional(),
  expect: z.string().optional(),
  /** The call passes only if it is refused with this code. */
  refused: z.string().optional(),
  /** The clock moves on by this much after each look in vain. */
  tickMs: z.number().min(0).default(0),
  /** In place of the scenario's, for a call that waits for long work. */
  patienceMs: z.number().min(0).optional(),
});

function patiently({ clock }: TestSystem, patienceMs: number, tickMs: number): Eventually {
  return async (check) => {
    for (const deadline = performance.now() + patienceMs; ; await sleep(LOOK_INTERVAL_MS)) {
      // The last look begins after the deadline, so that one slow look cannot use up all the patience.
      const isLast = performance.now() >= deadline;
      try {
        return await check();
      } catch (error) {
        if (isLast || (error instanceof Error && error.name === "Hopeless")) throw error;
      }
      await clock.advance(tickMs);
    }
  };
}

export async function performCall(
  system: TestSystem,
  vocabularies: readonly Vocabulary[],
  call: Call,
  usualPatienceMs: number,
) {
  const parsed = parseArgument(common, call, "The call");
  const { do: action, expect: check, refused, tickMs, patienceMs = usualPatienceMs, ...given } = parsed;
  const name = action ?? check ?? "";
  const verbs = new Map(vocabularies.flatMap((one) => Object.entries((action ? one.actions : one.checks) ?? {})));
  const verb = verbs.get(name);
  if (!verb) throw new Error(`The vocabulary has no ${action ? "action" : "check"} "${name}".`);
  try {
    await verb(system, given, patiently(system, patienceMs, tickMs));
  } catch (error) {
    if (refused !== undefined && hasCode(error, refused)) return;
    throw new Error(`${name}: ${messageOf(error)}`);
  }
  if (refused !== undefined) throw new Error(`${name}: It was accepted, and not refused with ${refused}.`);
}
