import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../domain/kernel/errors.ts";
import type { HostOptions } from "../../services/kernel/modules/options.ts";

/** The result of a check. `broken` means that a host cannot start or do its work, and `warning` that it still can. */
export type Verdict =
  Readonly<{ status: "ok"; detail: string }> | Readonly<{ status: "warning" | "broken"; detail: string; mend: string }>;

/** One line of the report of `heddle doctor`: the name of a check, and its result. */
export type Check = Readonly<{ check: string }> & Verdict;

/**
 * A module's checks for `heddle doctor`. They must not open a host, write or download. `data` is the path of the data
 * folder.
 */
export type Checks = (
  given: Readonly<{ options: HostOptions; data: string }>,
) => readonly Promise<Check | readonly Check[]>[];

declare module "../../services/kernel/modules/module.ts" {
  interface Declarations {
    /** Loads its checks for `heddle doctor`, which loads all code before it times any server. */
    readonly checks?: () => Promise<Checks>;
    /** Packages with native code. The doctor checks that those which are installed load. */
    readonly nativeLibraries?: readonly string[];
  }
}

/** The result of a check that passed. `detail` says what it found. */
export const ok = (detail: string): Verdict => ({ status: "ok", detail });
/** The result of a check that found a problem which does not stop a host. `mend` says how to fix it. */
export const warning = (detail: string, mend: string): Verdict => ({ status: "warning", detail, mend });
/** The result of a check that failed, which makes `heddle doctor` exit with 1. `mend` says how to fix it. */
export const broken = (detail: string, mend: string): Verdict => ({ status: "broken", detail, mend });

/** How long each server has to answer. All servers are checked in parallel. */
export const PATIENCE_MS = 3_000;

/**
 * Runs one named check. If `examine` throws, the check is `broken`, and `mend` says how to fix it. The error's message
 * is printed, so it must not contain a secret.
 */
export async function check(name: string, mend: string, examine: () => Verdict | Promise<Verdict>): Promise<Check> {
  try {
    return { check: name, ...(await examine()) };
  } catch (error) {
    return { check: name, ...broken(messageOf(error), mend) };
  }
}

/** Adds a timeout to a client that has none. The request itself continues in the background. */
export const inTime = <Answer>(asked: Promise<Answer>): Promise<Answer> =>
  Promise.race([
    asked,
    sleep(PATIENCE_MS, undefined, { ref: false }).then(() =>
      Promise.reject(new Error(`No answer within ${PATIENCE_MS} ms.`)),
    ),
  ]);
