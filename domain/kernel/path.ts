import { HeddleError } from "./errors.ts";

/** The partition that holds Heddle's own nodes, such as identities and credentials. */
export const ADMIN_PARTITION = "Admin";
/** The partition that is used when a caller names none. */
export const DEFAULT_PARTITION = "default";

const PATH_LENGTH_MAX = 512;

function pathFault(path: string): string | undefined {
  if (path.length > PATH_LENGTH_MAX) return `it is longer than ${PATH_LENGTH_MAX} characters`;
  if (/(?:^|\/)(?:\.\.?)?(?:\/|$)/.test(path)) return `a segment is empty, "." or ".."`;
  if (/[\p{Control}\p{Surrogate}]/u.test(path)) return "it holds a control character";
  if (/(?:^|\/)\s|\s(?:\/|$)/.test(path)) return "a segment starts or ends with a space";
  return undefined;
}

/** Validates a path, and normalises it to composed Unicode so that names that look the same are equal. */
export function parsePath(path: string): string {
  const fault = typeof path === "string" ? pathFault(path) : "it is not a string";
  if (fault) throw new HeddleError("InvalidPath", `${JSON.stringify(path)} is not a node path: ${fault}.`);
  return path.normalize();
}

/** Validates one path segment, such as a partition's name or a job's id. `what` names it in the error message. */
export function parseSegment(segment: string, what: string): string {
  const parsed = parsePath(segment);
  if (parsed.includes("/")) throw new HeddleError("InvalidPath", `The ${what} "${segment}" must not contain "/".`);
  return parsed;
}

/** Returns the first segment of a path. */
export function partitionOf(path: string): string {
  const slash = path.indexOf("/");
  return slash < 0 ? path : path.slice(0, slash);
}

/** Returns the last segment of a path. */
export const idOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The parent's path, which is empty for a partition. */
export const namespaceOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** Returns the ancestors' paths, from the partition down to the parent. */
export const ancestorsOf = (path: string): readonly string[] =>
  Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

/** Whether a path is the root of a subtree, or lies below it. */
export const isWithin = (path: string, root: string): boolean => path === root || path.startsWith(`${root}/`);
