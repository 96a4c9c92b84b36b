import { type JobStatus, type JobSummary, jobPath } from "../domain/job/job.ts";
import type { Authorship, NodeBody } from "../domain/node/node.ts";
import { NODE_COLUMNS, type NodeRow } from "./nodes.ts";
import type { Window } from "./page.ts";
import type { Projection } from "./projection.ts";
import { endOf, type Sql, statement } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

export type ListedJob = JobSummary & Authorship & Readonly<{ path: string }>;

export type JobFilter = Readonly<{ partition?: string; statuses?: readonly JobStatus[]; jobType?: string }>;

const STATUS = "body->'content'->>'status'";

/** Jobs are rows of the nodes table. Most have succeeded, so only the others are worth an index entry. */
export const jobs: Projection = {
  tables: [`create index open_jobs on heddle.nodes (path) where node_type = 'Job' and ${STATUS} <> 'succeeded'`],
  project: () => [],
};

export async function listJobs(
  sql: Sql,
  visibility: Visibility,
  filter: JobFilter,
  { after, limit }: Window,
): Promise<readonly ListedJob[]> {
  const { partition, statuses, jobType } = filter;
  const prefix = partition === undefined ? "" : jobPath(partition, "");
  const rows = await sql.query<NodeRow & { body: NodeBody<JobSummary> }>(
    statement(
      `select ${NODE_COLUMNS} from heddle.nodes
       where node_type = 'Job' and path > greatest($1::text collate "C", $2) and path < $3
         ${statuses && !statuses.includes("succeeded") ? `and ${STATUS} <> 'succeeded'` : ""}
         and ($4::jsonb is null or $4::jsonb ? (${STATUS}))
         and ($5::text is null or body->'content'->>'jobType' = $5)
         and ${isVisible("path", "$7")}
       order by path limit $6::int`,
      after,
      prefix,
      endOf(prefix),
      statuses ? JSON.stringify(statuses) : null,
      jobType ?? null,
      `${limit}`,
      visibility,
    ),
  );
  return rows.map(({ body, revision: _, ...row }) => ({ ...row, ...body.content }));
}
