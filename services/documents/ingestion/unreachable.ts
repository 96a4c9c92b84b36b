import { factsOf } from "../../../domain/documents/binding/stamp.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { namespaceOf } from "../../../domain/kernel/path.ts";
import type { FileRow } from "../../../projections/documents/document-queries.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { ContainerReader, NearestFolder } from "../ports/storage.ts";

/** Some file systems keep times in steps of two seconds. */
const FILE_TIME_STEP_MS = 2_000;

const UNMOUNTED =
  "It is not the folder that held the files. Is its disk mounted? If they are gone for good, touch the folder.";

/** A folder whose files cannot be reached for now. `path` ends in a slash, or is empty for the container itself. */
export type UnreachableFolder = Readonly<{ path: string; reason: string }>;

/**
 * Removing a file updates its folder's modification time. A folder that is older than the missing file must be an
 * unmounted mount point.
 */
async function isUnmounted({ streams }: Kernel, folder: Exclude<NearestFolder, { problem: string }>, file: FileRow) {
  const facts = factsOf(file.stamp);
  if (!facts || !(folder.isEmpty || (facts.isOnMount && !folder.isOnMount))) return false;
  if (folder.mtimeNs < facts.ctimeNs) return true;
  const { created } = await streams.read(document, file.document);
  return created !== undefined && Number(folder.mtimeNs) / 1e6 < Date.parse(created.at) - FILE_TIME_STEP_MS;
}

/** The folders that explain why some of these known files were not found, although nobody has deleted them. */
export async function unreachableFolders(host: Kernel, container: ContainerReader, missing: readonly FileRow[]) {
  const nearest = new Map<string, NearestFolder | undefined>();
  const unreachable: UnreachableFolder[] = [];
  for (const row of missing) {
    if (unreachable.some(({ path }) => row.file.startsWith(path))) continue;
    const parent = namespaceOf(row.file);
    if (!nearest.has(parent)) nearest.set(parent, await container.nearestFolder?.(parent));
    const folder = nearest.get(parent);
    if (!folder) continue;
    if ("problem" in folder) unreachable.push({ path: folder.path, reason: folder.problem });
    else if (await isUnmounted(host, folder, row)) unreachable.push({ path: folder.path, reason: UNMOUNTED });
  }
  return unreachable;
}
