import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Call } from "../../../domain/extensions/spec-kit/scenario.ts";
import { hasCode, messageOf, parseArgument } from "../../kernel/public.ts";
import type { TestSystem } from "./test-system.ts";

/** Retries until the check stops throwing, or until the scenario's `patienceMs` has passed. */
export type Eventually = <Value>(check: () => Promise<Value>) => Promise<Value>;

export type Verb = (system: TestSystem, given: unknown, eventually: Eventually) => Promise<unknown>;

/** An action runs once. A check throws if its condition is not met, and is retried. */
export type Vocabulary = Readonly<{
  actions?: Readonly<Record<string, Verb>>;
  checks?: Readonly<Record<string, Verb>>;
}>;

/** Defines an action that scenarios call with `do`. `shape` describes its arguments. It runs once. */
export const defineAction =
  <Shape extends z.ZodRawShape>(
    shape: Shape,
    act: (system: TestSystem, given: z.output<z.ZodObject<Shape>>, eventually: Eventually) => unknown,
  ): Verb =>
  async (system, given, eventually) =>
    act(system, parseArgument(z.strictObject(shape), given, "The call"), eventually);

/**
 * Defines a check that scenarios call with `expect`. It is retried until it stops throwing or `patienceMs` has passed.
 */
export const defineCheck = <Shape extends z.ZodRawShape>(
  shape: Shape,
  check: (system: TestSystem, given: z.output<z.ZodObject<Shape>>) => unknown,
): Verb => defineAction(shape, (system, given, eventually) => eventually(async () => check(system, given)));

/** Throw this from a check that can never pass, so that its step fails at once instead of being retried. */
export class Hopeless extends Error {
  override readonly name = "Hopeless";
}

const RETRY_INTERVAL_MS = 10;

const common = z.looseObject({
  do: z.string().optional(),
  expect: z.string().optional(),
  /** The call passes only if it is refused with this code. */
  refused: z.string().optional(),
  /** The clock advances by this much after each failed try. */
  tickMs: z.number().min(0).default(0),
  /** Overrides the scenario's `patienceMs`, for a call that waits for slow work. */
  patienceMs: z.number().min(0).optional(),
});

function retrying({ clock }: TestSystem, patienceMs: number, tickMs: number): Eventually {
  return async (check) => {
    for (const deadline = performance.now() + patienceMs; ; await sleep(RETRY_INTERVAL_MS)) {
      // The last try starts after the deadline, so that one slow try cannot use up all the time.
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
    await verb(system, given, retrying(system, patienceMs, tickMs));
  } catch (error) {
    if (refused !== undefined && hasCode(error, refused)) return;
    throw new Error(`${name}: ${messageOf(error)}`);
  }
  if (refused !== undefined) throw new Error(`${name}: It was accepted, and not refused with ${refused}.`);
}
