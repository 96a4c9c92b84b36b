import { rm } from "node:fs/promises";
import pLimit from "p-limit";
import { Tinypool } from "tinypool";
import { HeddleError, messageOf } from "../../domain/errors.ts";
import type { Statement } from "../../projections/sql.ts";
import type { Database } from "../../services/ports/database.ts";
import { workerFile } from "../package-files.ts";
import { databaseError } from "./errors.ts";
import type { Reply, Request } from "./pglite-thread.ts";

/** Read models in a folder, on PostgreSQL compiled to WebAssembly, in a thread of its own. */
export function openPglite(folder: string): Database {
  const inTurn = pLimit(1);
  let thread: Tinypool | undefined;
  let isClosed = false;

  async function ask(request: Request): Promise<readonly unknown[]> {
    if (isClosed) throw new HeddleError("Closed", "The read models have been closed.");
    thread ??= new Tinypool({
      filename: workerFile("postgres/pglite-thread.js"),
      workerData: folder,
      minThreads: 1,
      maxThreads: 1,
      execArgv: [],
    }).on("error", () => {}); // A crash also fails the request in hand, and is reported there.
    const reply: Reply = await thread
      .run(request)
      .catch((error): Reply => ({ error: messageOf(error), sqlState: "XX000" }));
    if ("error" in reply) throw databaseError(reply.error, reply.sqlState);
    return reply.rows;
  }

  async function stopThread(): Promise<void> {
    await thread?.destroy();
    thread = undefined;
  }

  return {
    resetDeletesFiles: true,
    query: <Row>(statement: Statement) => inTurn(ask, { type: "query", statement }) as Promise<readonly Row[]>,
    transaction: async (statements) => void (await inTurn(ask, { type: "transaction", statements })),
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
