import type { Source } from "./settings.ts";

/** Identifies a problem. `where` is the name of a workload or an app, and contains no spaces. */
export type Signature = Readonly<{ source: Source; where: string; what: string }>;

/** `count` is the number of log lines or pods. */
export type Symptom = Signature & Readonly<{ count: number; lastSeenMs: number }>;

/**
 * `unknown` says why the source could not be read completely. It never quotes the server, and it does not mean that the
 * instance is faulty.
 */
export type Reading = Readonly<{ symptoms?: readonly Symptom[]; unknown?: string | undefined }>;

export const RENEWAL_DAYS = 7;

/** The problems that the health and ingress checks can report. */
export const ADDRESS_FAULTS = {
  health: { unready: "is not ready" },
  ingress: {
    serverError: "answers with a server error",
    noRoute: "has no route",
    expired: "has a certificate that has expired",
    expiring: `has a certificate that ends within ${RENEWAL_DAYS} days`,
    misnamed: "has a certificate for another name",
  },
} as const;

export const keyOf = ({ source, where, what }: Signature): string => `${source} ${where} ${what}`;

/** Adds a symptom to those of its signature. */
export function tally(all: Map<string, Symptom>, symptom: Symptom): void {
  const { count = 0, lastSeenMs = 0 } = all.get(keyOf(symptom)) ?? {};
  all.set(keyOf(symptom), {
    ...symptom,
    count: count + symptom.count,
    lastSeenMs: Math.max(lastSeenMs, symptom.lastSeenMs),
  });
}

/** External names appear in titles, so only harmless characters are allowed. */
export const plainName = (name: string | undefined): string =>
  name && /^[\w./-]{1,100}$/.test(name) ? name : "unnamed";
