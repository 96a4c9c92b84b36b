// A class cannot be stored in the log, or looked up by name. So a stored error lists the names of its classes, and
// regains each class when the handler tests for it with `instanceof`.
import { z } from "zod";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Lineage, OwnClass } from "../../../domain/kernel/job/step-failure.ts";
import { BlockedError } from "./blocked.ts";
import { FinalError } from "./failures.ts";

/** Called when the handler asks a stored error for something that it lacks, such as "its class". */
export type OnMissing = (what: string) => never;

type Class = Readonly<{ name: string; prototype: object }>;

const NATIVE_CLASSES = {
  AggregateError,
  Error,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
};

const KNOWN_CLASSES = new Map<string, Class>(
  Object.entries({
    ...NATIVE_CLASSES,
    DOMException,
    AccessDeniedError,
    BlockedError,
    FinalError,
    HeddleError,
  }),
);

/** These members are handled separately from an error's other members. */
export const STANDARD_MEMBERS = ["constructor", "name", "message", "stack", "cause", "code", "toString"];

/** The prototypes of user-defined error classes that steps have thrown in this process. */
const metClasses = new Map<string, object>();
const standIns = new WeakSet<object>();
const restored = new WeakMap<object, Readonly<{ lineage: Lineage; onMissing: OnMissing }>>();
const isInstanceAsUsual = Function.prototype[Symbol.hasInstance];
let isAnswering = false;

const keyOf = (classes: readonly OwnClass[]): string => classes.map(({ name }) => name).join(" ");

function chainFrom(prototype: object | null): object[] {
  const parent = prototype && Object.getPrototypeOf(prototype);
  return prototype && parent ? [prototype, ...chainFrom(parent)] : [];
}

/** Whether a class is native or Heddle's. Native ones are matched by name, because each realm has its own copies. */
function isKnown(prototype: object): boolean {
  const { constructor: type } = prototype;
  const isNative = Object.hasOwn(NATIVE_CLASSES, type.name) && String(type).includes("[native code]");
  return isNative || KNOWN_CLASSES.get(type.name)?.prototype === prototype;
}

function describe(prototype: object | null): Lineage {
  const chain = chainFrom(prototype);
  const known = chain.find(isKnown);
  const own = known ? chain.slice(0, chain.indexOf(known)) : chain;
  const inheritsFromError = ({ constructor: type }: object) =>
    chainFrom(type).some(({ name }: Partial<Class>) => name === "Error");
  return {
    base: known?.constructor.name ?? "Error",
    classes: own.map((one) => ({
      name: one.constructor.name,
      members: Object.getOwnPropertyNames(one).filter((member) => !STANDARD_MEMBERS.includes(member)),
    })),
    isUntestable: own.every(inheritsFromError) ? undefined : true,
  };
}

/** Describes an error's classes, and remembers its prototype for later resumes in this process. */
export function lineageOf(error: object): Lineage {
  if (error instanceof z.ZodError) return { base: "ZodError", classes: [] };
  const prototype = Object.getPrototypeOf(error);
  const lineage = describe(prototype);
  if (lineage.classes.length > 0) metClasses.set(keyOf(lineage.classes), prototype);
  return lineage;
}

/** Defines getters that call `onMissing`. They are not enumerable, so logging or copying the error skips them. */
export function markMissing(holder: object, members: readonly string[], onMissing: OnMissing): void {
  for (const member of members) {
    Reflect.defineProperty(holder, member, {
      get: () => onMissing(`"${member}"`),
      set(value) {
        Object.defineProperty(this, member, { value, writable: true, enumerable: true, configurable: true });
      },
      enumerable: false,
      configurable: true,
    });
  }
}

function standInsFor(classes: readonly OwnClass[], base: object, onMissing: OnMissing): object {
  return classes.reduceRight<object>((parent, { name, members }) => {
    const { prototype } = Object.defineProperty(class extends Error {}, "name", { value: name });
    markMissing(prototype, members, onMissing);
    standIns.add(prototype);
    return Object.setPrototypeOf(prototype, parent);
  }, base);
}

/** Inserts the class into a restored error's prototype chain, if the original had one of that name and ancestry. */
function adopt(error: object, type: Class, { classes }: Lineage, onMissing: OnMissing): boolean {
  const key = keyOf(describe(type.prototype).classes);
  const level = classes.findIndex((_, index) => keyOf(classes.slice(index)) === key);
  const present = chainFrom(Object.getPrototypeOf(error))[level];
  // A class that is declared inside the handler is a new one in each run.
  if (!present || !(standIns.has(present) || String(present.constructor) === String(type))) return false;
  Object.setPrototypeOf(error, standInsFor(classes.slice(0, level), type.prototype, onMissing));
  return true;
}

/** Every subclass of `Error` inherits this hook. It is the usual `instanceof` for all but restored errors. */
function hasInstance(this: Class, value: object): boolean {
  const known = restored.get(value);
  if (!known) return isInstanceAsUsual.call(this, value);
  isAnswering = true;
  try {
    return isInstanceAsUsual.call(this, value) || adopt(value, this, known.lineage, known.onMissing);
  } finally {
    isAnswering = false;
  }
}

/** Installs the hook. Returns false if the process has frozen `Error`, or has installed a hook of its own. */
function hookInstanceof(): boolean {
  if (Object.hasOwn(Error, Symbol.hasInstance)) return Error[Symbol.hasInstance] === hasInstance;
  return Reflect.defineProperty(Error, Symbol.hasInstance, { value: hasInstance, writable: true, configurable: true });
}

/** Calls `onMissing` when an `instanceof` bypasses the hook, because that test would wrongly return false. */
const tripwire = (base: object, onMissing: OnMissing): object =>
  new Proxy(Object.create(base), { getPrototypeOf: () => (isAnswering ? base : onMissing("its class")) });

export function restoreClass(error: object, lineage: Lineage, onMissing: OnMissing): void {
  const { classes, isUntestable } = lineage;
  let prototype = KNOWN_CLASSES.get(lineage.base)?.prototype ?? Error.prototype;
  if (classes.length > 0) {
    const base = hookInstanceof() && !isUntestable ? prototype : tripwire(prototype, onMissing);
    prototype = metClasses.get(keyOf(classes)) ?? standInsFor(classes, base, onMissing);
    restored.set(error, { lineage, onMissing });
  }
  Object.setPrototypeOf(error, prototype);
}

/** Returns the original error's lineage, if this error was restored and has user-defined classes. */
export const restoredLineageOf = (error: object): Lineage | undefined => restored.get(error)?.lineage;
