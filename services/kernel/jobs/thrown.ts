import { z } from "zod";
import { messageOf } from "../../../domain/kernel/errors.ts";
import type { Thrown, ThrownError } from "../../../domain/kernel/job/step-failure.ts";
import { isObject, type Json, type JsonObject, jsonFault, storableText } from "../../../domain/kernel/json.ts";
import {
  lineageOf,
  markMissing,
  type OnMissing,
  restoreClass,
  restoredLineageOf,
  STANDARD_MEMBERS,
} from "./error-classes.ts";
import { copyOf, FinalError } from "./failures.ts";

const MESSAGE_LENGTH_MAX = 20_000;
const FIELDS_LENGTH_MAX = 20_000;
const AGGREGATED_MAX = 100;
const AGGREGATE_DEPTH_MAX = 2;
export const CAUSES_MAX = 4;

/** `isWhole` is true if any process can rebuild the same error from `thrown`. */
export type Capture = Readonly<{ thrown: Thrown; isWhole: boolean }>;

type Source = Readonly<Record<string, unknown>>;

const isError = (value: Source): boolean => "stack" in value && "message" in value;

/** Returns the error's fields that are plain JSON and fit within the size limit. */
function fieldsOf(error: Source, base: string): JsonObject {
  const own = Object.keys(error).filter((key) => !STANDARD_MEMBERS.includes(key));
  // `code` is listed explicitly because it may be a getter. It goes first, so that there is always room for it.
  const all = ["code", ...(base === "ZodError" ? ["issues"] : []), ...own].map((key) => [key, error[key]] as const);
  let room = FIELDS_LENGTH_MAX;
  const kept = all.filter(([key, value]) => {
    const length = jsonFault({ [key]: value }, "it") ? Number.POSITIVE_INFINITY : JSON.stringify([key, value]).length;
    if (value === undefined || length > room) return false;
    room -= length;
    return true;
  });
  return copyOf(Object.fromEntries(kept) as JsonObject);
}

/** The names of the own fields that have a value and are not stored. No getter is called. */
function missingFrom(error: Source, stored: readonly string[]): string[] {
  return Object.entries(Object.getOwnPropertyDescriptors(error))
    .filter(([key, { value, get }]) => (get || value !== undefined) && ![...STANDARD_MEMBERS, ...stored].includes(key))
    .map(([key]) => storableText(key));
}

function aggregatedIn({ errors }: Source, depth: number): readonly Capture[] | undefined {
  if (!Array.isArray(errors) || errors.length > AGGREGATED_MAX || depth >= AGGREGATE_DEPTH_MAX) return undefined;
  const captured = errors.map((one) => capture(one, depth + 1));
  return JSON.stringify(captured).length <= FIELDS_LENGTH_MAX ? captured : undefined;
}

/** Returns `String(error)` if that differs from the default format. */
function textOf(error: Source): string | undefined {
  const text = isError(error) ? String(error) : undefined;
  const isUsual = text === undefined || text === Error.prototype.toString.call(error);
  return isUsual ? undefined : storableText(text.slice(0, MESSAGE_LENGTH_MAX));
}

export function capture(error: unknown, depth = 0): Capture {
  const isPlain = error === undefined || (!jsonFault(error, "it") && JSON.stringify(error).length <= FIELDS_LENGTH_MAX);
  if (isPlain) return { thrown: { value: copyOf(error as Json) }, isWhole: true };
  const source = isObject(error) ? error : {};
  const lineage = restoredLineageOf(source) ?? lineageOf(source);
  const { base, classes } = lineage;
  const message = messageOf(error);
  const fields = fieldsOf(source, base);
  const errors = base === "AggregateError" ? aggregatedIn(source, depth) : undefined;
  const rebuilt = [
    ...(errors ? ["errors"] : []),
    ...(base === "ZodError" && fields.issues ? Object.getOwnPropertyNames(source) : []),
  ];
  const missing = missingFrom(source, [...Object.keys(fields), ...rebuilt]);
  const hasCause = isError(source) && source.cause !== undefined;
  const cause = hasCause && depth < CAUSES_MAX ? capture(source.cause, depth + 1) : undefined;
  const hasAllMembers = classes.length === 0 && missing.length === 0 && (source.code === undefined || "code" in fields);
  const hasAllErrors = (cause?.isWhole ?? !hasCause) && (errors ?? []).every((one) => one.isWhole);
  return {
    thrown: {
      className: classes[0]?.name ?? base,
      lineage: classes.length > 0 ? lineage : undefined,
      name: isError(source) ? String(source.name) : "Error",
      message: message.slice(0, MESSAGE_LENGTH_MAX),
      text: textOf(source),
      fields,
      missing: missing.length > 0 ? missing : undefined,
      cause: cause?.thrown,
      errors: errors?.map((one) => one.thrown),
    },
    isWhole: isError(source) && hasAllMembers && hasAllErrors && message.length <= MESSAGE_LENGTH_MAX,
  };
}

/** Creates the error. `DOMException` and `ZodError` have state that only their constructors can set. */
function construct(base: string, { name, message, fields }: ThrownError): Error {
  if (base === "DOMException") return new DOMException(message, name);
  if (base === "ZodError") return new z.ZodRealError(copyOf(fields?.issues ?? []));
  return new Error(message);
}

/** Returns the error for a handler that uses a part of a stored error that could not be restored. */
export const missingPart = (what: string, step?: string): FinalError =>
  new FinalError(
    `The handler asked the stored error${step === undefined ? "" : ` of "${step}"`} for ${what}, which could not be ` +
      "restored. Change the handler to use the error's name, code, message or plain JSON fields, and retry.",
  );

function refuse(what: string): never {
  throw missingPart(what);
}

export function revive(thrown: Thrown, onMissing: OnMissing = refuse): unknown {
  if (!("message" in thrown)) return copyOf(thrown.value);
  const { className, name, message, text, fields = {}, missing = [], cause, errors } = thrown;
  const { lineage = { base: className, classes: [] } } = thrown;
  const error = construct(lineage.base, thrown);
  const define = (key: string, value: unknown, enumerable = false) =>
    Reflect.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  for (const [key, value] of Object.entries(copyOf<JsonObject>(fields))) if (!(key in error)) define(key, value, true);
  define("name", name);
  define("message", message);
  if (text !== undefined) define("toString", () => text);
  if (cause) define("cause", revive(cause, onMissing));
  if (errors)
    define(
      "errors",
      errors.map((one) => revive(one, onMissing)),
    );
  markMissing(error, missing, onMissing);
  if (lineage.base !== "ZodError") restoreClass(error, lineage, onMissing); // Zod keeps its prototype to itself.
  return error;
}
