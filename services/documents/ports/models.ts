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
  /** Changes whenever the description of a picture may. A model that writes captions has none. */
  pictureVersion?: string | undefined;
  /** The description of each role, by its name. */
  roles: Readonly<Record<string, string>>;
}>;

/**
 * Models load on first use, and never run on the caller's thread. A result depends only on its own text. A model that
 * is unavailable rejects with `Unavailable` and a message that says what to do.
 */
export interface Models {
  /** Vectors are comparable only when they come from the same model. */
  readonly embeddingModel: string;

  /**
   * Checks the pack, and downloads any missing models for labelling and embedding. A pack is the name of one that ships
   * with Heddle, or the absolute path of a folder. An invalid pack rejects with `InvalidArgument`.
   */
  prepare(pack: string, onProgress: (progress: DownloadProgress) => void): Promise<PackFacts>;

  /** For each text, windows that cover all its words; none for a blank text. Spans are relative to that text. */
  embed(texts: readonly string[]): Promise<readonly (readonly EmbeddedWindow[])[]>;

  /** Takes priority over waiting `embed` and `label` calls, and loads only the embedding model. */
  embedQuery(query: string): Promise<Float32Array>;

  /** Labels the whole text, however long it is. With `names`, it classifies those and looks for no others. */
  label(text: string, pack: string, names?: readonly FoundName[]): Promise<Labels>;

  /** Takes a thumbnail from the extractor. The picture model is downloaded on the first call. */
  describePicture(jpeg: Uint8Array, pack: string): Promise<Picture>;

  close(): Promise<void>;
}

/** Sends one request to a remote model. The implementation decides how to handle a failure. */
export type Ask = <Answer>(request: (signal: AbortSignal | undefined) => Promise<Answer>) => Promise<Answer>;

/** The order in which remote models wrap the local ones. */
export const REMOTE_KINDS = ["heddle", "embeddings", "ner", "chat", "vision"] as const;

/** A model in another process, which takes over some of the work. */
export interface RemoteModel {
  readonly name: string;
  readonly kind: (typeof REMOTE_KINDS)[number];
  readonly region: string | undefined;

  /** Wraps the models, so that this one does its part of the work. Its errors never quote a request or a response. */
  over(models: Models, ask: Ask): Models;

  /** Sends a trivial request without user data, and rejects with the reason if the model cannot serve it. */
  check(signal?: AbortSignal): Promise<void>;
}
