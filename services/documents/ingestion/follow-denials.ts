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

/**
 * `path` is relative to the run's container. `rest` is the path below the restricted folder, and is empty if the file
 * itself is restricted.
 */
type Known = Readonly<{ path: string; rest: string; sha256: string; stamp: string }>;

/** A file that is restricted, or has an attachment that is, or a restricted folder. */
type Guarded = Readonly<{ place: string; files: readonly Known[] }>;

/**
 * A denial on a node follows its bytes within a collection, but not out of it. So another binding with any restriction
 * is tracked as a whole.
 */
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

/** The restricted files and folders of which no file is at its old path any more. */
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
 * What identifies a file after a move. On disk, a file that is moved by itself gets a new ctime, and a file in a
 * renamed folder does not. So a file that is moved out of a denied folder does not keep that denial.
 */
const markOf = (stamp: string, isByItself: boolean): string => `${(isByItself && factsOf(stamp)?.size) || stamp}`;

/** Removes `rest` from the end of a path. Returns undefined if the path does not end with it. */
function originOf(path: string, rest: string): string | undefined {
  if (rest === "") return path;
  if (!placeName(path).endsWith(`/${rest}`)) return undefined;
  return rest.split("/").reduce(namespaceOf, path);
}

/** The files of restricted places that have moved, keyed by `markOf`. */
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
  for (const displaced of await displacedIn(host, own.partition))
    if (!seen.includes(displaced.name)) gone.push(...(await guardedIn(host, displaced, "", "other")));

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

/**
 * Whether a folder still has files from earlier runs. If so, it is not a renamed folder, whatever was moved into it.
 */
async function existedBefore(
  host: IngestionHost,
  container: ContainerReader,
  folder: string,
  { binding, path }: Holding,
) {
  const prefix = prefixOf(path);
  const rows = await host.readModels.query((sql) => filesBetween(sql, collectionOf(binding), prefix, endOf(prefix)));
  const files = rows.map(({ file, stamp, document }) => {
    const rest = file.slice(prefix.length);
    return { path: joined(folder, rest), rest, stamp, sha256: idOf(document) };
  });
  return files.length > 0 && (await departed(container, [{ place: placeIn(binding, path), files }])).length === 0;
}

/**
 * Copies the denials of each renamed or moved file or folder to its new place. It runs before the walk, so that the
 * file is never readable there. The old place keeps its rules for the next file at that path.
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
      // A copy that was already here has its own rights.
      if (await host.readModels.query((sql) => isFileKnown(sql, collectionOf(here.binding), here.path, file.sha256)))
        continue;
      sha256 ??= await hashOf(container, entry.path);
      if (sha256 !== file.sha256) continue;
      judged.add(`${file.place}\0${target}`);
      if (file.rest !== "" && (await existedBefore(host, container, target, there))) continue;
      moves.push({ from: file.place, to: placeIn(there.binding, there.path) });
    }
  }
  await carryRestrictions(host.access, moves, run.origin);
  for (const { from, to } of moves.filter((move) => !collectionAbove(move.from)))
    await carryNodeRestrictions(host.access, { from, to: collectionAbove(to) ?? to }, run.origin);
}
