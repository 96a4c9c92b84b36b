import { z } from "zod";
import { SETTLE_MINUTES } from "./settings.ts";
import { plainName, type Symptom, tally } from "./symptom.ts";

const CRASHES_MIN = 3;

const state = z.object({
  waiting: z.object({ reason: z.string().optional() }).optional(),
  terminated: z.object({ reason: z.string().optional(), finishedAt: z.string().nullish() }).optional(),
});

const containers = z
  .array(
    z.object({
      ready: z.boolean(),
      restartCount: z.number(),
      state: state.prefault({}),
      lastState: state.prefault({}),
    }),
  )
  .default([]);

export const podSchema = z.object({
  metadata: z.object({
    name: z.string(),
    creationTimestamp: z.string(),
    deletionTimestamp: z.string().optional(),
    labels: z.record(z.string(), z.string()).default({}),
    ownerReferences: z.array(z.object({ name: z.string() })).default([]),
  }),
  status: z.object({
    phase: z.string().optional(),
    conditions: z
      .array(z.object({ type: z.string(), status: z.string(), lastTransitionTime: z.string().nullish() }))
      .default([]),
    initContainerStatuses: containers,
    containerStatuses: containers,
  }),
});

export type Pod = z.output<typeof podSchema>;

/** The workload's name, which is the same for every pod and every rollout of a Deployment. */
function workloadOf({ metadata: { name, labels, ownerReferences } }: Pod): string {
  return plainName((ownerReferences[0]?.name ?? name).replace(`-${labels["pod-template-hash"]}`, ""));
}

/** Returns a pod's root problem without its side effects. A pod that is starting, stopping or finished has none. */
function troubleOf(
  { metadata, status }: Pod,
  sinceMs: number,
  nowMs: number,
): Pick<Symptom, "what" | "lastSeenMs"> | undefined {
  if (metadata.deletionTimestamp || !["Pending", "Running"].includes(status.phase ?? "")) return undefined;
  const now = (what: string) => ({ what, lastSeenMs: nowMs });
  for (const { ready, restartCount, state, lastState } of [
    ...status.initContainerStatuses,
    ...status.containerStatuses,
  ]) {
    const waitsFor = state.waiting?.reason ?? "";
    const end = state.terminated ?? lastState.terminated;
    const endedMs = Date.parse(end?.finishedAt ?? "");
    const isLooping = waitsFor === "CrashLoopBackOff" || (!ready && restartCount >= CRASHES_MIN && endedMs >= sinceMs);
    if (end?.reason === "OOMKilled" && isLooping) return now("OOMKilled");
    if (end?.reason === "OOMKilled" && endedMs >= sinceMs) return { what: "OOMKilled", lastSeenMs: endedMs };
    if (isLooping) return now("CrashLoopBackOff");
    // A pod that cannot pull its image alternates between two reasons, so both are reported as one.
    if (/Image/.test(waitsFor)) return now("ImagePullBackOff");
    if (/^\w+Error$/.test(waitsFor)) return now(waitsFor);
  }
  const hasLongLacked = (wanted: string) =>
    status.conditions.some(
      ({ type, status, lastTransitionTime }) =>
        type === wanted &&
        status === "False" &&
        nowMs - Date.parse(lastTransitionTime ?? metadata.creationTimestamp) > SETTLE_MINUTES * 60_000,
    );
  if (hasLongLacked("PodScheduled")) return now("Unschedulable");
  return hasLongLacked("Ready") ? now("NotReady") : undefined;
}

/** Ignores containers that terminated before `sinceMs`. */
export function symptomsOf(pods: readonly Pod[], sinceMs: number, nowMs: number): readonly Symptom[] {
  const all = new Map<string, Symptom>();
  for (const pod of pods) {
    const trouble = troubleOf(pod, sinceMs, nowMs);
    if (trouble) tally(all, { source: "pods", where: workloadOf(pod), count: 1, ...trouble });
  }
  return [...all.values()];
}
