import type { Endpoint, KubernetesSettings, LokiSettings } from "../../../domain/extensions/diagnosis/settings.ts";
import type { Symptom } from "../../../domain/extensions/diagnosis/symptom.ts";

/** `sinceMs` is the time up to which the source has already been read. */
export type Look = Readonly<{ sinceMs: number; nowMs: number; signal: AbortSignal }>;

/**
 * `throughMs` is where the next read starts. `extent` describes what was read, and `unknown` says why it is incomplete.
 */
export type Seen = Readonly<{ symptoms: readonly Symptom[]; throughMs: number; extent: string; unknown?: string }>;

/** Each method throws a `HeddleError` if it cannot read its source. The message never quotes the server. */
export type Instruments = Readonly<{
  pods(settings: KubernetesSettings, look: Look): Promise<Seen>;
  health(endpoint: Endpoint, look: Look): Promise<Seen>;
  ingress(endpoint: Endpoint, look: Look): Promise<Seen>;
  logs(settings: LokiSettings, look: Look): Promise<Seen>;
  /** Restarts a Deployment. Repeating the call with the same `at` has no effect. */
  restart(settings: KubernetesSettings, deployment: string, at: string, signal: AbortSignal): Promise<void>;
}>;
