import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { Thrown } from "../../../domain/kernel/job/step-failure.ts";
import { isObject, type Json, type JsonObject, jsonFault } from "../../../domain/kernel/json.ts";
import { BlockedError } from "./blocked.ts";
import { copyOf, FinalError } from "./failures.ts";

const MESSAGE_LENGTH_MAX = 20_000;
const FIELDS_LENGTH_MAX = 20_000;
export const CAUSES_MAX = 4;

const KNOWN_CLASSES = new Map<string, object>(
  Object.entries({
    Error,
    RangeError,
    SyntaxError,
    TypeError,
    AccessDeniedError,
    BlockedError,
    FinalError,
    HeddleError,
  }).map(([name, { prototype }]) => [name, prototype]),
);
const KNOWN_NAMES = new Map(Array.from(KNOWN_CLASSES, ([name, prototype]) => [prototype, name]));

/** The other classes that steps have thrown in this process. No log can hold a class. */
const metClasses = new Map<string, object>();

/** `isWhole` says that any process can make the same error from it. */
export type Capture = Readonly<{ thrown: Thrown; isWhole: boolean }>;

const isError = (value: unknown): value is Error => isObject(value) && "stack" in value && "message" in value;

function fieldsOf(error: object): { fields: JsonObject; isWhole: boolean } {
  // A class may have its code as a getter. It goes first, so that there is always room for it.
  const { name, message, stack, cause, ...own } = error as Error;
  const all = Object.entries({ code: (error as { code?: unknown }).code, ...own }).filter(
    ([, one]) => one !== undefined,
  );
  let room = FIELDS_LENGTH_MAX;
  const kept = all.filter(([key, value]) => {
    const length = jsonFault({ [key]: value }, "it") ? Number.POSITIVE_INFINITY : JSON.stringify([key, value]).length;
    if (length > room) return false;
    room -= length;
    return true;
  });
  return { fields: copyOf(Object.fromEntries(kept) as JsonObject), isWhole: kept.length === all.length };
}

function classNameOf(error: object): string {
  const prototype = Object.getPrototypeOf(error);
  const name = KNOWN_NAMES.get(prototype) ?? String(prototype?.constructor?.name);
  if (prototype && !KNOWN_CLASSES.has(name)) metClasses.set(name, prototype);
  return name;
}

export function capture(error: unknown, depth = 0): Capture {
  const isPlain = error === undefined || (!jsonFault(error, "it") && JSON.stringify(error).length <= FIELDS_LENGTH_MAX);
  if (isPlain) return { thrown: { value: copyOf(error as Json) }, isWhole: true };
  const source = isObject(error) ? error : {};
  const className = classNameOf(source);
  const message = messageOf(error);
  const { fields, isWhole } = fieldsOf(source);
  const hasCause = isError(error) && error.cause !== undefined;
  const cause = hasCause && depth < CAUSES_MAX ? capture(error.cause, depth + 1) : undefined;
  return {
    thrown: {
      className,
      name: isError(error) ? String(error.name) : "Error",
      message: message.slice(0, MESSAGE_LENGTH_MAX),
      fields,
      cause: cause?.thrown,
    },
    isWhole:
      isWhole && KNOWN_CLASSES.has(className) && message.length <= MESSAGE_LENGTH_MAX && (cause?.isWhole ?? !hasCause),
  };
}

export function revive(thrown: Thrown): unknown {
  if (!("message" in thrown)) return copyOf(thrown.value);
  const { className, name, message, fields = {}, cause } = thrown;
  const error = new Error(message, cause && { cause: revive(cause) });
  // The fields come first, since the class may have getters of the same names.
  Object.assign(error, copyOf<JsonObject>(fields));
  Object.defineProperty(error, "name", { value: name, writable: true, configurable: true });
  return Object.setPrototypeOf(error, KNOWN_CLASSES.get(className) ?? metClasses.get(className) ?? Error.prototype);
}
