import { join } from "node:path";

/** The contents of a data folder. Only the log is essential, and the rest is recreated if it is missing. */
export const layoutOf = (data: string) => ({
  log: join(data, "log.sqlite"),
  readModels: join(data, "read-models"),
  /** The tables of users' projections. */
  projections: join(data, "projections"),
  /** A file for each projection that has stopped, which says why. */
  stoppedProjections: join(data, "stopped-projections"),
  lock: join(data, "lock"),
  /** Holds the host's socket and a file with its address. Only the host's user can open it. */
  socketDirectory: join(data, "host"),
});
