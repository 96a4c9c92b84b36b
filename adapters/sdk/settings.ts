import { resolve } from "node:path";

/** Where a mesh keeps what it stores. Each setting has an environment variable, and needs neither. */
export type StoreOptions = Readonly<{
  /** The data folder. `HEDDLE_DATA`, else `.heddle`. */
  data?: string | undefined;
  /** An `esdb://` address, in place of SQLite. `HEDDLE_EVENTSTORE_URL`. */
  eventStoreUrl?: string | undefined;
  /** Keeps installations apart on one EventStoreDB. `HEDDLE_EVENTSTORE_NAMESPACE`, else `heddle`. */
  eventStoreNamespace?: string | undefined;
  /** A `postgres://` address, in place of PGlite. `HEDDLE_POSTGRES_URL`. */
  postgresUrl?: string | undefined;
}>;

export type StoreSettings = StoreOptions & Readonly<{ data: string }>;

const variable = (name: string): string | undefined => process.env[`HEDDLE_${name}`] || undefined;

export const storeSettings = (options: StoreOptions, workingFolder: string): StoreSettings => ({
  data: resolve(workingFolder, options.data ?? variable("DATA") ?? ".heddle"),
  eventStoreUrl: options.eventStoreUrl ?? variable("EVENTSTORE_URL"),
  eventStoreNamespace: options.eventStoreNamespace ?? variable("EVENTSTORE_NAMESPACE"),
  postgresUrl: options.postgresUrl ?? variable("POSTGRES_URL"),
});
