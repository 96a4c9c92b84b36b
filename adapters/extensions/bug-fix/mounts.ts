import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";

const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];

/** Only parts of /usr and /etc are mounted, because they also hold applications' data, settings and keys. */
const SYSTEM_PATHS = [
  ...["", "/usr", "/usr/local"].flatMap((prefix) => PROGRAM_FOLDERS.map((folder) => `${prefix}/${folder}`)),
  ...["alternatives", "group", "hosts", "ld.so.cache", "localtime", "passwd"].map((name) => `/etc/${name}`),
];

type Mount = Readonly<{ at: string; options: readonly string[] }>;

const isBelow = (path: string, folder: string): boolean => path.startsWith(folder === "/" ? folder : `${folder}/`);
const realPathsOf = (paths: readonly string[]) => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))),
];

/**
 * Returns bubblewrap's options for a read-only file system with the system's programs and the `shown` paths. A `hidden`
 * path inside one of them is masked. Where two paths are nested, the inner one wins.
 */
export function mountOptions(shown: readonly string[], hidden: readonly string[]): readonly string[] {
  const named = [...new Set([...SYSTEM_PATHS, ...shown].map((path) => resolve(path)))].filter((one) => existsSync(one));
  const covered = realPathsOf(hidden);
  const bound = realPathsOf(named).filter((path) => !covered.includes(path));
  const links = named.filter((path) => realpathSync(path) !== path);
  const mounts: Mount[] = [
    ...bound.map((at) => ({ at, options: ["--ro-bind", at] })),
    ...links
      .filter((link) => ![...bound, ...links].some((folder) => isBelow(link, folder)))
      .map((at) => ({ at, options: ["--symlink", realpathSync(at)] })),
    ...covered
      .filter((path) => bound.some((folder) => isBelow(path, folder)))
      .map((at) => ({ at, options: statSync(at).isDirectory() ? ["--tmpfs"] : ["--ro-bind", "/dev/null"] })),
    { at: "/tmp", options: ["--tmpfs"] },
    { at: "/proc", options: ["--proc"] },
    { at: "/dev", options: ["--dev"] },
  ];
  return mounts.sort((a, b) => a.at.length - b.at.length).flatMap(({ at, options }) => [...options, at]);
}
