import type { Endpoint, KubernetesSettings, LokiSettings } from "../../../domain/extensions/diagnosis/settings.ts";
import type { Symptom } from "../../../domain/extensions/diagnosis/symptom.ts";

/** `sinceMs` is how far the source has been read. */
export type Look = Readonly<{ sinceMs: number; nowMs: number; signal: AbortSignal }>;

/** `throughMs` is where the next look starts. `extent` says for people what was read, and `unknown` why not all was. */
export type Seen = Readonly<{ symptoms: readonly Symptom[]; throughMs: number; extent: string; unknown?: string }>;

/** Each throws a `HeddleError` if it could not find out. Its message holds none of the server's words. */
export type Instruments = Readonly<{
  pods(settings: KubernetesSettings, look: Look): Promise<Seen>;
  health(endpoint: Endpoint, look: Look): Promise<Seen>;
  ingress(endpoint: Endpoint, look: Look): Promise<Seen>;
  logs(settings: LokiSettings, look: Look): Promise<Seen>;
  /** With the same time again, it changes nothing. */
  restart(settings: KubernetesSettings, deployment: string, at: string, signal: AbortSignal): Promise<void>;
}>;
