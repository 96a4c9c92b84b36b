import { rm, writeFile } from "node:fs/promises";
import pLimit from "p-limit";
import { Tinypool } from "tinypool";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { Statement } from "../../../projections/kernel/sql.ts";
import type { Database } from "../../../services/kernel/ports/database.ts";
import { unwritable } from "../folder/unwritable.ts";
import { workerFile } from "../package-files.ts";
import { databaseError } from "./errors.ts";
import type { Reply, Request } from "./pglite-thread.ts";

/** The SQLSTATEs for a full disk, failed I/O and a crash of the database. */
const FILE_ERRORS = /^(53100|58|XX)/;

/** The size of a write-ahead log segment, which is the most space that PostgreSQL allocates at once. */
const PROBE_BYTES = 16 * 2 ** 20;

/** PGlite reports a full disk in many ways, and most look like damage. So this tests the disk with a write. */
async function diskFullError(folder: string): Promise<HeddleError | undefined> {
  const trial = `${folder}.room`;
  try {
    await writeFile(trial, Buffer.alloc(PROBE_BYTES));
    return undefined;
  } catch (cause) {
    return unwritable(`The read models in ${folder}`, cause);
  } finally {
    await rm(trial, { force: true });
  }
}

/** Read models in a folder, on PostgreSQL compiled to WebAssembly, in a thread of its own. */
export function openPglite(folder: string): Database {
  const oneAtATime = pLimit(1);
  let thread: Tinypool | undefined;
  let isClosed = false;

  async function ask(request: Request): Promise<readonly unknown[]> {
    if (isClosed) throw new HeddleError("Closed", "The read models have been closed.");
    thread ??= new Tinypool({
      filename: workerFile("kernel/postgres/pglite-thread.js"),
      workerData: folder,
      minThreads: 1,
      maxThreads: 1,
      execArgv: [],
    }).on("error", () => {}); // A crash also fails the current request, and is reported there.
    const reply: Reply = await thread
      .run(request)
      .catch((error): Reply => ({ error: messageOf(error), sqlState: "XX000" }));
    if (!("error" in reply)) return reply.rows;
    const failure = FILE_ERRORS.test(reply.sqlState) ? await diskFullError(folder) : undefined;
    if (failure === undefined) throw databaseError(reply.error, reply.sqlState);
    // The database may have crashed. It recovers when it is next opened.
    await stopThread();
    throw failure;
  }

  async function stopThread(): Promise<void> {
    await thread?.destroy();
    thread = undefined;
  }

  return {
    resetDeletesFiles: true,
    query: <Row>(statement: Statement) => oneAtATime(ask, { type: "query", statement }) as Promise<readonly Row[]>,
    transaction: async (statements) => void (await oneAtATime(ask, { type: "transaction", statements })),
    readValue: async (statements) => `${(await oneAtATime(ask, { type: "read", statements }))[0]}`,
    reset: () => oneAtATime(() => stopThread().then(() => rm(folder, { recursive: true, force: true }))),
    close: () =>
      oneAtATime(async () => {
        // If closing fails, the files stay marked as open, and the next host recovers them.
        if (thread) await ask({ type: "close" }).catch(() => {});
        isClosed = true;
        await stopThread();
      }),
  };
}
