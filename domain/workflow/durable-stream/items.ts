import { emit, nothing, refuse } from "../../kernel/decider.ts";
import type { Json } from "../../kernel/json.ts";
import { deletable } from "../../kernel/node/deletable.ts";
import { builtIn } from "../../kernel/node/node.ts";

// A durable stream uses three kinds of node: items, key notes and a subscription. Until it is deleted, the items node
// has one event per item and no others, so an item can be found without a scan. The subscription is a separate node, so
// producers never conflict with the subscriber.

export const DURABLE_CATEGORY = "durable";

export const durableStreamPath = (owner: string, family: string): string => `${owner}/_DurableStream/${family}`;

/** Enough to cover the appends that can happen while one caller is searching for its key. */
export const KEYS_KEPT = 256;

type Keyed = Readonly<{ key: string; sequence: number }>;

export type Items = Readonly<{
  last: number;
  /** The latest keys, oldest first. */
  keys: readonly Keyed[];
  /** Items up to this one may have keys that are no longer kept. */
  forgottenThrough: number;
}>;

export type ItemsCommand =
  | { type: "Append"; value: Json }
  /** The caller has made sure that no item up to `absentThrough` has the key. */
  | { type: "AppendOnce"; value: Json; key: string; absentThrough: number };

export type ItemAppended = { type: "ItemAppended"; sequence: number; value: Json; key?: string };

const NO_ITEMS: Items = { last: 0, keys: [], forgottenThrough: 0 };

export const sequenceOfKey = (items: Items | null, key: string): number | undefined =>
  items?.keys.find((kept) => kept.key === key)?.sequence;

function evolve(state: Items | null, { sequence, key }: ItemAppended): Items {
  const items = state ?? NO_ITEMS;
  if (key === undefined) return { ...items, last: sequence };
  const keys = [...items.keys, { key, sequence }];
  const forgotten = keys.length > KEYS_KEPT ? keys.shift() : undefined;
  return { last: sequence, keys, forgottenThrough: forgotten?.sequence ?? items.forgottenThrough };
}

const listed = builtIn({
  nodeType: "DurableStream",
  paths: /\/_DurableStream\/[^/]+$/,
  evolveListed: (_, { sequence }: ItemAppended) => ({ last: sequence }),
});

export const durableItems = deletable<Items, ItemsCommand, ItemAppended>({
  category: DURABLE_CATEGORY,
  // Items are deleted before the checkpoint, or they would be delivered again.
  isDeletedFirst: true,
  ...listed,
  body: ({ last }) => listed.body({ last }),
  evolve,

  decide(state, command, { path }) {
    const { last, forgottenThrough } = state ?? NO_ITEMS;
    const appended = { type: "ItemAppended", sequence: last + 1, value: command.value } as const;
    if (command.type === "Append") return emit(appended);
    const { key, absentThrough } = command;
    if (sequenceOfKey(state, key) !== undefined) return nothing;
    if (absentThrough < forgottenThrough)
      return refuse("Conflict", `${path} has received more items in the meantime. Search for the key again.`);
    return emit({ ...appended, key });
  },
});

/** Written before a keyed item is appended. If that item exists, its sequence number is greater than `after`. */
export type KeyNote = Readonly<{ after: number }>;
type KeyNoted = { type: "KeyNoted" } & KeyNote;

export const keyNotePath = (stream: string, keyHash: string): string => `${stream}/_Key/${keyHash}`;

const evolveNote = (_: KeyNote | null, { after }: KeyNoted): KeyNote => ({ after });

/** Stores a key, so that a duplicate is still detected after the key has left the stream's state. */
export const keyNote = deletable<KeyNote, { type: "Note" } & KeyNote, KeyNoted>({
  category: DURABLE_CATEGORY,
  ...builtIn({
    nodeType: "DurableStreamKey",
    paths: /\/_DurableStream\/[^/]+\/_Key\/[^/]+$/,
    evolveListed: evolveNote,
  }),
  evolve: evolveNote,
  decide: (note, { after }) => (note ? nothing : emit({ type: "KeyNoted", after })),
});
