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

/** SQLSTATEs for a full disk, for failed I/O, and for whatever brings the database down. */
const TROUBLE_WITH_FILES = /^(53100|58|XX)/;

/** A segment of the write-ahead log, which is the most that PostgreSQL asks for at once. */
const ROOM_BYTES = 16 * 2 ** 20;

/** PGlite reports a full disk in many ways, and most look like damage. So this asks the disk itself. */
async function lackOfRoom(folder: string): Promise<HeddleError | undefined> {
  const trial = `${folder}.room`;
  try {
    await writeFile(trial, Buffer.alloc(ROOM_BYTES));
    return undefined;
  } catch (cause) {
    return unwritable(`The read models in ${folder}`, cause);
  } finally {
    await rm(trial, { force: true });
  }
}

/** Read models in a folder, on PostgreSQL compiled to WebAssembly, in a thread of its own. */
export function openPglite(folder: string): Database {
  const inTurn = pLimit(1);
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
    }).on("error", () => {}); // A crash also fails the request in hand, and is reported there.
    const reply: Reply = await thread
      .run(request)
      .catch((error): Reply => ({ error: messageOf(error), sqlState: "XX000" }));
    if (!("error" in reply)) return reply.rows;
    const failure = TROUBLE_WITH_FILES.test(reply.sqlState) ? await lackOfRoom(folder) : undefined;
    if (failure === undefined) throw databaseError(reply.error, reply.sqlState);
    // It may have gone down, and recovers when it is next opened.
    await stopThread();
    throw failure;
  }

  async function stopThread(): Promise<void> {
    await thread?.destroy();
    thread = undefined;
  }

  return {
    resetDeletesFiles: true,
    query: <Row>(statement: Statement) => inTurn(ask, { type: "query", statement }) as Promise<readonly Row[]>,
    transaction: async (statements) => void (await inTurn(ask, { type: "transaction", statements })),
    readValue: async (statements) => `${(await inTurn(ask, { type: "read", statements }))[0]}`,
    reset: () => inTurn(() => stopThread().then(() => rm(folder, { recursive: true, force: true }))),
    close: () =>
      inTurn(async () => {
        // Files that could not be closed stay unsealed, and the next host sees to them.
        if (thread) await ask({ type: "close" }).catch(() => {});
        isClosed = true;
        await stopThread();
      }),
  };
}
