import { createHash } from "node:crypto";
import { constants, type Dirent } from "node:fs";
import { access, lstat, open, opendir, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { stampOf } from "../../../domain/documents/binding/stamp.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { namespaceOf } from "../../../domain/kernel/path.ts";
import type { ContainerReader, Entry, NearestFolder } from "../../../services/documents/ports/storage.ts";
import { failing, faultOf } from "./file-faults.ts";
import { IGNORED_NAMES, inByteOrder, isInside } from "./paths.ts";
import { unavailable } from "./store.ts";

const STATS_AT_ONCE = 64;
const NOT_A_FILE = "It is not an ordinary file.";

/** What lies directly in one folder. Folders end in a slash, which sorts them where their files' paths belong. */
type Listing = Readonly<{ paths: readonly string[]; isOnMount: boolean; mtimeNs: bigint }>;

/** A local folder as a container. `dataFolder` is Heddle's own, by its real path, and is never read. */
export class FolderReader implements ContainerReader {
  readonly #dataFolder: string;
  #folder: string;
  #isLocated = false;

  constructor(folder: string, dataFolder: string) {
    this.#folder = folder;
    this.#dataFolder = dataFolder;
  }

  /** Returns the real path of a root, after checking that it can be listed. */
  async check(root: string): Promise<string> {
    try {
      const real = await this.#inside(root);
      await (await opendir(real)).close();
      return real;
    } catch (error) {
      return failing(`list ${join(this.#folder, root)}`)(error);
    }
  }

  async *list(root: string, after: string): AsyncGenerator<Entry> {
    await this.check(root).catch(unavailable);
    const listing = await this.#listingOf(root === "" ? "" : `${root}/`)
      .catch(failing(`list ${join(this.#folder, root)}`))
      .catch(unavailable);
    for await (const entry of this.#walk(listing, after)) {
      // If the disk was removed midway, fail the listing instead of reporting each file as a problem.
      if ("problem" in entry) await this.check(root).catch(unavailable);
      yield entry;
    }
    await this.check(root).catch(unavailable);
  }

  async *read(path: string): AsyncGenerator<Uint8Array> {
    try {
      // Without O_NONBLOCK, a file that has been swapped for a pipe would never open.
      const file = await open(await this.#inside(path), constants.O_RDONLY | constants.O_NONBLOCK);
      try {
        if (!(await file.stat()).isFile()) throw new HeddleError("AccessDenied", NOT_A_FILE);
        yield* file.createReadStream({ highWaterMark: 256 * 1024, autoClose: false });
      } finally {
        await file.close();
      }
    } catch (error) {
      await this.check("").catch(unavailable);
      throw faultOf(error);
    }
  }

  async nearestFolder(folder: string): Promise<NearestFolder> {
    const path = folder === "" ? "" : `${folder}/`;
    try {
      if (folder === "" || (await lstat(join(this.#folder, folder))).isDirectory()) {
        const { paths, ...facts } = await this.#listingOf(path);
        return { path, isEmpty: paths.length === 0, ...facts };
      }
    } catch (error) {
      if (folder === "" || faultOf(error).code !== "NodeNotFound") return { path, problem: problemWith(path, error) };
    }
    return this.nearestFolder(namespaceOf(folder));
  }

  async *watch(root: string, signal: AbortSignal, listingIntervalMs = 30_000): AsyncGenerator<void> {
    const { watchFolder } = await import("./watch-folder.ts");
    const isIgnored = (path: string) => this.#isIgnored(dirname(path), basename(path));
    const findRoot = () => this.check(root).catch(unavailable);
    const digest = () => this.#digestOf(root).catch(() => undefined);
    yield* watchFolder({ findRoot, isIgnored, digest, listingIntervalMs }, signal);
  }

  async #digestOf(root: string): Promise<string> {
    const digest = createHash("sha256");
    for await (const entry of this.list(root, "")) digest.update(JSON.stringify(entry));
    return digest.digest("hex");
  }

  async *#walk({ paths, isOnMount }: Listing, after: string): AsyncGenerator<Entry> {
    const ahead = paths.filter(
      (path) => inByteOrder(path, after) > 0 || (path.endsWith("/") && after.startsWith(path)),
    );
    for (let start = 0; start < ahead.length; start += STATS_AT_ONCE) {
      const some = ahead.slice(start, start + STATS_AT_ONCE);
      for (const entry of await Promise.all(
        some.map((path) => (path.endsWith("/") ? path : this.#describe(path, isOnMount))),
      )) {
        if (typeof entry !== "string") {
          yield entry;
          continue;
        }
        const below = await this.#listingOf(entry).catch((error) => problemWith(entry, error));
        if (typeof below !== "string") yield* this.#walk(below, after);
        else if (inByteOrder(entry, after) > 0) yield { path: entry, problem: below };
      }
    }
  }

  #isIgnored(folder: string, name: string): boolean {
    return IGNORED_NAMES.has(name) || join(folder, name) === this.#dataFolder;
  }

  async #listingOf(prefix: string): Promise<Listing> {
    const folder = await this.#inside(prefix);
    // Without execute permission, a folder's names can be listed but its files cannot be examined.
    await access(folder, constants.X_OK);
    const isWanted = ({ name }: Dirent) => !this.#isIgnored(folder, name);
    const entries = (await readdir(folder, { withFileTypes: true })).filter(isWanted);
    const [own, container] = await Promise.all([stat(folder, { bigint: true }), stat(this.#folder, { bigint: true })]);
    const paths = entries
      .map((entry) => Buffer.from(`${prefix}${entry.name}${entry.isDirectory() ? "/" : ""}`))
      .sort(Buffer.compare)
      .map(String);
    return { paths, isOnMount: own.dev !== container.dev, mtimeNs: own.mtimeNs };
  }

  async #describe(path: string, isOnMount: boolean): Promise<Entry> {
    try {
      const own = await lstat(join(this.#folder, path), { bigint: true });
      const stats = own.isSymbolicLink() ? await stat(await this.#inside(path), { bigint: true }) : own;
      if (stats.isDirectory()) return { path, problem: "It is a link to a folder, which is not followed." };
      if (!stats.isFile()) return { path, problem: NOT_A_FILE };
      const { size, mtimeNs, ctimeNs } = stats;
      return { path, bytes: Number(size), stamp: stampOf({ size, mtimeNs, ctimeNs, isOnMount }) };
    } catch (error) {
      return {
        path,
        problem: problemWith(path, error),
        ...(faultOf(error).code === "Unavailable" && { isUnreachable: true }),
      };
    }
  }

  async #inside(path: string): Promise<string> {
    if (!this.#isLocated) {
      // The container's parent folders may be links, but the container itself may not.
      this.#folder = join(await realpath(dirname(this.#folder)), basename(this.#folder));
      this.#isLocated = true;
    }
    const real = await realpath(join(this.#folder, path));
    if (!isInside(this.#folder, real))
      throw new HeddleError("AccessDenied", "It is a link that leads out of the folder, and is not followed.");
    if (real === this.#dataFolder || real.startsWith(join(this.#dataFolder, "/")))
      throw new HeddleError("AccessDenied", "It leads into the data folder, which is never read.");
    return real;
  }
}

const problemWith = (path: string, error: unknown): string =>
  path.includes("\ufffd") ? "Its name is not valid UTF-8. Rename it." : faultOf(error).message;
