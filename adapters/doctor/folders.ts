import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { layoutOf } from "../kernel/folder/layout.ts";
import { connectToHost } from "../kernel/folder/socket.ts";
import { broken, type Check, check, ok, warning } from "./check.ts";

/** With less free space than this, even empty read models do not fit. */
const FREE_BYTES_MIN = 100e6;
const FREE_BYTES_LOW = 1e9;

export const inUnits = (bytes: number): string =>
  bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

/** Returns the path or its nearest existing ancestor, in which a missing folder would be created. */
const nearestTo = (path: string): string => (existsSync(path) ? path : nearestTo(dirname(path)));

export function requireWritable(folder: string): void {
  const nearest = nearestTo(folder);
  if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder.`);
  accessSync(nearest, constants.R_OK | constants.W_OK | constants.X_OK);
}

export function freeBytesAt(folder: string): number {
  const { bavail, bsize } = statfsSync(nearestTo(folder));
  return bavail * bsize;
}

export async function hasHost(data: string): Promise<boolean> {
  const connection = await connectToHost(layoutOf(data).socketDirectory);
  connection?.close();
  return !!connection;
}

export const checkFolders = (data: string, isHosted: boolean): readonly Promise<Check>[] => [
  check(
    "data folder",
    "Let this user read and write the folder and its contents, or choose another with --data or HEDDLE_DATA.",
    () => {
      requireWritable(data);
      if (!existsSync(data)) return ok(`${data} will be created by the first host.`);
      if (isHosted) return ok(`${data} has a host running, so a second host cannot start there.`);
      // A single run under sudo can leave files that the usual user cannot open.
      for (const name of readdirSync(data)) accessSync(join(data, name), constants.R_OK | constants.W_OK);
      return ok(`${data} is writable, and no host is running there.`);
    },
  ),
  check("temporary folder", "Point TMPDIR at a folder that this user can write.", () => {
    accessSync(tmpdir(), constants.W_OK);
    return ok(`${tmpdir()} is writable.`);
  }),
  check("disk", "Check that the data folder's disk is mounted.", () => {
    const freeBytes = freeBytesAt(data);
    const detail = `${inUnits(freeBytes)} are free for ${data}.`;
    if (freeBytes >= FREE_BYTES_LOW) return ok(detail);
    return (freeBytes < FREE_BYTES_MIN ? broken : warning)(detail, "Free some space, or enlarge the volume.");
  }),
];
