import { randomUUID } from "node:crypto";
import { EventStoreDouble } from "../doubles/eventstoredb.ts";

export type TestEventStore = Readonly<{
  url: string;
  /** A namespace that nothing has used, so that tests can share a server. */
  freshNamespace(): string;
  /** Absent on a real server. */
  faults?: EventStoreDouble;
  stop(): Promise<void>;
}>;

export const freshNamespace = (): string => `test_${randomUUID().replaceAll("-", "")}`;

/**
 * The server at HEDDLE_TEST_EVENTSTORE_URL, or else the double. The double runs on this event loop, so start
 * processes that use it with `spawn`, never `spawnSync`.
 */
export async function startEventStore(): Promise<TestEventStore> {
  const url = process.env.HEDDLE_TEST_EVENTSTORE_URL;
  if (url) return { url, freshNamespace, stop: async () => {} };
  const double = await EventStoreDouble.start();
  return { url: double.url, freshNamespace, faults: double, stop: async () => double.stop() };
}
