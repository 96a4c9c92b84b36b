import { isAbsolute, relative, sep } from "node:path";

/** What tools and operating systems leave lying about. */
export const LITTER: ReadonlySet<string> = new Set([".git", ".heddle", ".DS_Store", "Thumbs.db", "desktop.ini"]);

export const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** For local paths. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
