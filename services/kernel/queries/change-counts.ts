import { randomUUID } from "node:crypto";
import { concatMap, defer, filter, map, merge, type Observable, scan } from "rxjs";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { NodeChange } from "../../../projections/kernel/projection.ts";
import type { Kernel } from "../kernel.ts";

/** Each value is cumulative, so a slow subscriber can skip some. */
export type ChangeCounts = Readonly<{
  /** A new era means that anything may have changed, because rights changed or the subscription is new. */
  era: string;
  /** For each node type, how many times the nodes that the caller can read have changed in this era. */
  counts: Readonly<Record<string, number>>;
}>;

async function typesSeen(host: Kernel, origin: Origin, changes: readonly NodeChange[]): Promise<ReadonlySet<string>> {
  const { access } = host;
  const types = new Set(await host.typesSeen(origin, changes));
  for (const { path, kind, body } of changes) {
    const type = body?.nodeType ?? kind.nodeType ?? "Deleted";
    if (!types.has(type) && (await access.allowsByRules(origin, "Read", path))) types.add(type);
  }
  return types;
}

const newEra = (): ChangeCounts => ({ era: randomUUID(), counts: {} });

const counting = ({ era, counts }: ChangeCounts, types: ReadonlySet<string>): ChangeCounts => ({
  era,
  counts: { ...counts, ...Object.fromEntries([...types].map((type) => [type, (counts[type] ?? 0) + 1])) },
});

export function changeCounts$(host: Kernel, origin: Origin): Observable<ChangeCounts> {
  const { access, readModels } = host;
  // The read models follow the log from their first query on.
  const started$ = defer(() => readModels.query(async () => "unknown" as const));
  return merge(readModels.changes$, access.changes$.pipe(map(() => "unknown" as const)), started$).pipe(
    concatMap(async (changes) => {
      if (!(await access.isActive(origin))) throw new AccessDeniedError(origin.actor, "Read", "any node");
      return changes === "unknown" ? changes : typesSeen(host, origin, changes);
    }),
    filter((types) => types === "unknown" || types.size > 0),
    scan((before, types) => (types === "unknown" ? newEra() : counting(before, types)), newEra()),
  );
}
