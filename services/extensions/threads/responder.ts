import type { Message, Usage } from "../../../domain/extensions/thread/thread.ts";
import type { JobContext, RunPolicy } from "../../kernel/public.ts";

/** What a responder receives in order to write one response. */
export type Round = Readonly<{
  /** The thread's path. */
  thread: string;
  /** The messages that come before this response. */
  messages: readonly Message[];
  /** The round's job. It runs as the thread's creator, and its `signal` aborts if the round is cancelled. */
  job: JobContext;
  /** Appends text to the response. Writes are batched, and saved a few times per second. */
  write(text: string): void;
  /**
   * Starts a child thread, once per `name`, and parks until it has a response. When the round resumes, the responder
   * runs again from the top with an empty response, and this call returns the child's response.
   */
  delegate(name: string, text: string, options?: Readonly<{ responder?: string }>): Promise<string>;
}>;

/** Answers the rounds of threads. Pass it to `openMesh` in `responders`, under a name. */
export interface Responder extends RunPolicy {
  /**
   * Set this if the responder sends threads to another machine. It then answers only in partitions whose residency
   * allows `region`.
   */
  readonly remote?: Readonly<{ region: string | undefined }>;
  /** Writes one response with `round.write`. It may return the model and the token counts that it used. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a responder with nothing to report returns void.
  respond(round: Round): Promise<Usage | void>;
}

export const DEFAULT_RESPONDER = "default";

export const roundJobType = (responder: string): string => `heddle.round.${responder}`;
