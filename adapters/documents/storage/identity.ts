import { lstat, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type FolderIdentity, isSameFolder } from "../../../domain/documents/binding/container.ts";
import { faultOf } from "./file-faults.ts";

/** Returns undefined if there is no folder at the path. Rejects if that cannot be determined. */
export async function identityAt(path: string): Promise<FolderIdentity | undefined> {
  try {
    const stats = await lstat(path, { bigint: true });
    return stats.isDirectory() ? { inode: `${stats.ino}`, bornNs: `${stats.birthtimeNs}` } : undefined;
  } catch (error) {
    const fault = faultOf(error);
    if (fault.code === "NodeNotFound") return undefined;
    throw fault;
  }
}

export async function findBeside(path: string, identity: FolderIdentity): Promise<string | undefined> {
  const parent = dirname(path);
  for (const name of await readdir(parent).catch(() => [])) {
    if (isSameFolder(identity, await identityAt(join(parent, name)).catch(() => undefined))) return join(parent, name);
  }
  return undefined;
}
