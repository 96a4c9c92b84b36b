import type { Source } from "./settings.ts";

/** What tells one trouble from another. `where` is a workload or an app, and has no space. */
export type Signature = Readonly<{ source: Source; where: string; what: string }>;

/** `count` is of lines or pods. */
export type Symptom = Signature & Readonly<{ count: number; lastSeenMs: number }>;

/** `unknown` says why the source could not be read, in Heddle's own words. It is no evidence of a fault. */
export type Reading = Readonly<{ symptoms: readonly Symptom[] }> | Readonly<{ unknown: string }>;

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

/** A name from outside goes into titles, so it must be one that can do nothing there. */
export const plainName = (name: string | undefined): string =>
  name && /^[\w./-]{1,100}$/.test(name) ? name : "unnamed";
