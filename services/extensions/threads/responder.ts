import type { Message, Usage } from "../../../domain/extensions/thread/thread.ts";
import type { JobContext, RunPolicy } from "../../kernel/public.ts";

export type Round = Readonly<{
  thread: string;
  /** All that comes before the response. */
  messages: readonly Message[];
  /** It runs as the thread's creator, and its `signal` aborts on a cancel. */
  job: JobContext;
  /** Adds to the response. Readers see it within a moment. */
  write(text: string): void;
  /**
   * Starts a thread under this one, once for this name, and parks until it has answered. When the round resumes,
   * the responder runs from the top and writes its response afresh, and this gives that answer.
   */
  delegate(name: string, text: string, options?: Readonly<{ responder?: string }>): Promise<string>;
}>;

/** Answers the rounds of threads. Pass it to `openMesh` in `responders`, under a name. */
export interface Responder extends RunPolicy {
  /** For one that sends threads to another machine. It answers only where a partition's residency allows the region. */
  readonly remote?: Readonly<{ region: string | undefined }>;
  // biome-ignore lint/suspicious/noConfusingVoidType: a responder with nothing to report returns void.
  respond(round: Round): Promise<Usage | void>;
}

export const DEFAULT_RESPONDER = "default";

export const roundJobType = (responder: string): string => `heddle.round.${responder}`;
