import type { Observable } from "rxjs";
import { z } from "zod";
import type { Right } from "../../../domain/kernel/access/permissions.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { Kernel } from "../kernel.ts";
import type { Mesh } from "../mesh.ts";

// An operation is described here once. Its SDK method, access check, HTTP route, OpenAPI entry, remote method and
// plain CLI command all follow from that.

/** Whom an operation serves. `host` is the kernel, with what the operation's module and its needs provide. */
export type Caller<Host = Kernel> = Readonly<{ host: Host; origin: Origin; mesh: Mesh }>;

export type File = Readonly<{ name: string; bytes: Uint8Array }>;

type Shape = z.ZodRawShape;
type None = Record<never, never>;
type Input<Args extends Shape, Options extends Shape> = z.output<z.ZodObject<Args & Options>>;
type Frozen<Value> = Value extends object ? { readonly [Key in keyof Value]: Frozen<Value[Key]> } : Value;
// biome-ignore lint/suspicious/noExplicitAny: it is the only type that every list of parameters extends.
type Method<Result = unknown> = (...args: any[]) => Result;

/**
 * The right that a caller needs at a path. An operation whose rule is no single right, or that leaves out what the
 * caller may not read, checks for itself and says so.
 */
export type AccessRule<Given = never> = ((input: Given) => readonly [Right, string]) | "checked inside";

type Printed<Answer> = Answer extends readonly (infer Item)[]
  ? Item
  : Answer extends { items: readonly (infer Item)[] }
    ? Item
    : Answer;

/** A command that makes one call and prints its answer. Its arguments and flags follow from the operation's input. */
export type Command<Given = never, Answer = never> = Readonly<{
  /** Such as `queues pause <name>`. The fields of the input that it does not name become flags. */
  usage: string;
  /** For the help. Default: the operation's summary. */
  description?: string;
  /** The arguments and flags that are not named after their fields, as in `{ jobType: "type" }`. */
  names?: Readonly<Record<string, string>>;
  /** The only fields that become flags. */
  flags?: readonly string[];
  /** It takes `--as USER`. */
  isPersonal?: boolean;
  /** In place of the operation's method, as for a handle's. If it uses its own table, write out its return type. */
  call?(mesh: Mesh, input: Given): Promise<Answer>;
  /** For a list or a page, each item. */
  print(answer: Printed<NoInfer<Answer>>, input: Given): string;
  /** What a list or a page prints when it has no item. Every page is read. */
  whenEmpty?: string;
  /** What `--json` prints. Default: the answer, or `{ "ok": true }` if there is none. */
  json?(answer: NoInfer<Answer>, input: Given): unknown;
}>;

type Traits = Readonly<{
  /** The client may send it again without an idempotency key, as it may any GET. */
  isRepeatable?: boolean;
  /** Its answer holds a secret or a document's content, and is not kept for a repeat. */
  isConfidential?: boolean;
  /** It checks a secret, so few refusals are allowed. */
  isGuessable?: boolean;
  /** Of a live operation: the method promises its first value. */
  isAwaited?: boolean;
  /** Of a live operation: the field of a value to pass as `after`. Without it, each value says all there is to know. */
  position?: string;
  /** Of a live operation: its values are `{ progress }` for the option `onProgress`, and then `{ summary }`, the answer. */
  reportsProgress?: boolean;
  /** Options that the method takes and the wire does not carry: code, or further fields of a value that is passed whole. */
  unsentOptions?: readonly string[];
  /** The method takes a definition for this parameter, and the wire carries its name. */
  byName?: string;
  /** It answers with a node type, of which the wire carries the name. */
  givesType?: boolean;
  /** The method's parameters are not those of the wire, so it checks them, and the caller's right, itself. */
  isOverloaded?: boolean;
}>;

type Declared<Args extends Shape, Options extends Shape> = Traits &
  Readonly<{
    summary: string;
    /** The method's parameters, in their order. */
    args?: Args;
    /** The fields of the object that it takes after them. */
    options?: Options;
    /** Stricter schemas for remote callers, who may name no file or setting of the host. */
    fromAfar?: Shape;
    access?: AccessRule<NoInfer<Input<Args, Options>>>;
  }>;

/**
 * `method` gives the SDK's method, which serves the wire too. `run` serves the wire alone: it is for what a handle
 * or the client calls, and for a method that takes or gives code.
 */
type Carried<Host, Given, Offered, Result> = Readonly<{
  method?(caller: Caller<Host>): Offered;
  run?(caller: Caller<Host>, input: Given): Result;
}>;

export type Operation<Offered = unknown> = Traits &
  Carried<never, unknown, Offered, unknown> &
  Readonly<{
    kind: "call" | "live" | "download";
    verb: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
    path: string;
    summary: string;
    argNames: readonly string[];
    /** Arguments and options side by side: the query of a GET, or else the body. */
    input: z.ZodObject;
    /** The same for a caller in the host's process. */
    ownInput: z.ZodObject;
    output?: z.ZodType | undefined;
    access?: AccessRule;
    command?: Command<never, unknown>;
  }>;

/** A member of the SDK that has no route of its own. */
export type Unrouted<Offered = unknown> = Readonly<{
  kind: "composed" | "host only";
  method(caller: Caller<never>): Offered;
}>;

export type Entry<Offered = unknown> = Operation<Offered> | Unrouted<Offered>;
export type Entries = Readonly<Record<string, Entry>>;

type OfferedBy<One> = One extends Entry<infer Offered> ? Offered : never;

/** The SDK's methods that follow from a table. */
export type Facade<Table> = {
  readonly [Name in keyof Table as unknown extends OfferedBy<Table[Name]> ? never : Name]: OfferedBy<Table[Name]>;
};

type Route = `${Operation["verb"]} /${string}`;

function describe(kind: Operation["kind"], route: Route, declared: object): never {
  const { args = {}, options, fromAfar } = declared as Declared<Shape, Shape>;
  const [verb, path] = route.split(" ");
  const fields = { ...args, ...options };
  const [input, ownInput] = [z.strictObject({ ...fields, ...fromAfar }), z.object(fields)];
  return { ...declared, kind, verb, path: `/api${path}`, argNames: Object.keys(args), input, ownInput } as never;
}

type AnswerOf<Offered> = Offered extends Method<infer Result> ? Awaited<Result> : never;
type Inferred<Offered> = [Offered] extends [never] ? unknown : Offered;

/** An operation with one answer. */
export const call = <
  Host = Kernel,
  Args extends Shape = None,
  Options extends Shape = None,
  Output = unknown,
  Offered extends Method<Promise<unknown>> = never,
  Shown = AnswerOf<Offered>,
>(
  route: Route,
  declared: Declared<Args, Options> &
    Carried<Host, Input<Args, Options>, Offered, Promise<NoInfer<Frozen<Output>>>> &
    Readonly<{
      output?: z.ZodType<Output>;
      command?: Command<Input<Args, Options>, Shown>;
    }>,
): NoInfer<Operation<Inferred<Offered>>> => describe("call", route, declared);

type Promised<Offered> = Offered extends (...args: infer Args) => Observable<infer Value>
  ? (...args: Args) => Promise<Value>
  : unknown;

type LiveDeclared<Host, Args extends Shape, Options extends Shape, Output, Offered> = Declared<Args, Options> &
  Carried<Host, Input<Args, Options>, Offered, Observable<NoInfer<Frozen<Output>>>> &
  Readonly<{ output: z.ZodType<Output> }>;

/** An operation that is followed. Its access rule holds for as long as it is. */
export const live = <
  Output,
  Host = Kernel,
  Args extends Shape = None,
  Options extends Shape = None,
  Offered extends Method = never,
>(
  route: Route,
  declared: LiveDeclared<Host, Args, Options, Output, Offered>,
): NoInfer<Operation<Inferred<Offered>>> => describe("live", route, declared);

/** A wait of any length. It is followed like a live operation, and the SDK promises its first value. */
export const awaited = <
  Output,
  Host = Kernel,
  Args extends Shape = None,
  Options extends Shape = None,
  Offered extends Method<Observable<unknown>> = never,
>(
  route: Route,
  declared: LiveDeclared<Host, Args, Options, Output, Offered>,
): NoInfer<Operation<Promised<Inferred<Offered>>>> => describe("live", route, { ...declared, isAwaited: true });

export const download = <Args extends Shape, Host = Kernel, Offered extends Method<Promise<File>> = never>(
  route: Route,
  declared: Declared<Args, None> & Carried<Host, Input<Args, None>, Offered, Promise<File>>,
): NoInfer<Operation<Inferred<Offered>>> => describe("download", route, declared);

/** A member that takes or gives code, and that the client makes from other operations. */
export const composed = <Offered, Host = Kernel>(
  method: (caller: Caller<Host>) => Offered,
): NoInfer<Unrouted<Offered>> => ({
  kind: "composed",
  method,
});

/** A method that reaches into the host itself, by a path or by code, which no remote caller may. */
export const hostOnly = <Offered, Host = Kernel>(
  method: (caller: Caller<Host>) => Offered,
): NoInfer<Unrouted<Offered>> => ({
  kind: "host only",
  method,
});
