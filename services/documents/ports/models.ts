import type { Labels, Span } from "../../../domain/documents/document/labels.ts";
import type { Picture } from "../../../domain/documents/document/picture.ts";
import type { FoundName } from "../../../domain/documents/labelling/spans.ts";

/** The unit-length vector of a stretch of text that fits the embedding model. */
export type EmbeddedWindow = Readonly<{ span: Span; vector: Float32Array }>;

export type DownloadProgress = Readonly<{ model: string; receivedBytes: number; totalBytes: number }>;

export const DEFAULT_PACK = "generic";

export type PackFacts = Readonly<{
  /** The shape of the ids by which documents refer to one another. */
  referencePattern?: string | undefined;
  /** The description of each role, by its name. */
  roles: Readonly<Record<string, string>>;
}>;

/**
 * Nothing is loaded before its first use, and no work runs on the caller's thread. A result depends on its own
 * text alone. A model that cannot be had rejects with `Unavailable` and a message that says what to do.
 */
export interface Models {
  /** Vectors are comparable only when they come from the same model. */
  readonly embeddingModel: string;

  /**
   * Checks the pack, and fetches what labelling with it and embedding need, unless that is cached. A pack is the
   * name of one that ships with Heddle, or the absolute path of a folder; a bad one is an `InvalidArgument`.
   */
  prepare(pack: string, onProgress: (progress: DownloadProgress) => void): Promise<PackFacts>;

  /** For each text, windows that cover all its words; none for a blank text. Spans are relative to that text. */
  embed(texts: readonly string[]): Promise<readonly (readonly EmbeddedWindow[])[]>;

  /** Goes ahead of waiting `embed` and `label` calls, and loads the embedding model alone. */
  embedQuery(query: string): Promise<Float32Array>;

  /** Labels the text to its end, however long it is. With `names`, it judges those and looks for no others. */
  label(text: string, pack: string, names?: readonly FoundName[]): Promise<Labels>;

  /** Takes a thumbnail that the extractor made. Its model is fetched only now. */
  describePicture(jpeg: Uint8Array): Promise<Picture>;

  close(): Promise<void>;
}

/** Makes one request of a remote model. Whoever supplies it decides what a failure means. */
export type Ask = <Answer>(request: (signal: AbortSignal | undefined) => Promise<Answer>) => Promise<Answer>;

/** In the order in which they are laid over the local models. */
export const REMOTE_KINDS = ["heddle", "embeddings", "ner", "chat", "vision"] as const;

/** A model in another process, which takes over some of the work. */
export interface RemoteModel {
  readonly name: string;
  readonly kind: (typeof REMOTE_KINDS)[number];
  readonly region: string | undefined;

  /** The same models, with this one doing its part. No error of a request quotes what was sent or answered. */
  over(models: Models, ask: Ask): Models;

  /** Sends a trivial request that holds nobody's data, and rejects with the reason if the model cannot serve it. */
  check(signal?: AbortSignal): Promise<void>;
}
