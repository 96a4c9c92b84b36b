import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFiles } from "../../support/scratch.ts";
import type { Content } from "./contents.ts";

/** A real folder, and a record of what has been written to it. */
export class Disk {
  /** A file that exists but cannot be read maps to undefined. */
  readonly #files = new Map<string, Content | undefined>();
  path: string;
  /** The subfolder whose share is unmounted, with a trailing slash. */
  away: string | undefined;
  readonly #aside: string;

  constructor(path: string) {
    this.path = path;
    this.#aside = `${path}-share`;
    mkdirSync(path);
  }

  get files(): string[] {
    return [...this.#files.keys()].filter((file) => this.reaches(file)).sort();
  }

  get readable(): Map<string, Content> {
    return new Map(this.files.map((file) => [file, this.#files.get(file)]).filter(([, content]) => content));
  }

  reaches(file: string): boolean {
    return !(this.away && file.startsWith(this.away));
  }

  write(file: string, content: Content): void {
    this.remove(file);
    writeFiles(this.path, { [file]: content.bytes });
    this.#files.set(file, content);
  }

  spoil(file: string, how: "too large" | "a dangling link"): void {
    rmSync(join(this.path, file));
    if (how === "a dangling link") symlinkSync("nothing", join(this.path, file));
    else {
      writeFiles(this.path, { [file]: "" });
      truncateSync(join(this.path, file), 2 ** 33);
    }
    this.#files.set(file, undefined);
  }

  move(from: string, to: string): void {
    mkdirSync(dirname(join(this.path, to)), { recursive: true });
    renameSync(join(this.path, from), join(this.path, to));
    const content = this.#files.get(from);
    this.#files.delete(from);
    this.#files.set(to, content);
  }

  /** Also removes the file's folder if that becomes empty. */
  remove(file: string): void {
    if (!this.#files.delete(file)) return;
    rmSync(join(this.path, file));
    const folder = dirname(join(this.path, file));
    if (folder !== this.path && readdirSync(folder).length === 0) rmdirSync(folder);
  }

  rename(): void {
    renameSync(this.path, `${this.path}x`);
    this.path += "x";
  }

  /** Leaves an empty mount point that is older than any file. */
  unmount(folder: string): void {
    renameSync(join(this.path, folder), this.#aside);
    mkdirSync(join(this.path, folder));
    utimesSync(join(this.path, folder), 1e9, 1e9);
    this.away = `${folder}/`;
  }

  mount(): void {
    if (this.away) renameSync(this.#aside, join(this.path, this.away));
    this.away = undefined;
  }
}
