import { AGGREGATE_CATEGORY } from "../../../domain/kernel/aggregate/address.ts";
import type { Refusal } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import type { NodeKind } from "../../../domain/kernel/node/node.ts";
import { plainNode } from "../../../domain/kernel/node/plain-node.ts";
import type { Kernel } from "../kernel.ts";

export type Caller = Readonly<{ host: Kernel; origin: Origin }>;

export const errorOf = ({ refused, message }: Refusal): HeddleError => new HeddleError(refused, message);

export const describeKind = ({ category, nodeType }: NodeKind): string =>
  category === AGGREGATE_CATEGORY ? `an aggregate of the type ${nodeType}` : `a built-in ${nodeType}`;

export function requirePlain({ kinds }: Kernel, path: string, kind = kinds.of(path)): void {
  if (kind === plainNode) return;
  throw new HeddleError(
    "InvalidNodeType",
    `${path} is reserved for ${describeKind(kind)}, which changes only through its own commands.`,
  );
}

const ATTEMPTS_MAX = 100;

/** Retries on `Conflict`. This is for work that reads a node, and then writes at the revision that it read. */
export async function retryOnConflict<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, "Conflict") || attempts === ATTEMPTS_MAX) throw error;
    }
  }
}

/** Large enough for the log to batch the writes into shared commits. */
const AT_ONCE = 256;

/**
 * Processes items with bounded concurrency, and reports the results in order. After a failure it starts no more items,
 * and waits for the running ones.
 */
export async function forEachConcurrently<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  work: (item: Item) => Promise<Result>,
  report: (result: Result) => unknown = () => {},
): Promise<void> {
  const underWay: Promise<Result>[] = [];
  try {
    for await (const item of items) {
      const result = work(item);
      result.catch(() => {}); // Its turn to be awaited comes later.
      underWay.push(result);
      const oldest = underWay.length === AT_ONCE && underWay.shift();
      if (oldest) await report(await oldest);
    }
  } finally {
    for (const settled of await Promise.allSettled(underWay)) {
      if (settled.status === "fulfilled") await report(settled.value);
    }
  }
  await Promise.all(underWay);
}
