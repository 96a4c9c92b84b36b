import { type Instance, instancePath } from "../domain/instance/instance.ts";
import { type JobStatus, type JobSummary, jobPath } from "../domain/job/job.ts";
import type { Authorship, NodeBody } from "../domain/node/node.ts";
import type { Queue } from "../domain/queue/queue.ts";
import { NODE_COLUMNS, type NodeRow } from "./nodes.ts";
import type { Window } from "./page.ts";
import type { Projection } from "./projection.ts";
import { endOf, type Sql, statement } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

export type ListedJob = JobSummary & Authorship & Readonly<{ path: string }>;

export type JobFilter = Readonly<{
  partition?: string;
  statuses?: readonly JobStatus[];
  jobType?: string;
  queue?: string;
}>;

const STATUS = "body->'content'->>'status'";

/** Jobs are rows of the nodes table. Most have succeeded, so only the others are worth an index entry. */
export const jobs: Projection = {
  tables: [
    `create index open_jobs on heddle.nodes (path) where node_type = 'Job' and ${STATUS} <> 'succeeded'`,
    "create index queues on heddle.nodes (path) where node_type = 'Queue'",
  ],
  project: () => [],
};

export async function listJobs(
  sql: Sql,
  visibility: Visibility,
  filter: JobFilter,
  { after, limit }: Window,
): Promise<readonly ListedJob[]> {
  const { partition, statuses, jobType, queue } = filter;
  const prefix = partition === undefined ? "" : jobPath(partition, "");
  const rows = await sql.query<NodeRow & { body: NodeBody<JobSummary> }>(
    statement(
      `select ${NODE_COLUMNS} from heddle.nodes
       where node_type = 'Job' and path > greatest($1::text collate "C", $2) and path < $3
         ${statuses && !statuses.includes("succeeded") ? `and ${STATUS} <> 'succeeded'` : ""}
         and ($4::jsonb is null or $4::jsonb ? (${STATUS}))
         and ($5::text is null or body->'content'->>'jobType' = $5)
         and ${isVisible("path", "$7")}
         and ($8::text is null or body->'content'->>'queue' = $8)
       order by path limit $6::int`,
      after,
      prefix,
      endOf(prefix),
      statuses ? JSON.stringify(statuses) : null,
      jobType ?? null,
      `${limit}`,
      visibility,
      queue ?? null,
    ),
  );
  return rows.map(({ body, revision: _, ...row }) => ({ ...row, ...body.content }));
}

export type ListedQueue = Queue & Readonly<{ path: string; jobs: Partial<Record<JobStatus, number>> }>;

export async function listQueues(
  sql: Sql,
  visibility: Visibility,
  { after, limit }: Window,
): Promise<readonly ListedQueue[]> {
  const rows = await sql.query<{ path: string; queue: Queue; jobs: ListedQueue["jobs"] }>(
    statement(
      `with counts as (
         select split_part(path, '/', 1) || '/_Queue/' || (body->'content'->>'queue') as queue, ${STATUS} as status, count(*)
         from heddle.nodes where node_type = 'Job' and ${STATUS} <> 'succeeded' and ${isVisible("path", "$1")}
         group by 1, 2)
       select path, body->'content' as queue, coalesce(
         (select jsonb_object_agg(status, count) from counts where queue = path and status <> 'cancelled'), '{}') as jobs
       from heddle.nodes where node_type = 'Queue' and path > $2 and ${isVisible("path", "$1")}
       order by path limit $3::int`,
      visibility,
      after,
      `${limit}`,
    ),
  );
  return rows.map(({ path, queue, jobs }) => ({ path, ...queue, jobs }));
}

export async function listInstances(sql: Sql, visibility: Visibility): Promise<readonly Instance[]> {
  const rows = await sql.query<{ instance: Instance }>(
    statement(
      `select body->'content' as instance from heddle.nodes
       where path between $1 and $2 and node_type = 'Instance' and ${isVisible("path", "$3")} order by path`,
      instancePath(""),
      endOf(instancePath("")),
      visibility,
    ),
  );
  return rows.map(({ instance }) => instance);
}
