import { documents } from "./documents.ts";
import { inbox } from "./inbox.ts";
import { jobs } from "./jobs.ts";
import { labels } from "./labels.ts";
import { logs } from "./logs.ts";
import { nodes } from "./nodes.ts";
import { parts } from "./parts.ts";
import type { Projection } from "./projection.ts";
import { type Sql, type Statement, statement } from "./sql.ts";

export const projections: readonly Projection[] = [nodes, jobs, inbox, documents, labels, parts, logs];

/** Raise it when a table or a fold changes. Read models of another version are dropped and replayed. */
export const READ_MODEL_VERSION = 7;

/** The last event that the read models hold. Both are empty text before the first. */
export type Checkpoint = Readonly<{ version: number; position: string; bookmark: string }>;

export const createSchema: readonly Statement[] = [
  "create extension if not exists vector",
  "create schema heddle",
  "create table heddle.checkpoint (version int not null, position text not null, bookmark text not null)",
  `insert into heddle.checkpoint values (${READ_MODEL_VERSION}, '', '')`,
  ...projections.flatMap(({ tables }) => tables),
].map((text) => statement(text));

export async function readCheckpoint(sql: Sql): Promise<Checkpoint | undefined> {
  const tables = await sql.query(
    statement("select 1 from pg_tables where schemaname = 'heddle' and tablename = 'checkpoint'"),
  );
  return tables.length > 0 ? (await sql.query<Checkpoint>(statement("select * from heddle.checkpoint")))[0] : undefined;
}

/** Fails its whole transaction, on the column's not-null constraint, if another host has moved the checkpoint. */
export const moveCheckpoint = (from: string, to: string, bookmark: string): Statement =>
  statement(
    "update heddle.checkpoint set position = case position when $1 then $2 end, bookmark = $3",
    from,
    to,
    bookmark,
  );
