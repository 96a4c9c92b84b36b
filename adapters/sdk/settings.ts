import { resolve } from "node:path";
import { readSetting, type Setting } from "../kernel/setting.ts";

const DEFAULT_DATA = ".heddle";

export const DATA: Setting = {
  name: "HEDDLE_DATA",
  topic: "Storing data",
  meaning: "The data folder.",
  details: "A relative path starts at the working folder. Only one host at a time can open a data folder.",
  default: `\`${DEFAULT_DATA}\``,
  flag: "--data",
  option: "data",
};

export const EVENTSTORE_URL: Setting = {
  name: "HEDDLE_EVENTSTORE_URL",
  topic: "Storing data",
  meaning: "The `esdb://` URL of the EventStoreDB that holds the [event log](../event-log.md).",
  details: "Hosts that share it and PostgreSQL form a [cluster](../cluster.md).",
  default: "SQLite, in the data folder",
  option: "eventStoreUrl",
};

export const EVENTSTORE_NAMESPACE: Setting = {
  name: "HEDDLE_EVENTSTORE_NAMESPACE",
  topic: "Storing data",
  meaning: "A prefix for stream names, which keeps several installations apart on one EventStoreDB.",
  details: "It can hold letters, digits, `_`, `.` and `-`.",
  default: "`heddle`",
  option: "eventStoreNamespace",
};

export const POSTGRES_URL: Setting = {
  name: "HEDDLE_POSTGRES_URL",
  topic: "Storing data",
  meaning: "The `postgres://` URL of the PostgreSQL database that holds the read models.",
  details: "The server needs [pgvector](../operations.md#deploy). URL-encode the user and the password.",
  default: "PGlite, in the data folder",
  option: "postgresUrl",
};

/** Where a host stores its data. Each option is optional, and overrides an environment variable. */
export type StoreOptions = Readonly<{
  /** The data folder. Default: `HEDDLE_DATA`, or else `.heddle`. */
  data?: string | undefined;
  /** The `esdb://` URL of an EventStoreDB for the event log. Default: `HEDDLE_EVENTSTORE_URL`, or else SQLite. */
  eventStoreUrl?: string | undefined;
  /** Keeps installations apart on one EventStoreDB. Default: `HEDDLE_EVENTSTORE_NAMESPACE`, or else `heddle`. */
  eventStoreNamespace?: string | undefined;
  /** The `postgres://` URL of a database for the read models. Default: `HEDDLE_POSTGRES_URL`, or else PGlite. */
  postgresUrl?: string | undefined;
}>;

export type StoreSettings = StoreOptions & Readonly<{ data: string }>;

export const storeSettings = (options: StoreOptions, workingFolder: string): StoreSettings => ({
  data: resolve(workingFolder, options.data ?? readSetting(DATA) ?? DEFAULT_DATA),
  eventStoreUrl: options.eventStoreUrl ?? readSetting(EVENTSTORE_URL),
  eventStoreNamespace: options.eventStoreNamespace ?? readSetting(EVENTSTORE_NAMESPACE),
  postgresUrl: options.postgresUrl ?? readSetting(POSTGRES_URL),
});
