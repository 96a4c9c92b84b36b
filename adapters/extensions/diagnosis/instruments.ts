import { z } from "zod";
import { ADDRESS_FAULTS, RENEWAL_DAYS } from "../../../domain/extensions/diagnosis/symptom.ts";
import type { Instruments, Seen } from "../../../services/extensions/diagnosis/instruments.ts";
import { pods, restart } from "./kubernetes.ts";
import { logs } from "./loki.ts";
import { ask, NoAnswer, parseJson, refusal } from "./request.ts";

const { health: HEALTH, ingress: INGRESS } = ADDRESS_FAULTS;

/** These errors are always the server's fault. An unknown CA is not listed, because it may only be missing here. */
const BAD_CERTIFICATES: Readonly<Record<string, string>> = {
  CERT_HAS_EXPIRED: INGRESS.expired,
  ERR_TLS_CERT_ALTNAME_INVALID: INGRESS.misnamed,
};

const seen = (source: "health" | "ingress", what: string | undefined, nowMs: number): Seen => ({
  symptoms: what ? [{ source, where: source, what, count: 1, lastSeenMs: nowMs }] : [],
  throughMs: nowMs,
  extent: `It ${what ?? "is well"}.`,
});

const health: Instruments["health"] = async (endpoint, { nowMs, signal }) => {
  const { status, body } = await ask(endpoint, { signal });
  if (status >= 300 && status < 500) throw refusal(status);
  // Heddle's own /health returns 200 whenever the process is running, so check the body too.
  const isUnready = status >= 500 || parseJson(z.object({ ready: z.literal(false) }), body);
  return seen("health", isUnready ? HEALTH.unready : undefined, nowMs);
};

const ingress: Instruments["ingress"] = async (endpoint, { nowMs, signal }) => {
  try {
    const { status, certifiedUntilMs = Number.POSITIVE_INFINITY } = await ask(endpoint, { signal });
    // One outage can return 502, 503 and 504 in turn, so they count as one symptom.
    if (status >= 500) return seen("ingress", INGRESS.serverError, nowMs);
    if (status === 404) return seen("ingress", INGRESS.noRoute, nowMs);
    const endsSoon = certifiedUntilMs - nowMs < RENEWAL_DAYS * 86_400_000;
    return seen("ingress", endsSoon ? INGRESS.expiring : undefined, nowMs);
  } catch (error) {
    const what = error instanceof NoAnswer && BAD_CERTIFICATES[error.reason];
    if (what) return seen("ingress", what, nowMs);
    throw error;
  }
};

export const instruments: Instruments = { pods, health, ingress, logs, restart };
