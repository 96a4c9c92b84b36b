import { realpath, stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import type { Storage } from "../../../services/documents/ports/storage.ts";
import { faultOf } from "./file-faults.ts";
import { isInside } from "./paths.ts";

async function realFolder(path: string): Promise<string> {
  try {
    const real = await realpath(path);
    if ((await stat(real)).isDirectory()) return real;
  } catch (error) {
    if (!hasCode(error, "ENOENT"))
      throw new HeddleError("InvalidArgument", `Cannot open ${path}. ${faultOf(error).message}`);
  }
  throw new HeddleError("InvalidArgument", `There is no folder at ${path}.`);
}

export async function locate(folder: string, root: string, dataFolder: string): ReturnType<Storage["locate"]> {
  const path = await realFolder(resolve(folder));
  const rootPath = await realFolder(resolve(path, root));
  if (!isInside(path, rootPath)) throw new HeddleError("InvalidArgument", `The root ${root} lies outside ${path}.`);
  if (isInside(dataFolder, rootPath)) {
    const where = rootPath === dataFolder ? "is" : "lies in";
    throw new HeddleError("InvalidArgument", `${rootPath} ${where} the data folder. Keep the two apart.`);
  }
  return { container: { kind: "folder", path }, root: relative(path, rootPath).split(sep).join("/") };
}
