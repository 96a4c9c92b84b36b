import {
  BACKWARDS,
  END,
  type EventStoreDBClient,
  type RecordedEvent,
  type StreamingRead,
  StreamNotFoundError,
} from "@eventstore/db-client";
import type { Position } from "../../../services/kernel/ports/event-log.ts";
import { silence } from "./failures.ts";

export type Patience = Readonly<{ timeoutMs: number; signal: AbortSignal }>;

/**
 * All events of a read, or an error: never a part of them. The client gives reads no deadline, and ends a cancelled one
 * as if it were complete. Call this in the tick that started the read, or its failure is an uncaught exception.
 */
export function collect(
  read: StreamingRead<{ event?: RecordedEvent }>,
  { timeoutMs, signal }: Patience,
): Promise<RecordedEvent[]> {
  const events: RecordedEvent[] = [];
  return new Promise((resolve, reject) => {
    const watchdog = setTimeout(() => fail(silence(timeoutMs)), timeoutMs);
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
export async function readEnd(client: EventStoreDBClient, patience: Patience): Promise<Position> {
  const [last] = await collect(client.readAll({ ...LAST_ONLY, fromPosition: END }), patience);
  return last?.position?.commit ?? 0n;
}
