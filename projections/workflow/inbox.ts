import type { Recording } from "../../domain/kernel/node/guarded.ts";
import type { NodeBody } from "../../domain/kernel/node/node.ts";
import { namespaceOf } from "../../domain/kernel/path.ts";
import type { Approval } from "../../domain/workflow/approval/approval.ts";
import { approval } from "../../domain/workflow/approval/decider.ts";
import { type Flag, flag } from "../../domain/workflow/flag/flag.ts";
import { type Question, question } from "../../domain/workflow/question/question.ts";
import type { Window } from "../kernel/page.ts";
import { changesTo, type NodeChange, type Projection } from "../kernel/projection.ts";
import { type Sql, statement, withRows } from "../kernel/sql.ts";
import { isVisible, type Visibility } from "../kernel/visibility.ts";

/** `path` is what the person acts on: the question, the approval, or what is flagged. */
export type InboxEntry = Readonly<{ path: string; since: string }> &
  (({ kind: "question" } & Question) | ({ kind: "approval" } & Approval) | ({ kind: "flag" } & Flag));

function peopleAwaitedBy({ status, requester, approvers }: Approval): readonly string[] {
  return status === "pending" ? [...new Set([requester, ...approvers])] : [];
}

function rowsOf(changes: readonly NodeChange[]) {
  const rows = (node: string, path: string, people: readonly string[]) =>
    people.map((person) => ({ person, path, node }));
  return [
    ...changesTo(question, changes).flatMap(({ path, body }) =>
      rows(path, path, body?.content.status === "open" ? [body.content.to] : []),
    ),
    ...changesTo(approval, changes).flatMap(({ path, body }) =>
      rows(path, path, body ? peopleAwaitedBy(body.content) : []),
    ),
    ...changesTo(flag, changes).flatMap(({ path, body }) =>
      rows(path, namespaceOf(path), body?.content.isRaised ? [body.content.person] : []),
    ),
  ];
}

/** Maps each person to the nodes that are waiting for them. */
export const inbox: Projection = {
  tables: [
    `create table heddle.inbox (
      person text not null, path text collate "C" not null, node text collate "C" not null, primary key (person, path))`,
    "create index on heddle.inbox (node)",
  ],
  project(all) {
    const changes = all.filter(({ kind }) => kind === question || kind === approval || kind === flag);
    return [
      ...withRows(
        changes.map(({ path }) => path),
        "delete from heddle.inbox where node = any (array(select json_array_elements_text($1::json)))",
      ),
      ...withRows(
        rowsOf(changes),
        "insert into heddle.inbox select * from jsonb_to_recordset($1::jsonb) as row (person text, path text, node text)",
      ),
    ];
  },
};

/** The job's status is checked at query time, so that its question reappears as soon as the job is retried. */
export async function listInbox(sql: Sql, person: string, visibility: Visibility, { after, limit }: Window) {
  const rows = await sql.query<{ path: string; since: string; body: NodeBody<object> & Recording }>(
    statement(
      `select inbox.path, node.modified_at as since, node.body
       from heddle.inbox join heddle.nodes node on node.path = inbox.node
       where person = $1 and inbox.path > $2
         and (node.node_type <> 'Flag' or ${isVisible("inbox.path", "$3")})
         and (node.node_type <> 'Question' or (
           select job.job_status from heddle.nodes job where job.path = node.body->'content'->>'job'
         ) in ('queued', 'running', 'parked'))
       order by inbox.path limit $4::int`,
      person,
      after,
      visibility,
      `${limit}`,
    ),
  );
  return rows.map(
    ({ body: { nodeType, content, reads }, ...row }) =>
      ({ kind: nodeType.toLowerCase(), ...row, ...content, reads }) as InboxEntry & Recording,
  );
}
