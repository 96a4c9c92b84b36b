import { z } from "zod";
import { joinAlike } from "./log-signatures.ts";
import { type Remedy, SETTLE_MINUTES, type Settings, SOURCES, type Source } from "./settings.ts";
import { keyOf, type Reading, type Symptom } from "./symptom.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

const FINDINGS_PER_PASS_MAX = 20;
/** Once this many signatures are filed and still active, no more are filed from logs. */
const FILED_MAX = 200;
/** A problem that returns after this many days is filed as new. */
const QUIET_DAYS = 7;
export const BLIND_MINUTES_MAX = 60;

/** The state that each diagnosis pass leaves for the next. */
export const memorySchema = z.object({
  /** By signature, the day on which it was last seen. */
  filed: z.record(z.string(), z.number()).default({}),
  /** The signatures that the last pass saw at the health or ingress URL. */
  suspects: z.array(z.string()).default([]),
  appliedMs: z.record(z.string(), z.number()).default({}),
  blindSinceMs: z.partialRecord(z.enum(SOURCES), z.number()).default({}),
  readThroughMs: z.partialRecord(z.enum(SOURCES), z.number()).default({}),
});

export type Memory = z.output<typeof memorySchema>;

/** `despite` names the remedy that did not help. `unknown` is why a source has long been unreadable. */
export type Trouble = Symptom & Readonly<{ despite?: string; unknown?: string }>;

export type Plan = Readonly<{
  file: readonly Trouble[];
  /** The names of the remedies to apply. */
  apply: readonly string[];
  /** Signatures that were filed before, and seen again. */
  known: readonly string[];
  /** How many new signatures exceeded the limits. They can be filed when they are seen again. */
  overflow: number;
  suspects: readonly string[];
  blindSinceMs: Memory["blindSinceMs"];
}>;

export type Readings = Partial<Record<Source, Reading>>;

const dayOf = (ms: number): number => Math.floor(ms / DAY_MS);

const stillFiled = ({ filed }: Memory, nowMs: number): readonly string[] =>
  Object.entries(filed).flatMap(([key, day]) => (dayOf(nowMs) - day <= QUIET_DAYS ? [key] : []));

function joined(symptoms: readonly Symptom[], filed: readonly string[]): readonly Symptom[] {
  return [...new Set(symptoms.map(({ where }) => where))].flatMap((where) => {
    const prefix = keyOf({ source: "logs", where, what: "" });
    const known = filed.flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));
    return joinAlike(
      symptoms.filter((one) => one.where === where),
      known,
    );
  });
}

const treats = ({ when }: Remedy, { source, where, what }: Symptom): boolean =>
  when.source === source && (when.where ?? where) === where && what.toLowerCase().includes(when.contains.toLowerCase());

/**
 * Decides whether each symptom is already known, only suspected, to be remedied or to be filed. An unreadable source
 * never triggers a remedy.
 */
export function plan({ remedies }: Settings, memory: Memory, readings: Readings, nowMs: number): Plan {
  const filed = stillFiled(memory, nowMs);
  const fresh: Trouble[] = [];
  const apply = new Set<string>();
  const known: string[] = [];
  const suspects: string[] = [];
  const blindSinceMs: Memory["blindSinceMs"] = {};

  function consider(trouble: Trouble): void {
    if (filed.includes(keyOf(trouble))) return void known.push(keyOf(trouble));
    const [name, remedy] = Object.entries(remedies).find(([, one]) => !trouble.unknown && treats(one, trouble)) ?? [];
    if (name === undefined || !remedy) return void fresh.push(trouble);
    const appliedMs = Object.hasOwn(memory.appliedMs, name) ? memory.appliedMs[name] : undefined;
    if (appliedMs === undefined || nowMs - appliedMs >= remedy.coolDownMinutes * MINUTE_MS) apply.add(name);
    else if (trouble.lastSeenMs > appliedMs + SETTLE_MINUTES * MINUTE_MS) fresh.push({ ...trouble, despite: name });
  }

  for (const source of SOURCES) {
    const { symptoms = [], unknown } = readings[source] ?? {};
    if (unknown !== undefined) {
      const sinceMs = memory.blindSinceMs[source] ?? nowMs;
      blindSinceMs[source] = sinceMs;
      const blindness = { source, where: source, what: "cannot be read", count: 1, lastSeenMs: nowMs, unknown };
      if (nowMs - sinceMs >= BLIND_MINUTES_MAX * MINUTE_MS) consider(blindness);
    }
    for (const symptom of source === "logs" ? joined(symptoms, filed) : symptoms) {
      // A normal rollout can cause one bad response, so it must be seen twice in a row.
      const isOneAnswer = source === "health" || source === "ingress";
      if (isOneAnswer) suspects.push(keyOf(symptom));
      if (!isOneAnswer || memory.suspects.includes(keyOf(symptom))) consider(symptom);
    }
  }

  // Logs come last, the most frequent first, so that a noisy one cannot crowd out a pod or an outage.
  const isLine = ({ source, unknown }: Trouble) => source === "logs" && !unknown;
  const rank = (trouble: Trouble) => (isLine(trouble) ? trouble.count : Number.MAX_SAFE_INTEGER);
  const file = fresh
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, FINDINGS_PER_PASS_MAX)
    .filter((trouble, at) => !isLine(trouble) || filed.length + at < FILED_MAX);
  return { file, apply: [...apply], known, overflow: fresh.length - file.length, suspects, blindSinceMs };
}

/** Updates a draft in place, so that only the difference is stored. It is idempotent. */
export function remember(memory: Memory, { file, apply, known, suspects, blindSinceMs }: Plan, nowMs: number): void {
  const { filed } = memory;
  for (const key of [...known, ...file.map(keyOf)]) filed[key] = dayOf(nowMs);
  const kept = new Set(stillFiled(memory, nowMs));
  for (const key of Object.keys(filed)) if (!kept.has(key)) delete filed[key];
  for (const name of apply) memory.appliedMs[name] = nowMs;
  memory.suspects = [...suspects];
  memory.blindSinceMs = blindSinceMs;
}
