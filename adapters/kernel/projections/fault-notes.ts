import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { FaultNotes } from "../../../services/kernel/projections/supervisor.ts";
import { broken, type Check } from "../../doctor/check.ts";
import { layoutOf } from "../folder/layout.ts";

export function faultNotesIn(data: string): FaultNotes {
  const folder = layoutOf(data).stoppedProjections;
  return {
    async put(projection, fault) {
      await mkdir(folder, { recursive: true });
      await writeFile(join(folder, projection), fault);
    },
    remove: (projection) => rm(join(folder, projection), { force: true }),
  };
}

export async function checkProjections(data: string): Promise<readonly Check[]> {
  const folder = layoutOf(data).stoppedProjections;
  const checkOf = async (name: string): Promise<Check> => ({
    check: `projection ${name}`,
    ...broken(
      await readFile(join(folder, name), "utf8"),
      `Correct the projection, and start the host again. If you have removed it, delete ${join(folder, name)}.`,
    ),
  });
  return existsSync(folder) ? Promise.all((await readdir(folder)).map(checkOf)) : [];
}
