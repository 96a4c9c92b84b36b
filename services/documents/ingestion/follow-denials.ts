import { factsOf } from "../../../domain/documents/binding/stamp.ts";
import { collectionAbove, documentAt, placeName } from "../../../domain/kernel/access/places.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { ancestorsOf, idOf, namespaceOf } from "../../../domain/kernel/path.ts";
import { filesUnderRules, isFileKnown, type NamedBinding } from "../../../projections/documents/binding-queries.ts";
import { filesBetween } from "../../../projections/documents/document-queries.ts";
import { endOf } from "../../../projections/kernel/sql.ts";
import { carryNodeRestrictions, carryRestrictions, type Move, restrictedWithin } from "../access/carry.ts";
import type { IngestionHost } from "../host.ts";
import type { ContainerReader } from "../ports/storage.ts";
import { displacedIn } from "./enclosing.ts";
import { sha256OfFile } from "./originals.ts";
import { collectionOf, type Delegation, holderOf, joined, pathBelow, placeIn } from "./overlap.ts";
import { prefixOf, type Run } from "./run.ts";

/** `path` is in the run's container. `rest` is what follows the restricted folder in it, and is empty for a file. */
type Known = Readonly<{ path: string; rest: string; sha256: string; stamp: string }>;

/** A file that is restricted, or has an attachment that is, or a restricted folder. */
type Guarded = Readonly<{ place: string; files: readonly Known[] }>;

/** A denial on a node follows its bytes within a collection, but not out of it. So another binding is guarded whole. */
async function guardedIn(
  host: IngestionHost,
  binding: NamedBinding,
  way: string,
  whose: "own" | "other",
): Promise<readonly Guarded[]> {
  const collection = collectionOf(binding);
  const restricted = restrictedWithin(await host.access.rules(), collection);
  const inside = restricted.filter((scope) => scope !== collection && !documentAt(scope));
  const scopes = whose === "other" && restricted.length > 0 ? [collection, ...inside] : inside;
  if (scopes.length === 0) return [];
  const byPlace = new Map<string, Known[]>();
  for (const row of await host.readModels.query((sql) => filesUnderRules(sql, collection, scopes))) {
    const rest = pathBelow(row.place, placeIn(binding, row.file)) ?? "";
    const known = { path: joined(way, row.file), rest, sha256: idOf(row.document), stamp: row.stamp };
    if (!byPlace.get(row.place)?.push(known)) byPlace.set(row.place, [known]);
  }
  return Array.from(byPlace, ([place, files]) => ({ place, files }));
}

const hashOf = (container: ContainerReader, path: string): Promise<string | undefined> =>
  sha256OfFile(container, path).catch((error) => (hasCode(error, "Unavailable") ? Promise.reject(error) : undefined));

/** Those of which no file lies where it did. */
async function departed(container: ContainerReader, guarded: readonly Guarded[]): Promise<readonly Guarded[]> {
  const missing = new Map(guarded.flatMap(({ files }) => files.map(({ path, stamp }) => [path, stamp])));
  const paths = [...missing.keys()];
  const common = ancestorsOf(paths[0] ?? "").findLast((folder) => paths.every((path) => pathBelow(folder, path)));
  try {
    for await (const entry of container.list(common ?? "", ""))
      if ("stamp" in entry && missing.get(entry.path) === entry.stamp) missing.delete(entry.path);
  } catch (error) {
    if (!hasCode(error, "Unavailable")) throw error; // That folder has gone.
  }
  const gone: Guarded[] = [];
  for (const one of guarded.filter(({ files }) => files.every(({ path }) => missing.has(path)))) {
    const file = one.files.find(({ rest }) => rest === "");
    if (!file || (await hashOf(container, file.path)) !== file.sha256) gone.push(one);
  }
  return gone;
}

/**
 * What a file keeps when it goes elsewhere. On disk, a file that is itself moved gets a new time of change, and one
 * whose folder is renamed does not. So a file that is taken out of a denied folder does not take that denial along.
 */
const markOf = (stamp: string, isByItself: boolean): string => `${(isByItself && factsOf(stamp)?.size) || stamp}`;

/** The folder that has a path as `rest`, or the path itself if there is no rest. */
function originOf(path: string, rest: string): string | undefined {
  if (rest === "") return path;
  if (!placeName(path).endsWith(`/${rest}`)) return undefined;
  return rest.split("/").reduce(namespaceOf, path);
}

/** By their marks, the files of what is restricted and has left its place. */
async function filesSought(
  host: IngestionHost,
  container: ContainerReader,
  own: NamedBinding,
  given: readonly Delegation[],
) {
  const guarded = [...(await guardedIn(host, own, "", "own"))];
  for (const { inner, way } of given) guarded.push(...(await guardedIn(host, inner, way, "other")));
  const gone = guarded.length > 0 ? [...(await departed(container, guarded))] : [];
  const seen = [own, ...given.map(({ inner }) => inner)].map(({ name }) => name);
  for (const strayed of await displacedIn(host, own.partition))
    if (!seen.includes(strayed.name)) gone.push(...(await guardedIn(host, strayed, "", "other")));

  const sought = new Map<string, (Known & Pick<Guarded, "place">)[]>();
  for (const { place, files } of gone) {
    for (const file of files) {
      const mark = markOf(file.stamp, file.rest === "");
      if (!sought.get(mark)?.push({ ...file, place })) sought.set(mark, [{ ...file, place }]);
    }
  }
  return sought;
}

type Holding = Readonly<{ binding: NamedBinding; path: string }>;

/** A folder that still has files from before is not another one under a new name, whatever was moved into it. */
async function hasStood(host: IngestionHost, container: ContainerReader, folder: string, { binding, path }: Holding) {
  const prefix = prefixOf(path);
  const rows = await host.readModels.query((sql) => filesBetween(sql, collectionOf(binding), prefix, endOf(prefix)));
  const files = rows.map(({ file, stamp, document }) => {
    const rest = file.slice(prefix.length);
    return { path: joined(folder, rest), rest, stamp, sha256: idOf(document) };
  });
  return files.length > 0 && (await departed(container, [{ place: placeIn(binding, path), files }])).length === 0;
}

/**
 * Repeats the denials of each file or folder that was renamed or moved at its new place. It comes before the walk, so
 * that nothing is readable there in between. The old place keeps its rules, for whatever comes to it next.
 */
export async function followDenials(host: IngestionHost, run: Run, own: NamedBinding, given: readonly Delegation[]) {
  const container = await run.container();
  const sought = await filesSought(host, container, own, given);
  if (sought.size === 0) return;

  const holding = (path: string): Holding => holderOf(given, path) ?? { binding: own, path };
  const judged = new Set<string>();
  const moves: Move[] = [];
  for await (const entry of container.list("", "")) {
    if (!("stamp" in entry)) continue;
    const marks = new Set([markOf(entry.stamp, true), markOf(entry.stamp, false)]);
    let sha256: string | undefined;
    for (const file of [...marks].flatMap((mark) => sought.get(mark) ?? [])) {
      const target = originOf(entry.path, file.rest);
      if (target === undefined || judged.has(`${file.place}\0${target}`)) continue;
      const [here, there] = [holding(entry.path), holding(target)];
      // A copy that lay here before has rights of its own.
      if (await host.readModels.query((sql) => isFileKnown(sql, collectionOf(here.binding), here.path, file.sha256)))
        continue;
      sha256 ??= await hashOf(container, entry.path);
      if (sha256 !== file.sha256) continue;
      judged.add(`${file.place}\0${target}`);
      if (file.rest !== "" && (await hasStood(host, container, target, there))) continue;
      moves.push({ from: file.place, to: placeIn(there.binding, there.path) });
    }
  }
  await carryRestrictions(host.access, moves, run.origin);
  for (const { from, to } of moves.filter((move) => !collectionAbove(move.from)))
    await carryNodeRestrictions(host.access, { from, to: collectionAbove(to) ?? to }, run.origin);
}
