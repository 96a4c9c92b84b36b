import { combineLatest, filter, firstValueFrom, map, merge, type Observable, of, switchMap } from "rxjs";
import { outage, outagePath } from "../../../domain/documents/models/outage.ts";
import { hasEnded } from "../../../domain/kernel/job/job.ts";
import { ADMIN_PARTITION, partitionOf } from "../../../domain/kernel/path.ts";
import { quote } from "../../../domain/kernel/query/terms.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import type { JobApi } from "../../kernel/jobs/jobs.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { ModelsHost } from "../host.ts";
import { RELABEL } from "../learning/learning.ts";
import { JOBS } from "./job-types.ts";

const JOB_TYPES = Object.values(JOBS).map(({ name }) => name);

/**
 * Emits the reason while some ingest jobs wait for a model and no other can run. Only jobs whose ids contain `idPart`
 * count.
 */
export function stalled$(host: Kernel, partition: string, idPart: string): Observable<string | undefined> {
  const places = [partition, ADMIN_PARTITION].map((one) => quote(`${one}/_Job`)).join("|");
  const own = `jobType:${JOB_TYPES.join("|")} ${idPart && `id:*${idPart}*`}`;
  const some$ = (...alternatives: string[]) =>
    host
      .meshFor(SYSTEM)
      .syncedQuery(alternatives.map((terms) => `namespace:${places} nodeType:Job ${terms} limit:1 select:id`))
      .pipe(map(({ items }) => items.length > 0));
  const path = outagePath(partition);
  return host.feed.heads$(outage, path).pipe(
    switchMap(({ state }) => {
      if (state?.status !== "down") return of(undefined);
      const waiting = `status:parked failure.blocker.node:${quote(path)}`;
      // An ingest ends with a pass of relabelling, which may have to wait too.
      const someWait$ = some$(`${own} ${waiting}`, `jobType:${RELABEL.name} ${waiting}`);
      return combineLatest([someWait$, some$(`${own} status:queued|running`)]).pipe(
        map(([someWait, someGoOn]) => (someWait && !someGoOn ? state.reason : undefined)),
      );
    }),
  );
}

/** Waits for a job to succeed. If the jobs with `idPart` stall first, it returns the reason. */
export async function stallsBefore(host: ModelsHost, handle: JobApi, idPart: string): Promise<string | undefined> {
  const partition = partitionOf(handle.path);
  await host.models.outages.recheck(partition, SYSTEM);
  const ended$ = handle.changes$.pipe(filter((state) => hasEnded(state)));
  const reason$ = stalled$(host, partition, idPart).pipe(filter((reason) => reason !== undefined));
  const first = await firstValueFrom(merge(ended$, reason$), { defaultValue: undefined });
  if (typeof first === "string") return first;
  await handle.result();
  return undefined;
}
