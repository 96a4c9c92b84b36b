import { join } from "node:path";

/** What a data folder holds. Only the log matters: the rest is made again when it is missing. */
export const layoutOf = (data: string) => ({
  log: join(data, "log.sqlite"),
  readModels: join(data, "read-models"),
  /** The tables of users' projections. */
  projections: join(data, "projections"),
  /** A file for each projection that has stopped, which says why. */
  stoppedProjections: join(data, "stopped-projections"),
  lock: join(data, "lock"),
  /** Only its user can open it. It has the host's socket and a file with its address. */
  socketDirectory: join(data, "host"),
});
