import { type Instance, instancePath } from "../../domain/kernel/instance/instance.ts";
import { type JobStatus, type JobSummary, jobPath } from "../../domain/kernel/job/job.ts";
import type { Recording } from "../../domain/kernel/node/guarded.ts";
import type { Authorship, NodeBody } from "../../domain/kernel/node/node.ts";
import type { Queue } from "../../domain/kernel/queue/queue.ts";
import { isOfType, NODE_COLUMNS } from "./nodes.ts";
import type { Window } from "./page.ts";
import type { Projection } from "./projection.ts";
import { recordsFor, type Viewer } from "./read-records.ts";
import { bindings, endOf, json, opaque, type Sql, statement } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

export type ListedJob = JobSummary & Authorship & Readonly<{ path: string }>;

export type JobFilter = Readonly<{
  partition?: string;
  statuses?: readonly JobStatus[];
  jobType?: string;
  queue?: string;
}>;

/** Jobs are rows of the nodes table. Most have succeeded, so only the others are worth an index entry. */
const IS_OPEN = "job_status <> 'succeeded'";

export const jobs: Projection = {
  tables: [`create index open_jobs on heddle.nodes (job_status, path) where ${IS_OPEN}`],
  project: () => [],
};

export async function listJobs(
  sql: Sql,
  viewer: Viewer,
  filter: JobFilter,
  { after, limit }: Window,
): Promise<readonly (ListedJob & Recording)[]> {
  const { partition, statuses, jobType, queue } = filter;
  const prefix = partition === undefined ? "" : jobPath(partition, "");
  const { bind, values } = bindings(viewer.paths, after, prefix, endOf(prefix), `${limit}`);
  const wanted = [
    isVisible("path", "$1"),
    ...(statuses ? [`${bind(json(statuses))}::jsonb ? job_status`] : []),
    ...(jobType === undefined ? [] : [`body->'content'->>'jobType' = ${bind(jobType)}`]),
    ...(queue === undefined ? [] : [`body->'content'->>'queue' = ${bind(queue)}`]),
  ];
  const first = (indexed: string) => `
    select ${NODE_COLUMNS} from heddle.nodes
    where ${indexed} and path > greatest($2::text collate "C", $3) and path < $4 and ${opaque(wanted)}
    order by path limit (select $5::int)`;
  const text =
    !statuses || statuses.includes("succeeded")
      ? first(isOfType("Job"))
      : `select found.* from json_array_elements_text(${bind(json([...new Set(statuses)]))}::json) as status,
           lateral (${first(`${IS_OPEN} and job_status = status`)}) as found order by path limit $5::int`;
  const body = recordsFor(viewer, bind).bodyOf("job");
  const rows = await sql.query<Authorship & { path: string; body: NodeBody<JobSummary> & Recording }>({
    text: `select path, ${body} as body, "createdBy", "createdAt", "modifiedBy", "modifiedAt"
      from (select *, 'Job' as node_type, "createdBy" as created_by, "createdAt" as created_at from (${text}) as page) as job order by path`,
    values,
  });
  return rows.map(({ body, ...row }) => ({ ...row, ...body.content, reads: body.reads }));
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
         select split_part(path, '/', 1) || '/_Queue/' || (body->'content'->>'queue') as queue, job_status as status, count(*)
         from heddle.nodes where job_status in ('queued', 'running', 'parked', 'failed') and ${isVisible("path", "$1")}
         group by 1, 2)
       select path, body->'content' as queue, coalesce(
         (select jsonb_object_agg(status, count) from counts where queue = path), '{}') as jobs
       from heddle.nodes where ${isOfType("Queue")} and path > $2 and ${isVisible("path", "$1")}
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
