import { LRUCache } from "lru-cache";
import { type Heads, readHeads } from "../../../domain/documents/labelling/heads-file.ts";
import { ENCODERS } from "./packs.ts";

/**
 * A task refers to a partition's heads by `id`. Their `text` is a megabyte or two, so it is sent only to a worker that
 * lacks them.
 */
export type SentHeads = Readonly<{ id: string; text?: string | undefined }>;

/** Heads are derived from personal data and may be erased, so a worker drops them soon after their last use. */
const cache = new LRUCache<string, Heads>({ max: 8, ttl: 30_000, ttlAutopurge: true, updateAgeOnGet: true });

export function learnedHeads({ id, text }: SentHeads): Heads | undefined {
  if (text !== undefined && !cache.has(id)) cache.set(id, readHeads(text, ENCODERS));
  return cache.get(id);
}
