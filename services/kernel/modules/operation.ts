import type { Observable } from "rxjs";
import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { OriginalFile } from "../../documents/reading/original.ts";
import type { Host } from "../host.ts";
import type { Mesh } from "../mesh.ts";

// Routes, the OpenAPI document and the client all follow from the tables in this folder. The client loads them in a
// browser, so they import nothing from the host but types.

/** Whom an operation serves. */
export type Caller = Readonly<{ mesh: Mesh; host: Host; origin: Origin }>;

type Shape = z.ZodRawShape;
type Input<Args extends Shape, Options extends Shape> = z.output<z.ZodObject<Args & Options>>;
type Frozen<Value> = Value extends object ? { readonly [Key in keyof Value]: Frozen<Value[Key]> } : Value;

type Declared<Args extends Shape, Options extends Shape> = Readonly<{
  summary: string;
  /** The method's parameters, in their order. */
  args?: Args;
  /** The fields of the object that it takes after them. */
  options?: Options;
}>;

type Signature<Name> = Readonly<{
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  argNames: readonly string[];
  /** Arguments and options side by side: the query of a GET, or else the body. */
  input: z.ZodObject;
  output?: z.ZodType | undefined;
  /** Never present: it lets a table check that no option of a method has been left out. */
  covers?: (name: Name) => void;
}>;

type Traits = Readonly<{
  /** The client may send it again without an idempotency key, as it may any GET. */
  isRepeatable?: boolean;
  /** Its answer holds a secret or a document's content, and is not kept for a repeat. */
  isConfidential?: boolean;
  /** It checks a secret, so few refusals are allowed. */
  isGuessable?: boolean;
}>;

export type Call<Name = never, Answer = unknown> = Signature<Name> &
  Traits &
  Readonly<{ kind: "call"; run(caller: Caller, input: unknown): Promise<Answer> }>;

export type Live<Name = never, Value = unknown> = Signature<Name> &
  Readonly<{
    kind: "live";
    run(caller: Caller, input: unknown): Observable<Value>;
    /** It gives one value, which the method promises. */
    isAwaited?: boolean;
    /** What to pass as `after`, to go on from this value. Without it, each value says all that there is to know. */
    positionOf?(value: Value): number;
  }>;

export type Download<Name = never> = Signature<Name> &
  Readonly<{ kind: "download"; run(caller: Caller, input: unknown): Promise<OriginalFile> }>;

export type Operation<Name = never> = Call<Name> | Live<Name> | Download<Name>;

/** A method that the client makes from other operations, because it takes or gives code. */
export const composed = { kind: "composed" } as const;

/** A method that reaches into the host itself, by a path or by code, which no remote caller may. */
export const hostOnly = { kind: "host only" } as const;

export type Entry<Name = never> = Operation<Name> | typeof composed | typeof hostOnly;

type DataKeys<Value> = Value extends readonly unknown[] | string | number | boolean | ((...args: never) => unknown)
  ? never
  : { [Key in keyof Value]-?: NonNullable<Value[Key]> extends (...args: never) => unknown ? never : Key }[keyof Value];

type OptionNames<Method> = Method extends (...args: infer Args) => unknown
  ? Required<Args> extends [...unknown[], infer Last]
    ? DataKeys<Last>
    : never
  : never;

/**
 * An entry for each member of a facade. A method or an option without one does not compile. The methods in `Whole`
 * end in an object that is sent as one argument.
 */
export type Table<Facade, Whole = never> = {
  readonly [Key in keyof Facade]: Entry<Key extends Whole ? never : OptionNames<Facade[Key]>>;
} & Readonly<Record<string, Entry>>;

type Route = `${Signature<never>["method"]} /${string}`;

function signatureOf(route: Route, { summary, args = {}, options }: Declared<Shape, Shape>) {
  const [method, path] = route.split(" ") as [Signature<never>["method"], string];
  const input = z.strictObject({ ...args, ...options });
  return { method, path: `/api${path}`, summary, argNames: Object.keys(args), input };
}

type None = Record<never, never>;

export const call = <
  Answer extends Frozen<Output>,
  Args extends Shape = None,
  Options extends Shape = None,
  Output = void,
>(
  route: Route,
  declared: Declared<Args, Options> &
    Traits & { output?: z.ZodType<Output>; run(caller: Caller, input: Input<Args, Options>): Promise<Answer> },
): NoInfer<Call<keyof Args | keyof Options, Answer>> => ({
  kind: "call",
  ...declared,
  ...signatureOf(route, declared),
});

export const live = <Value extends Frozen<Output>, Output, Args extends Shape = None, Options extends Shape = None>(
  route: Route,
  declared: Declared<Args, Options> & {
    output: z.ZodType<Output>;
    isAwaited?: boolean;
    run(caller: Caller, input: Input<Args, Options>): Observable<Value>;
    positionOf?(value: Value): number;
  },
): NoInfer<Live<keyof Args | keyof Options, Value>> => ({ kind: "live", ...declared, ...signatureOf(route, declared) });

export const download = <Args extends Shape>(
  route: Route,
  declared: Declared<Args, None> & { run(caller: Caller, input: Input<Args, None>): Promise<OriginalFile> },
): NoInfer<Download<keyof Args>> => ({ kind: "download", ...declared, ...signatureOf(route, declared) });
