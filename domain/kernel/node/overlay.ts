import { placesByKey } from "../diff/common-items.ts";
import { isObject, memberOf } from "../json.ts";

/**
 * Merges the schema's output over the original value. Defaults are added, and keys that the schema does not know are
 * kept, because a newer program may have written them. Unchanged parts keep their object identity.
 */
export function overlay(given: unknown, parsed: unknown): unknown {
  if (given === parsed) return parsed;
  if (Array.isArray(given) && Array.isArray(parsed)) return overlayList(given, parsed);
  if (!isObject(given) || !isObject(parsed) || jsonShapesDiffer(given, parsed)) return parsed;
  let merged = given;
  for (const key of Object.keys(parsed)) {
    const member = overlay(memberOf(given, key), parsed[key]);
    if (member === memberOf(given, key)) continue;
    if (merged === given) merged = { ...given };
    merged[key] = member;
  }
  return merged;
}

const jsonShapesDiffer = (a: object, b: object): boolean =>
  Object.getPrototypeOf(a)?.constructor.name !== Object.getPrototypeOf(b)?.constructor.name;

function overlayList(given: readonly unknown[], parsed: readonly unknown[]): readonly unknown[] {
  const items = parsed.map((item, index) => overlay(given[index], item));
  if (items.length === given.length && items.every((item, index) => item === given[index])) return given;
  if (!parsed.some(isObject)) return items;
  return sourcesOf(parsed, given).map((from, to) => (from === to ? items[to] : overlay(given[from], parsed[to])));
}

const keysIn = (list: readonly unknown[]) => new Set(list.flatMap((item) => (isObject(item) ? Object.keys(item) : [])));

/**
 * For each parsed item, returns the index of the given item that it came from, or -1. A schema may sort or filter a
 * list, and one item's fields must not then end up on another. Items are matched by the primitive fields that both
 * lists have.
 */
function sourcesOf(parsed: readonly unknown[], given: readonly unknown[]): readonly number[] {
  const givenKeys = keysIn(given);
  const keys = [...keysIn(parsed)].filter((key) => givenKeys.has(key));
  const signatureOf = (item: unknown) =>
    isObject(item) ? keys.map((key) => (typeof item[key] === "object" ? "" : String(item[key]))).join("\0") : "";
  const [theirs, ours] = [given.map(signatureOf), parsed.map(signatureOf)];
  const take = placesByKey(
    [...given.keys()].filter((place) => theirs[place] !== ours[place]),
    theirs,
  );
  const found = ours.map((signature, place) => (signature === theirs[place] ? place : take(signature)));
  // Items whose values the schema changed are assumed to have kept their order.
  const taken = new Set(found);
  const left = parsed.length === given.length ? [...given.keys()].filter((place) => !taken.has(place)).reverse() : [];
  return found.map((place) => place ?? left.pop() ?? -1);
}
