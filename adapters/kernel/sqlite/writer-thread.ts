// The thread that writes, so that the host's event loop never waits for the disk.
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { messageOf } from "../../../domain/kernel/errors.ts";
import { openDatabase } from "./database.ts";
import { enter, leave } from "./exit-gate.ts";
import {
  type Append,
  FIELDS_PER_RECORD,
  NO_POSITION,
  type Outcome,
  type Reply,
  type Request,
  type ThreadData,
  type Truncate,
  type Write,
} from "./writer-messages.ts";

/** Limits a group, so that continuous writes cannot delay its commit forever. */
const WRITES_PER_COMMIT_MAX = 1_024;
/**
 * SQLite's automatic checkpoint delays a reply. Under light load this one comes first, after a reply, and keeps the
 * write-ahead log short.
 */
const COMMITS_PER_CHECKPOINT = 256;
const SQLITE_IOERR_FSYNC = 1_034;

if (!parentPort) throw new Error("This file runs only as a worker thread.");
const port = parentPort;

const { file, gate }: ThreadData = workerData;
process.on("exit", () => leave(gate));

const database = openDatabase(file);
database.exec("PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 4096");

const begin = database.prepare("BEGIN IMMEDIATE");
const commit = database.prepare("COMMIT");
// One statement checks and writes. If the expected revision is wrong, the new revision is NULL and the row is ignored.
const insertFirst = database.prepare(`
  INSERT OR IGNORE INTO records (stream, revision, id, type, metadata, data)
  VALUES (?1, (SELECT iif(coalesce(max(revision), -1) + 1 = ?2, ?2, NULL) FROM records WHERE stream = ?1), ?3, ?4, ?5, ?6)`);
const insertNext = database.prepare(
  "INSERT INTO records (stream, revision, id, type, metadata, data) VALUES (?, ?, ?, ?, ?, ?)",
);
const selectStored = database.prepare("SELECT position FROM records WHERE stream = ? AND revision = ? AND id = ?");
const deleteBefore = database.prepare("DELETE FROM records WHERE stream = ? AND revision < ?");

let mustShred = false;
let commits = 0;

const isAppend = (write: Write): write is Append => Array.isArray(write[2]);

function append(write: Append): Outcome {
  const [stream, expectedRevision, fields] = write;
  let position = NO_POSITION;
  for (let at = 0, revision = expectedRevision + 1; at < fields.length; at += FIELDS_PER_RECORD, revision++) {
    const insert = at === 0 ? insertFirst : insertNext;
    const result = insert.run(stream, revision, fields[at], fields[at + 1], fields[at + 2], fields[at + 3]);
    if (result.changes === 0) return recogniseResend(write);
    position = Number(result.lastInsertRowid);
  }
  return position;
}

function recogniseResend([stream, expectedRevision, fields]: Append): Outcome {
  let position = NO_POSITION;
  for (let at = 0, revision = expectedRevision + 1; at < fields.length; at += FIELDS_PER_RECORD, revision++) {
    const row: [number] | undefined = selectStored.get(stream, revision, fields[at]);
    if (!row) return NO_POSITION;
    [position] = row;
  }
  return -position;
}

function truncate([stream, beforeRevision, shreds]: Truncate): Outcome {
  deleteBefore.run(stream, beforeRevision);
  mustShred ||= shreds;
  return NO_POSITION;
}

/** Commits these writes together with all that arrive meanwhile. */
function commitGroup(first: Write[]): Reply {
  const outcomes: Outcome[] = [];
  let taken = first.length;
  try {
    begin.run();
    for (let writes: Write[] | undefined = first; writes; taken += writes?.length ?? 0) {
      for (const write of writes) outcomes.push(isAppend(write) ? append(write) : truncate(write));
      writes = taken < WRITES_PER_COMMIT_MAX ? receiveMessageOnPort(port)?.message : undefined;
    }
    commit.run();
    return outcomes;
  } catch (error) {
    if (database.isTransaction) database.exec("ROLLBACK");
    // After a failed sync, the whole transaction is in the write-ahead log, so crash recovery may still commit it.
    const mayHaveLanded = error instanceof Error && "errcode" in error && error.errcode === SQLITE_IOERR_FSYNC;
    return { failed: taken, reason: messageOf(error), mayHaveLanded };
  }
}

/** Moves the write-ahead log into the file. If that fails, nothing is lost, and the log stays for a later try. */
function checkpoint(mode: "PASSIVE" | "TRUNCATE"): void {
  try {
    database.exec(`PRAGMA wal_checkpoint(${mode})`);
    if (mode === "TRUNCATE") mustShred = false;
  } catch {
    // The next commit that fails will report the disk error.
  }
}

// The host sends "close" only after every write has been answered, so `commitGroup` never receives it.
port.on("message", (request: Request) => {
  if (!enter(gate)) return;
  if (request === "close") {
    // SQLite checkpoints only when the last connection closes, and the add-on keeps the reader's open until garbage
    // collection.
    checkpoint("TRUNCATE");
    database.close();
    port.close();
  } else {
    const reply = commitGroup(request);
    // `secure_delete` blanks the current pages, but their earlier versions lie in the write-ahead log.
    if (mustShred) checkpoint("TRUNCATE");
    port.postMessage(reply);
    if (++commits % COMMITS_PER_CHECKPOINT === 0) checkpoint("PASSIVE");
  }
  leave(gate);
});
leave(gate);
