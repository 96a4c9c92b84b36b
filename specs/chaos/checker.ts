// Extends the simulation's checker, which covers jobs and nodes, to documents, triggers and read models.
import type { Database } from "../../services/kernel/ports/database.ts";
import type { StoredRecord } from "../../services/kernel/ports/event-log.ts";
import { eventOf, pathOf } from "../../services/kernel/streams/records.ts";
import { check, FENCED, FINISHED, KEPT, ONCE, type Violation } from "../simulation/checker.ts";
import type { Acknowledged } from "./clients.ts";

export const REPLAYED = "read models equal a fresh replay";
export const CLEAR = "clients meet only errors that tell them to try again";

const STAGES = ["DocumentClaimed", "DocumentExtracted", "DocumentLabelled", "DocumentChunked", "DocumentIndexed"];

export function checkLog(log: readonly StoredRecord[], acknowledged: Acknowledged): Violation[] {
  // The length of the log at each response is not known here, so each claim is checked against the final log.
  const whenever = { sentAt: 0, answeredAt: log.length };
  const violations = check(
    log,
    acknowledged.claims.map((claim) => ({ ...claim, ...whenever })),
  );
  const hold = (invariant: string, holds: unknown, detail: string) => holds || violations.push({ invariant, detail });

  const counts = new Map<string, number>();
  function once(what: string): void {
    counts.set(what, (counts.get(what) ?? 0) + 1);
    hold(ONCE, counts.get(what) === 1, `${what} is in the log again`);
  }
  const epochs = new Map<string, number>();
  for (const record of log) {
    const [path, event]: [string, any] = [pathOf(record.stream), eventOf(record)];
    const { type } = event;
    if (STAGES.includes(type)) once(`${type} of ${path}`);
    if (type === "JobSignalled" && event.signal.id) once(`the signal to ${path}`);
    if (type === "JobEnqueued" && event.placement.jobType === "triggered") once(`the job for ${event.input.ticket}`);
    if (type === "NodePatched") for (const change of event.patch) once(`the change to ${change.path} of ${path}`);
    hold(FINISHED, type !== "JobFailed", `${path} failed: ${event.failure?.message}`);
    if (type === "DocumentReclaimed") epochs.delete(path);
    if (type.startsWith("Document") && event.epoch !== undefined) {
      hold(FENCED, event.epoch >= (epochs.get(path) ?? 0), `${path} has a ${type} from a former owner`);
      epochs.set(path, event.epoch);
    }
  }

  for (const ticket of acknowledged.openedTickets)
    hold(KEPT, counts.has(`the job for ${ticket}`), `${ticket} triggered no job`);
  for (const path of acknowledged.documents) {
    const lacking = STAGES.filter((type) => !counts.has(`${type} of ${path}`));
    hold(KEPT, lacking.length === 0, `${path} has no ${lacking.join(", ")}`);
  }
  for (const detail of acknowledged.unexpectedErrors) violations.push({ invariant: CLEAR, detail });
  return violations;
}

/**
 * Columns that no result depends on: a random token for hosts' caches, a slot that depends on the order in a batch, and
 * the position at which a batch ended, which tells a host whether its cached rights cover a place.
 */
const INCIDENTAL = { sketch_pages: "version", sketches: "place", places: "added", places_version: "position" };

/** Returns every row of the read models as text, after its table's name without the generation. Closes the database. */
export async function rowsOf(database: Database): Promise<string[]> {
  const tables = await database.query<{ name: string }>({
    text: `select format('%I.%I', schemaname, tablename) as name from pg_tables
      where schemaname like 'heddle%' and schemaname <> 'heddle_catalog'`,
  });
  const rows: string[][] = [];
  for (const { name } of tables) {
    const found = await database.query<{ row: string }>({
      text: `select (to_jsonb(one) - '${INCIDENTAL[name.split(".")[1]] ?? ""}')::text as row from ${name} one`,
    });
    rows.push(found.map(({ row }) => `${name.replace(/_g\d+/, "")} ${row}`));
  }
  await database.close();
  return rows.flat();
}

export function checkReplay(live: readonly string[], replayed: readonly string[]): Violation[] {
  const surplus = new Map<string, number>();
  for (const row of live) surplus.set(row, (surplus.get(row) ?? 0) + 1);
  for (const row of replayed) surplus.set(row, (surplus.get(row) ?? 0) - 1);
  const details = [...surplus]
    .filter(([, count]) => count !== 0)
    .map(([row, count]) => `only the ${count > 0 ? "live ones have" : "replay has"} ${row.slice(0, 500)}`);
  return (replayed.length > 0 ? details : ["the replay has no rows"]).map((detail) => ({
    invariant: REPLAYED,
    detail,
  }));
}
