/** A value that can be stored as JSON. */
export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

// This does not compare with `Object.prototype`, because each realm has its own.
const isPlainObject = (value: object): boolean => Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;

/** Whether PostgreSQL can store a text. It cannot store NUL, or half of a surrogate pair. */
export const isStorableText = (text: string): boolean => !/[\0\p{Surrogate}]/u.test(text);

export const storableText = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");

const DEPTH_MAX = 100;

/** Says where and why a value would not survive storage unchanged. Undefined properties count as absent. */
export function jsonFault(value: unknown, where: string, depth = 0): string | undefined {
  if (value === null || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `${where} is ${value}`;
  if (typeof value === "string") return isStorableText(value) ? undefined : `${where} holds NUL or broken Unicode`;
  if (typeof value !== "object") return `${where} is of type ${typeof value}`;
  if (depth > DEPTH_MAX) return `it is circular, or nested more than ${DEPTH_MAX} deep`;
  const isList = Array.isArray(value);
  if (!isList && !isPlainObject(value)) return `${where} is a ${value.constructor.name}`;
  for (const [key, member] of isList ? value.entries() : Object.entries(value)) {
    if (key === "__proto__" || !isStorableText(`${key}`)) return `${where} has the key ${JSON.stringify(key)}`;
    const fault = member === undefined && !isList ? undefined : jsonFault(member, `${where}.${key}`, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

/** Whether a value contains everything in a pattern. Objects may have extra keys; lists must match item by item. */
export function matches(value: unknown, pattern: Json | undefined): boolean {
  if (Array.isArray(pattern)) {
    return Array.isArray(value) && value.length === pattern.length && pattern.every((p, i) => matches(value[i], p));
  }
  if (!isObject(pattern)) return value === pattern;
  return isObject(value) && Object.entries(pattern).every(([key, member]) => matches(value[key], member as Json));
}

/** Whether two values are equal as JSON, ignoring the order of keys. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isSame(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  return (
    Object.keys(a).every((key) => isSame(a[key], memberOf(b, key))) &&
    Object.keys(b).every((key) => b[key] === undefined || Object.hasOwn(a, key))
  );
}

/** Reads an own property, and never an inherited one such as `constructor`. */
export const memberOf = (object: Readonly<Record<string, unknown>>, key: string): unknown =>
  Object.hasOwn(object, key) ? object[key] : undefined;

export const keysOfBoth = (a: object, b: object): readonly string[] => [
  ...Object.keys(a),
  ...Object.keys(b).filter((key) => !Object.hasOwn(a, key)),
];

/** The JSON Pointer to a member or an item. */
export const pointerTo = (parent: string, key: string | number): string =>
  `${parent}/${typeof key === "number" ? key : key.replaceAll("~", "~0").replaceAll("/", "~1")}`;

export const keysOfPointer = (pointer: string): readonly string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
