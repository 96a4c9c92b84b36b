// No transaction spans streams, so an idempotency key is stored in its command's last event. The state keeps all keys
// packed into a few long strings, because a map would have to be copied for each event.

/** Hashes of an idempotency key, and of the command that came with it. Neither holds a space or a semicolon. */
export type CommandKey = Readonly<{ id: string; fingerprint: string }>;

/** `first` and `last` are the revisions of the command's events. */
export type SpentKey = Readonly<{ fingerprint: string; first: number; last: number }>;

export type SpentKeys = readonly string[];

const CHUNK_LENGTH_MAX = 16_000;

/** Returns the text that is stored in a command's last event. */
export const stampOf = ({ id, fingerprint }: CommandKey, events: number): string => `${id} ${fingerprint} ${events}`;

export function withSpent(keys: SpentKeys, stamp: string, revision: number): SpentKeys {
  const entry = `;${stamp} ${revision}`;
  const open = keys.at(-1);
  return open && open.length < CHUNK_LENGTH_MAX ? [...keys.slice(0, -1), open + entry] : [...keys, entry];
}

export function findSpent(keys: SpentKeys, { id }: CommandKey): SpentKey | undefined {
  for (const chunk of keys) {
    const at = chunk.indexOf(`;${id} `);
    if (at < 0) continue;
    const [, , fingerprint = "", events, last] = chunk.slice(at).split(/[; ]/, 5);
    return { fingerprint, first: Number(last) - Number(events) + 1, last: Number(last) };
  }
  return undefined;
}
