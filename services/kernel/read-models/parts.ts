import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import type { Projection } from "../../../projections/kernel/projection.ts";
import type { Clock } from "../ports/clock.ts";
import type { Database } from "../ports/database.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import type { Warn } from "../ports/warn.ts";

export type ProjectorParts = Readonly<{
  /** This host's. */
  id: string;
  isSoleHost: boolean;
  /** Of this host's tables and folds. */
  version: number;
  kinds: Kinds;
  projections: readonly Projection[];
  log: EventLog;
  database: Database;
  clock: Clock;
  warn: Warn;
  /** Awaited first, so that no query shows what was written after a revocation to those who lost the right. */
  beforeProjecting: (records: readonly StoredRecord[]) => Promise<void>;
}>;
