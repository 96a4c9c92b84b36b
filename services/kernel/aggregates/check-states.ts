import type { AggregateBody, AggregateKind } from "../../../domain/kernel/aggregate/kind.ts";
import { isSame } from "../../../domain/kernel/json.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { pageOfType, sampleOfType } from "../../../projections/kernel/nodes.ts";
import type { Core } from "../core.ts";

const SAMPLES_PER_END = 10;
const ROWS_PER_PAGE = 1_000;

const outcomeOf = (body: AggregateBody | null | undefined) => [body?.content, body?.stateFault?.code];

/** Every row of an aggregate without a `version`, and otherwise a sample that catches a forgotten increase. */
async function* rowsToCheck({ readModels }: Core, { nodeType, isVersioned }: AggregateKind) {
  if (isVersioned) return yield* await readModels.query((sql) => sampleOfType(sql, nodeType, SAMPLES_PER_END));
  for (let after: string | undefined = ""; after !== undefined; ) {
    const from: string = after;
    const rows = await readModels.query((sql) => pageOfType(sql, nodeType, from, ROWS_PER_PAGE));
    yield* rows;
    after = rows[ROWS_PER_PAGE - 1]?.path;
  }
}

async function isStale(host: Core, kind: AggregateKind): Promise<boolean> {
  for await (const { path, revision, body } of rowsToCheck(host, kind)) {
    if (!kind.owns(path)) continue;
    const head = await host.streams.read(kind, path);
    if (head.revision === revision && !isSame(outcomeOf(head.state?.body), outcomeOf(body))) return true;
  }
  return false;
}

async function rebuildIfStale(host: Core): Promise<void> {
  const verdicts = await Promise.all(host.kinds.aggregates.map((kind) => isStale(host, kind)));
  if (verdicts.includes(true)) await host.readModels.rebuild();
}

const checks = new WeakMap<Kinds, Promise<void>>();

/**
 * A fingerprint misses a change to a helper or a table that `evolve` uses. So before its first query, a host replays
 * the aggregates, and rebuilds the read models if their stored states differ.
 */
export function checkStoredStates(host: Core): Promise<void> | undefined {
  const { kinds } = host;
  if (kinds.aggregates.length === 0) return undefined;
  const check =
    checks.get(kinds) ??
    rebuildIfStale(host).catch((error) => {
      checks.delete(kinds);
      throw error;
    });
  checks.set(kinds, check);
  return check;
}
