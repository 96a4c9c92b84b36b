import { mkdir, readdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { failing } from "./file-faults.ts";
import { FolderReader } from "./folder.ts";
import { identityAt } from "./identity.ts";
import { inByteOrder, isInside } from "./paths.ts";
import { type Store, unavailable } from "./store.ts";

const names = {
  pattern: /^[^./\\:\p{Cc}][^/\\:\p{Cc}]{0,254}$/u,
  rule: "It is the name of one subfolder, with no slash or colon, and no dot at its start.",
};

/** A directory whose subfolders are its containers. */
export function folderStore(path: string, dataFolder: string): Store {
  const open = (name: string) => new FolderReader(join(path, name), dataFolder);
  // A store's own directory is never created: if it is missing, its disk may not be mounted.
  const reach = () =>
    realpath(path)
      .catch(failing(`open the store at ${path}`))
      .catch(unavailable);
  return {
    names,
    open,
    identify: async (name) => identityAt(join(await reach(), name)),
    async containers() {
      const real = await reach();
      const entries = await readdir(real, { withFileTypes: true }).catch(failing(`list ${path}`));
      return entries
        .filter((entry) => entry.isDirectory() && names.pattern.test(entry.name))
        .map(({ name }) => name)
        .filter((name) => !isInside(dataFolder, join(real, name)))
        .sort(inByteOrder);
    },
    async create(name) {
      const folder = join(await reach(), name);
      await mkdir(folder).catch((error) => hasCode(error, "EEXIST") || failing(`create ${folder}`)(error));
      await open(name).check("");
    },
    async check(name, credential) {
      if (credential !== undefined) throw new HeddleError("InvalidArgument", "A folder store takes no credential.");
      await reach();
      await open(name)
        .check("")
        .catch((error) => {
          throw hasCode(error, "NodeNotFound")
            ? new HeddleError("NodeNotFound", `There is no container ${name} in ${path}.`)
            : error;
        });
    },
  };
}
