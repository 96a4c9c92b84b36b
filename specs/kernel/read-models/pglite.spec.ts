import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openPglite } from "../../../adapters/kernel/postgres/pglite.ts";
import { statement } from "../../../projections/kernel/sql.ts";
import { afterwards, range, scratchFolder } from "../../support/scratch.ts";

const SEGMENT_MB = 16;

test("a database that stays open keeps neither all of its write-ahead log nor its dead rows", async () => {
  const folder = join(scratchFolder(), "read-models");
  const database = openPglite(folder);
  afterwards(database.close);
  await database.transaction([
    statement("create table gone as select generate_series(1, 20000)"),
    statement("delete from gone"),
  ]);
  const write = statement(`select pg_logical_emit_message(true, '', repeat('x', ${SEGMENT_MB} << 20))`);
  for (const _ of range(14)) await database.transaction([write]);
  expect(readdirSync(join(folder, "pg_wal")).filter((name) => /^[0-9A-F]{24}$/.test(name)).length).toBeLessThan(10);
  expect(await database.query(statement("select pg_relation_size('gone')::int as bytes"))).toEqual([{ bytes: 0 }]);
});
