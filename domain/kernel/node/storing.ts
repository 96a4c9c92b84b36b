import jsonPatch from "fast-json-patch";
import { changesBetween } from "../audit/changes.ts";
import { patched } from "../diff/patch.ts";
import { isObject, isSame, jsonFault, keysOfBoth, matches, memberOf, pointerTo } from "../json.ts";
import { conform, type Fault, type NodeType, type Reading } from "./node-type.ts";

// Every read passes stored content through the schema, so a write stores only content that the schema leaves unchanged.

/** A default can be an object with defaults of its own, and each parse fills in one level. */
const READINGS_MAX = 10;
/** Each value that is probed costs up to four parses. */
const PROBED_MAX = 20;

/** The pointers to the innermost values that differ. */
function differences(a: unknown, b: unknown, at = ""): readonly string[] {
  if (a === b) return [];
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => differences(item, b[index], pointerTo(at, index)));
  }
  if (!isObject(a) || !isObject(b)) return [at];
  return keysOfBoth(a, b).flatMap((key) => differences(memberOf(a, key), memberOf(b, key), pointerTo(at, key)));
}

const named = (pointer: string | undefined): string => `content${pointer?.replaceAll("/", ".") ?? ""}`;

function unstable(detail: string): Fault {
  const advice =
    "Every read applies the schema to what is stored, so it must accept its own output and leave it unchanged.";
  return { fault: `${advice} ${detail}` };
}

/** Returns the content that a write stores, and that every later read returns. */
export function contentToStore(type: NodeType, proposed: unknown): Readonly<{ content: object }> | Fault {
  let given = proposed;
  for (let readings = 1; ; readings++) {
    const read = conform(type, given);
    if ("fault" in read) return readings === 1 ? read : unstable(`This schema refuses its own output:\n${read.fault}`);
    const { content } = read;
    if (!isObject(content)) return { fault: "Content must be an object." };
    const fault = jsonFault(content, "content");
    if (fault) return { fault: `Content must be plain JSON, but ${fault}.` };
    if (content === given) return { content };
    if (readings > 1 && (readings === READINGS_MAX || !matches(content, given as never))) {
      return unstable(`This schema changes ${named(differences(given, content)[0])} again.`);
    }
    given = content;
  }
}

/** Returns the names of the fields that are missing from the schema's output. */
function unknownNames(content: unknown, known: unknown): readonly string[] {
  if (Array.isArray(content) && Array.isArray(known)) return content.flatMap((item, i) => unknownNames(item, known[i]));
  if (!isObject(content) || !isObject(known)) return [];
  return Object.keys(content).flatMap((key) =>
    Object.hasOwn(known, key) ? unknownNames(content[key], known[key]) : key,
  );
}

function withoutUnknown(names: ReadonlySet<string>, content: unknown, known: unknown): unknown {
  if (Array.isArray(content) && Array.isArray(known))
    return content.map((item, i) => withoutUnknown(names, item, known[i]));
  if (!isObject(content) || !isObject(known)) return content;
  const kept = Object.entries(content).filter(([key]) => Object.hasOwn(known, key) || !names.has(key));
  return Object.fromEntries(kept.map(([key, member]) => [key, withoutUnknown(names, member, memberOf(known, key))]));
}

const parentsOf = (pointer: string): readonly string[] =>
  [...pointer.matchAll(/\//g)].map(({ index }) => pointer.slice(0, index));

function valueAt(content: unknown, pointer: string): unknown {
  try {
    return jsonPatch.getValueByPointer(content, pointer);
  } catch {
    return undefined;
  }
}

function otherThan(value: unknown): unknown {
  if (typeof value === "number") return value + 1_000;
  if (typeof value === "string") return `x${value}`;
  return typeof value === "boolean" ? !value : Number.NaN;
}

/** An edit whose result the schema has changed. */
class AlteredEdit {
  readonly #type: NodeType;
  readonly #current: Reading;
  readonly #proposed: unknown;
  readonly #written: ReadonlySet<string>;
  readonly #aboveWritten: ReadonlySet<string>;

  constructor(type: NodeType, current: Reading, proposed: unknown) {
    this.#type = type;
    this.#current = current;
    this.#proposed = proposed;
    this.#written = new Set(changesBetween(current.content, proposed).map(({ at }) => at));
    this.#aboveWritten = new Set([...this.#written].flatMap(parentsOf));
  }

  /**
   * A schema that migrates an old field keeps reading that field while it exists, which would undo the edit. This drops
   * fields that are missing from the schema's output, but only those that would undo the edit.
   */
  withoutSuperseded(read: Reading): unknown {
    const without = (names: ReadonlySet<string>) => withoutUnknown(names, this.#proposed, read.known);
    const dropped = new Set(unknownNames(this.#current.content, this.#current.known));
    // Only known fields are compared, because in a sorted list the others would show up as differences.
    const wanted = without(dropped);
    const undoneWithout = (names: ReadonlySet<string>) => {
      const again = conform(this.#type, without(names));
      return "fault" in again ? Infinity : this.#altered(again.known, wanted).length;
    };
    const undone = this.#altered(read.known, wanted).length;
    const fewest = undone > 0 && dropped.size > 0 ? undoneWithout(dropped) : undone;
    if (fewest >= undone) return this.#proposed;
    for (const name of [...dropped]) {
      dropped.delete(name);
      if (undoneWithout(dropped) > fewest) dropped.add(name);
    }
    return without(dropped);
  }

  /**
   * Finds a written value that the schema ignored (as for a computed field or `catch`) rather than normalised (as by
   * trimming). A value is ignored if other values in its place give the same result.
   */
  ignoredValue(proposed: unknown, stored: unknown): string | undefined {
    const isOwn = (at: string) => at !== "" && (this.#written.has(at) || this.#aboveWritten.has(at));
    const suspects = this.#altered(stored, proposed).filter((at) => isOwn(at) && valueAt(proposed, at) !== undefined);
    return suspects.slice(0, PROBED_MAX).find((path) => {
      const makesNoDifference = (value: unknown) => {
        const read = conform(this.#type, patched(proposed, [{ op: "replace", path, value }]));
        return "content" in read && isSame(valueAt(read.content, path), valueAt(stored, path));
      };
      const nonsense = [Number.NaN, Symbol()];
      const plausible = [valueAt(this.#current.content, path), otherThan(valueAt(proposed, path))];
      return nonsense.every(makesNoDifference) || plausible.every(makesNoDifference);
    });
  }

  /** Where the result differs from what the edit wrote. */
  #altered(result: unknown, proposed: unknown): readonly string[] {
    return differences(proposed, result).filter(
      (at) => this.#aboveWritten.has(at) || [at, ...parentsOf(at)].some((one) => this.#written.has(one)),
    );
  }
}

/** Like `contentToStore`, for an edit. Each value that the edit wrote takes effect, or the edit is refused. */
export function editToStore(
  type: NodeType,
  current: Reading,
  proposed: unknown,
): Readonly<{ content: object }> | Fault {
  const stored = contentToStore(type, proposed);
  if ("fault" in stored || stored.content === proposed) return stored;
  const read = conform(type, proposed);
  if ("fault" in read || jsonFault(proposed, "content")) return stored;
  const edit = new AlteredEdit(type, current, proposed);
  const cleared = edit.withoutSuperseded(read);
  const result = cleared === proposed ? stored : contentToStore(type, cleared);
  const ignored = "content" in result ? edit.ignoredValue(cleared, result.content) : undefined;
  if (ignored === undefined) return result;
  return { fault: `The schema ignores the value written to ${named(ignored)}, and would store a different value.` };
}
