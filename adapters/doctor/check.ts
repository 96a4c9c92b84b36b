import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../domain/kernel/errors.ts";
import type { HostOptions } from "../../services/kernel/modules/options.ts";

/** `broken` keeps a host from starting or from doing its work. `warning` does not, or not yet. */
export type Verdict =
  Readonly<{ status: "ok"; detail: string }> | Readonly<{ status: "warning" | "broken"; detail: string; mend: string }>;

export type Check = Readonly<{ check: string }> & Verdict;

/** It opens no host, and writes and downloads nothing. `data` is the path of the data folder. */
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

export const ok = (detail: string): Verdict => ({ status: "ok", detail });
export const warning = (detail: string, mend: string): Verdict => ({ status: "warning", detail, mend });
export const broken = (detail: string, mend: string): Verdict => ({ status: "broken", detail, mend });

/** How long a server may stay silent. All are asked at once. */
export const PATIENCE_MS = 3_000;

/** If `examine` throws, the thing is broken, and `mend` says what to do. Its errors must hold no secret. */
export async function check(name: string, mend: string, examine: () => Verdict | Promise<Verdict>): Promise<Check> {
  try {
    return { check: name, ...(await examine()) };
  } catch (error) {
    return { check: name, ...broken(messageOf(error), mend) };
  }
}

/** For a client that takes no time limit. It goes on in the background. */
export const inTime = <Answer>(asked: Promise<Answer>): Promise<Answer> =>
  Promise.race([
    asked,
    sleep(PATIENCE_MS, undefined, { ref: false }).then(() =>
      Promise.reject(new Error(`No answer within ${PATIENCE_MS} ms.`)),
    ),
  ]);
