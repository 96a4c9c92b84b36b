import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import type { Projection } from "../../../projections/kernel/projection.ts";
import type { Clock } from "../ports/clock.ts";
import type { Database } from "../ports/database.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import type { Warn } from "../ports/warn.ts";

export type ProjectorParts = Readonly<{
  /** This host's id. */
  id: string;
  isSoleHost: boolean;
  /** The version of this host's tables and folds. */
  version: number;
  kinds: Kinds;
  projections: readonly Projection[];
  log: EventLog;
  database: Database;
  clock: Clock;
  warn: Warn;
  /**
   * Awaited before each batch, so that no query shows data written after a revocation to someone who lost the right.
   */
  beforeProjecting: (records: readonly StoredRecord[]) => Promise<void>;
}>;
