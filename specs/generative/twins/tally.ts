import { defineProjection, sql, z } from "../../../adapters/sdk/index.ts";
import { Note } from "./relay.ts";

const sums = { columns: { amount: "bigint", text: "text" } } as const;
const row = z.record(z.string(), z.any());

const jobs = sql`select path from facts where fact like 'JobEnqueued%' and fact not like '%"heddle.%'`;

/** A projection with rows per node and shared rows, built from typed events and from those of built-in nodes. */
export const tally = defineProjection("tally", {
  version: 1,
  tables: {
    notes: sums,
    scopes: { ...sums, per: "scope" },
    partitions: { ...sums, per: "partition" },
    facts: { columns: { revision: "integer", node_type: "text", fact: "text" }, key: ["revision"] },
  },
})
  .on(Note, ({ data: { text, amount }, before }, { notes, scopes, partitions }) => [
    notes.put({ text, amount }),
    ...[scopes, partitions].map((table) => table.add({ text, amount: amount - (before?.amount ?? 0) })),
  ])
  .onAny(({ type, data, revision, nodeType }, { facts }) => {
    const { jobType, input, result, question, source, name, path } = data;
    const fact = `${type} ${JSON.stringify({ jobType, input, result, question, source, name, path })}`;
    return [facts.put({ revision, node_type: nodeType, fact })];
  })
  .query("sums", {
    row,
    sql: () => sql`
      select 'notes' as path, count(*) as amount, string_agg(text, ' ' order by path) as text from notes
      union all select * from scopes union all select * from partitions order by 1, 2, 3`,
  })
  .query("facts", {
    row,
    sql: () => sql`select distinct path, fact from facts
      where node_type in ('Document', 'Question') or path in (${jobs}) order by 1, 2`,
  });
