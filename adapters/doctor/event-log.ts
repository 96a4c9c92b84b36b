import { existsSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { unfinishedImport } from "../../services/kernel/audit/import.ts";
import { bareRecord } from "../../services/kernel/streams/records.ts";
import { layoutOf } from "../kernel/folder/layout.ts";
import { requirePackages } from "../kernel/optional-packages.ts";
import { checkFormat } from "../kernel/sqlite/database.ts";
import { Reader } from "../kernel/sqlite/reader.ts";
import type { StoreSettings } from "../sdk/settings.ts";
import { broken, type Check, check, inTime, ok, PATIENCE_MS, type Verdict, warning } from "./check.ts";
import { inUnits } from "./folders.ts";

const HALF_IMPORTED = broken("An import into the log has not finished.", "Run heddle audit import again.");

async function examineSqlite(file: string): Promise<Verdict> {
  if (!existsSync(file)) return ok(`SQLite: ${file} will be created by the first host.`);
  // Even a read-only connection creates or rewrites SQLite's WAL files, unless the database is opened as immutable.
  const hasRecentWrites = statSync(`${file}-wal`, { throwIfNoEntry: false })?.size;
  const location = hasRecentWrites ? file : `${pathToFileURL(file)}?immutable=1`;
  const database = new DatabaseSync(location, { readOnly: true, returnArrays: true, timeout: PATIENCE_MS });
  try {
    if (checkFormat(database, file) === "new") return ok(`SQLite: ${file} is empty.`);
    const reader = new Reader(file, database);
    if (await unfinishedImport({ readLast: async (stream) => reader.readLast(stream) })) return HALF_IMPORTED;
    return ok(`SQLite: ${file} has ${inUnits(statSync(file).size)}, up to position ${reader.end()}.`);
  } finally {
    database.close();
  }
}

async function examineEventStore(url: string, namespace: string | undefined): Promise<Verdict> {
  requirePackages("Connecting to EventStoreDB", "@eventstore/db-client");
  const { parseServer } = await import("../kernel/eventstoredb/client.ts");
  const { openEventStoreLog } = await import("../kernel/eventstoredb/eventstore-log.ts");
  const server = parseServer(url);
  // Retrying briefly lets a follower redirect the client to the leader.
  const log = await inTime(openEventStoreLog({ url, namespace, callTimeoutMs: PATIENCE_MS, retryForMs: 300 }));
  try {
    if (await unfinishedImport(log)) return HALF_IMPORTED;
    // The server checks the right to write before it checks the revision. This revision never matches, so nothing
    // is stored.
    await log.append("doctor-probe", Number.MAX_SAFE_INTEGER, [bareRecord("Probe", {})]);
  } finally {
    await log.close();
  }
  const detail = `EventStoreDB at ${server.url} lets this user read $all and write.`;
  if (!server.credentials) return ok(detail);
  if (/[?&]tls=false/i.test(server.url)) {
    return warning(
      `${detail} Without TLS, the password is not sent.`,
      "Turn TLS on, or remove the password from the URL.",
    );
  }
  if (server.credentials.password !== "changeit") return ok(detail);
  return warning(
    `${detail} The password is the server's default.`,
    "Change the password on the server and in the URL.",
  );
}

export const checkEventLog = ({ data, eventStoreUrl, eventStoreNamespace }: StoreSettings): Promise<Check> =>
  eventStoreUrl
    ? check(
        "event log",
        "Check that the server is running, or correct HEDDLE_EVENTSTORE_URL or HEDDLE_EVENTSTORE_NAMESPACE.",
        () => examineEventStore(eventStoreUrl, eventStoreNamespace),
      )
    : check(
        "event log",
        "Check the data folder's path, and that this user can read the log. If it is damaged, keep a copy and restore a backup.",
        () => examineSqlite(layoutOf(data).log),
      );
