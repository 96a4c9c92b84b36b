import { constants, type Dirent } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { HeddleError, hasCode, messageOf } from "../../domain/errors.ts";
import type { ContainerReader, Entry, Storage } from "../../services/ports/storage.ts";

/** What tools and operating systems leave lying about. */
const LITTER = new Set([".git", ".heddle", ".DS_Store", "Thumbs.db", "desktop.ini"]);
const STATS_AT_ONCE = 64;

const CAUSES = {
  EACCES: "Permission to read it is denied.",
  EPERM: "Permission to read it is denied.",
  EBUSY: "Another program has locked it.",
  ENOENT: "It has vanished, or is a link to nothing.",
  ENOTDIR: "It is not a folder.",
  ELOOP: "It is a link that leads back to itself.",
};

const causeOf = (error: unknown): string =>
  Object.entries(CAUSES).find(([code]) => hasCode(error, code))?.[1] ?? messageOf(error);

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

class FolderReader implements ContainerReader {
  readonly #folder: string;
  readonly #dataFolder: string;

  constructor(folder: string, dataFolder: string) {
    this.#folder = folder;
    this.#dataFolder = dataFolder;
  }

  async *list(root: string, after: string): AsyncGenerator<Entry> {
    const prefix = root === "" ? "" : `${root}/`;
    const paths = await this.#pathsIn(prefix).catch((error) => {
      throw new HeddleError("Unavailable", `Cannot list ${join(this.#folder, root)}. ${causeOf(error)}`);
    });
    yield* this.#walk(paths, after);
  }

  async *read(path: string): AsyncGenerator<Uint8Array> {
    try {
      // Without O_NONBLOCK, a file that has been swapped for a pipe would never open.
      const file = await open(await this.#inside(path), constants.O_RDONLY | constants.O_NONBLOCK);
      yield* file.createReadStream({ highWaterMark: 256 * 1024 });
    } catch (error) {
      throw new HeddleError("Unavailable", causeOf(error));
    }
  }

  async *#walk(paths: readonly string[], after: string): AsyncGenerator<Entry> {
    const ahead = paths.filter(
      (path) => inByteOrder(path, after) > 0 || (path.endsWith("/") && after.startsWith(path)),
    );
    for (let start = 0; start < ahead.length; start += STATS_AT_ONCE) {
      const some = ahead.slice(start, start + STATS_AT_ONCE);
      for (const entry of await Promise.all(some.map((path) => (path.endsWith("/") ? path : this.#describe(path))))) {
        if (typeof entry !== "string") {
          yield entry;
          continue;
        }
        const below = await this.#pathsIn(entry).catch(causeOf);
        if (typeof below !== "string") yield* this.#walk(below, after);
        else if (inByteOrder(entry, after) > 0) yield { path: entry, problem: below };
      }
    }
  }

  /** Folders end in a slash, which sorts them where their files' paths belong. */
  async #pathsIn(prefix: string): Promise<readonly string[]> {
    const folder = join(this.#folder, prefix);
    const isWanted = ({ name }: Dirent) => !LITTER.has(name) && join(folder, name) !== this.#dataFolder;
    const entries = (await readdir(folder, { withFileTypes: true })).filter(isWanted);
    return entries
      .map((entry) => Buffer.from(`${prefix}${entry.name}${entry.isDirectory() ? "/" : ""}`))
      .sort(Buffer.compare)
      .map(String);
  }

  async #describe(path: string): Promise<Entry> {
    try {
      const stats = await stat(await this.#inside(path), { bigint: true });
      if (stats.isDirectory()) return { path, problem: "It is a link to a folder, which is not followed." };
      if (!stats.isFile()) return { path, problem: "It is not an ordinary file." };
      // A program can set the time of modification back, but not the time of change.
      return { path, bytes: Number(stats.size), stamp: `${stats.size}-${stats.mtimeNs}-${stats.ctimeNs}` };
    } catch (error) {
      return { path, problem: path.includes("\ufffd") ? "Its name is not valid UTF-8. Rename it." : causeOf(error) };
    }
  }

  async #inside(path: string): Promise<string> {
    const real = await realpath(join(this.#folder, path));
    if (!isInside(this.#folder, real))
      throw new Error("It is a link that leads out of the folder, and is not followed.");
    return real;
  }
}

async function realFolder(path: string): Promise<string> {
  try {
    const real = await realpath(path);
    if ((await stat(real)).isDirectory()) return real;
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw new HeddleError("InvalidArgument", `Cannot open ${path}. ${causeOf(error)}`);
  }
  throw new HeddleError("InvalidArgument", `There is no folder at ${path}.`);
}

/** Local folders as containers. `dataFolder` is Heddle's own, by its real path, and is never walked. */
export const folderStorage = (dataFolder: string): Storage => ({
  async locate(folder, root) {
    const path = await realFolder(resolve(folder));
    const rootPath = await realFolder(resolve(path, root));
    if (!isInside(path, rootPath)) throw new HeddleError("InvalidArgument", `The root ${root} lies outside ${path}.`);
    if (rootPath === dataFolder)
      throw new HeddleError("InvalidArgument", `${rootPath} is the data folder. Keep the two apart.`);
    return { container: { kind: "folder", path }, root: relative(path, rootPath).split(sep).join("/") };
  },
  open: ({ path }) => new FolderReader(path, dataFolder),
});
