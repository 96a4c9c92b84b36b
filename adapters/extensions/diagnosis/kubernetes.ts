import { z } from "zod";
import { type Pod, podSchema, symptomsOf } from "../../../domain/extensions/diagnosis/pods.ts";
import type { Instruments } from "../../../services/extensions/diagnosis/instruments.ts";
import { HeddleError } from "../../kernel/public.ts";
import { askFor } from "./request.ts";

const podList = z.object({ metadata: z.object({ continue: z.string().optional() }), items: z.array(podSchema) });

export const pods: Instruments["pods"] = async (settings, { sinceMs, nowMs, signal }) => {
  const path = `/api/v1/namespaces/${settings.namespace}/pods`;
  const all: Pod[] = [];
  let next: string | undefined;
  do {
    const query = { labelSelector: settings.selector, limit: "100", continue: next };
    const { metadata, items } = await askFor(podList, settings, { path, query, signal });
    all.push(...items);
    next = metadata.continue;
  } while (next);
  // A misspelt namespace looks the same as an empty one.
  if (all.length === 0)
    throw new HeddleError("Unavailable", "There are no such pods. Check the namespace and the selector.");
  return { symptoms: symptomsOf(all, sinceMs, nowMs), throughMs: nowMs, extent: `Pods: ${all.length}.` };
};

/** As `kubectl rollout restart` does. */
export const restart: Instruments["restart"] = async (settings, deployment, at, signal) => {
  await askFor(z.object({ kind: z.literal("Deployment") }), settings, {
    path: `/apis/apps/v1/namespaces/${settings.namespace}/deployments/${deployment}`,
    headers: { "content-type": "application/merge-patch+json" },
    patch: JSON.stringify({
      spec: { template: { metadata: { annotations: { "kubectl.kubernetes.io/restartedAt": at } } } },
    }),
    signal,
  });
};
