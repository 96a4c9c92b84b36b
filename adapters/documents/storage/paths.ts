import { isAbsolute, relative, sep } from "node:path";

/** The files and folders that tools and operating systems create, and that are never ingested. */
export const IGNORED_NAMES: ReadonlySet<string> = new Set([".git", ".heddle", ".DS_Store", "Thumbs.db", "desktop.ini"]);

export const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** For local paths. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
