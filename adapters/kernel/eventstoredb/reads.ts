import {
  BACKWARDS,
  END,
  type EventStoreDBClient,
  type RecordedEvent,
  type StreamingRead,
  StreamNotFoundError,
} from "@eventstore/db-client";
import type { Position } from "../../../services/kernel/ports/event-log.ts";
import { timeoutError } from "./failures.ts";

export type ReadLimits = Readonly<{ timeoutMs: number; signal: AbortSignal }>;

/**
 * Returns all events of a read or rejects, and never returns only some. The client gives reads no deadline, and ends a
 * cancelled read as if it were complete. Call this in the tick that started the read, or a failure becomes an uncaught
 * exception.
 */
export function collect(
  read: StreamingRead<{ event?: RecordedEvent }>,
  { timeoutMs, signal }: ReadLimits,
): Promise<RecordedEvent[]> {
  const events: RecordedEvent[] = [];
  return new Promise((resolve, reject) => {
    const watchdog = setTimeout(() => fail(timeoutError(timeoutMs)), timeoutMs);
    const abort = () => fail(signal.reason);
    const release = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", abort);
    };
    const fail = (error: unknown) => {
      release();
      read.cancel().catch(() => {});
      if (error instanceof StreamNotFoundError) resolve([]);
      else reject(error);
    };
    signal.addEventListener("abort", abort);
    read.on("error", fail);
    read.on("data", ({ event }) => {
      watchdog.refresh();
      if (event) events.push(event);
    });
    read.on("end", () => {
      release();
      resolve(events);
    });
    if (signal.aborted) abort();
  });
}

export const LAST_ONLY = { direction: BACKWARDS, maxCount: 1 } as const;

/** The position of the last event on the server, in any namespace, or 0. */
export async function readEnd(client: EventStoreDBClient, readLimits: ReadLimits): Promise<Position> {
  const [last] = await collect(client.readAll({ ...LAST_ONLY, fromPosition: END }), readLimits);
  return last?.position?.commit ?? 0n;
}
