import type { AggregateBody, AggregateKind } from "../../../domain/kernel/aggregate/kind.ts";
import { isSame } from "../../../domain/kernel/json.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { sampleOfType } from "../../../projections/kernel/nodes.ts";
import type { Core } from "../core.ts";

const SAMPLES_PER_END = 10;

const outcomeOf = (body: AggregateBody | null | undefined) => [body?.content, body?.stateFault?.code];

async function isStale({ readModels, streams }: Core, kind: AggregateKind): Promise<boolean> {
  const rows = await readModels.query((sql) => sampleOfType(sql, kind.nodeType, SAMPLES_PER_END));
  for (const { path, revision, body } of rows.filter((row) => kind.owns(row.path))) {
    const head = await streams.read(kind, path);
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
 * An edition cannot show a change that only matters to real data, such as a rate in a table that `evolve` looks up. So
 * before a host's first query, it folds a few aggregates of each type again, and rebuilds the read models if they differ.
 */
export function spotCheckStates(host: Core): Promise<void> | undefined {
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
