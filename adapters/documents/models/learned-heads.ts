import { LRUCache } from "lru-cache";
import { type Heads, readHeads } from "../../../domain/documents/labelling/heads-file.ts";
import { ENCODERS } from "./packs.ts";

/** A task names a partition's heads. It carries them, a megabyte or two, only to a worker that has said it lacks them. */
export type SentHeads = Readonly<{ id: string; text?: string | undefined }>;

/** They are derived from personal data and may be erased, so a worker lets go of them soon after their last use. */
const atHand = new LRUCache<string, Heads>({ max: 8, ttl: 30_000, ttlAutopurge: true, updateAgeOnGet: true });

export function learnedHeads({ id, text }: SentHeads): Heads | undefined {
  if (text !== undefined && !atHand.has(id)) atHand.set(id, readHeads(text, ENCODERS));
  return atHand.get(id);
}
