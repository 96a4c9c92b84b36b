import { HeddleError } from "../../../../domain/kernel/errors.ts";
import { inByteOrder } from "../paths.ts";
import type { ListPage, ListQuery, StoredObject } from "./service.ts";

/*
 * The ingest treats a file that is listed out of byte order as removed. Amazon S3 lists in that order, but
 * others depart from it in two ways:
 * - Those with real folders (SeaweedFS, Azure with a hierarchical namespace) give all of `a/` before `a.txt` or `a-1/`.
 * - Those that compare UTF-16 put an emoji before the characters from U+E000 up.
 * So each page is sorted, and keys that a later page might still precede are held back, which is rarely needed.
 */

export type ListOnePage = (query: ListQuery) => Promise<ListPage>;

const NEIGHBOURS_MAX = 100;

/** As much of a key as UTF-8 and UTF-16 sort alike. */
const portablePart = (key: string): string => key.replace(/[\ud800-\uffff].*/s, "");

/** The prefixes of a key that are longer than `prefix`, and whose next character passes `isNext`. */
const startsOf = (key: string, prefix: string, isNext: (character: string) => boolean): readonly string[] =>
  key.split("").flatMap((character, at) => (at > prefix.length && isNext(character) ? key.slice(0, at) : []));

export async function hasKeysBelow(list: ListOnePage, prefix: string): Promise<boolean> {
  let token: string | undefined;
  do {
    const page = await list({ prefix, limit: 1, token });
    if (page.objects.length > 0) return true;
    token = page.next;
  } while (token);
  return false;
}

/** The files and folders whose names begin as a folder's does, itself included. */
export async function neighboursOf(list: ListOnePage, folder: string) {
  const { objects, folders, next } = await list({ prefix: folder, isShallow: true, limit: NEIGHBOURS_MAX });
  return { names: [...objects.map(({ key }) => key), ...folders], areAll: !next };
}

/** A starting key that, in the service's order, precedes every key that follows `after` in byte order. */
async function startFor(list: ListOnePage, prefix: string, after: string): Promise<string | undefined> {
  if (!after.startsWith(prefix)) return undefined;
  let start = portablePart(after);
  for (const folder of startsOf(start, prefix, (character) => character < "/")) {
    if (folder.endsWith("/") || !(await hasKeysBelow(list, `${folder}/`))) continue;
    start = folder;
    break;
  }
  // When asked to start after a folder's name, some services skip its contents. So start one character before the end
  // of any name.
  do start = start.replace(/[^/]?\/*$/, "");
  while (start.endsWith("/"));
  return start.length > prefix.length ? start : undefined;
}

/** Lists every object below a prefix and after a key in byte order, whatever order the service uses. */
export async function* listInOrder(list: ListOnePage, prefix: string, after: string): AsyncGenerator<StoredObject> {
  let held: StoredObject[] = [];
  let given = after;

  const isSeen = (name: string) =>
    (inByteOrder(name, given) <= 0 && !(name.endsWith("/") && after.startsWith(name))) ||
    held.some(({ key }) => (name.endsWith("/") ? key.startsWith(name) : key === name));

  /** For each folder being listed, whether a neighbour that sorts before it has yet to arrive. */
  let isOvertaking = new Map<string, boolean>();

  /** No key that is still to come sorts before this. */
  async function floorAfter(last: string): Promise<string> {
    const known = isOvertaking;
    isOvertaking = new Map();
    for (const folder of startsOf(portablePart(last), prefix, (character) => character === "/")) {
      isOvertaking.set(folder, known.get(folder) ?? (await overtakes(folder)));
      if (isOvertaking.get(folder)) return folder;
    }
    return portablePart(last);
  }

  async function overtakes(folder: string): Promise<boolean> {
    const { names, areAll } = await neighboursOf(list, folder);
    const before = names.filter((name) => name !== folder && inByteOrder(name, `${folder}/`) < 0);
    const isConclusive = areAll || names.some((name) => inByteOrder(name, `${folder}/`) > 0);
    return !isConclusive || !before.every(isSeen);
  }

  const from = await startFor(list, prefix, after);
  let token: string | undefined;
  let floor = "";
  do {
    const { objects, next } = await list({ prefix, from, token });
    token = next;
    for (const object of objects) {
      if (inByteOrder(object.key, given) > 0) held.push(object);
      else if (inByteOrder(object.key, after) > 0 && object.key !== given)
        throw new HeddleError("Unavailable", "The store lists its keys out of order, or they changed just now.");
    }
    const last = objects.at(-1)?.key;
    if (token) {
      const raised = last === undefined ? floor : await floorAfter(last);
      if (raised === floor) continue;
      floor = raised;
    }
    held.sort((a, b) => inByteOrder(a.key, b.key));
    const end = token ? held.findIndex(({ key }) => inByteOrder(key, floor) > 0) : -1;
    const ready = end < 0 ? held : held.slice(0, end);
    held = held.slice(ready.length);
    given = ready.at(-1)?.key ?? given;
    yield* ready;
  } while (token);
}
