import type { Part } from "../../domain/documents/document/parts.ts";
import { logVectors } from "../../domain/documents/search/log-vectors.ts";
import { jobLog } from "../../domain/kernel/job/job-log.ts";
import { changesTo, type Projection } from "../kernel/projection.ts";
import { type Sql, statement } from "../kernel/sql.ts";
import { dropParts, insertParts, partTables } from "./part-tables.ts";
import { dropVectors, insertVectors, vectorTables } from "./vectors.ts";

/** A job can log without a content table, so all logs share one schema that is separate from the documents. */
export const LOGS_SCHEMA = "heddle";

export async function readLogPart(sql: Sql, log: string, index: number): Promise<Part | undefined> {
  const text = `select part as index, start, text from ${LOGS_SCHEMA}.parts where document = $1 and part = $2::int`;
  return (await sql.query<Part>(statement(text, log, `${index}`)))[0];
}

const rangeOf = ({ document, index }: { document: string; index: number }) => ({ document, first: index, last: index });

/** The parts of jobs' logs, and the vectors of those that have been embedded. */
export const logs: Projection = {
  tables: [...partTables(LOGS_SCHEMA), ...vectorTables(LOGS_SCHEMA)],

  project(changes) {
    const completed = changesTo(jobLog, changes).flatMap(({ path, events }) => {
      const latest = new Map(events.flatMap(({ event }) => event.completes ?? []).map((part) => [part.index, part]));
      return Array.from(latest.values(), (part) => ({ ...part, document: path }));
    });
    const embedded = changesTo(logVectors, changes).flatMap(({ events }) =>
      events.slice(-1).map(({ event }) => ({ ...event, document: event.log })),
    );
    return [
      ...dropParts(`${LOGS_SCHEMA}.parts`, completed.map(rangeOf)),
      ...insertParts(LOGS_SCHEMA, completed),
      ...dropVectors(LOGS_SCHEMA, embedded.map(rangeOf)),
      ...insertVectors(
        LOGS_SCHEMA,
        embedded.map((part) => ({ document: part.document, model: part.model, parts: [part] })),
      ),
    ];
  },
};
