import type { Observable } from "rxjs";
import { z } from "zod";
import type { Right } from "../../../domain/kernel/access/permissions.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { refuseUnknownFields } from "../../../domain/kernel/parse-argument.ts";
import type { Kernel } from "../kernel.ts";
import type { Mesh } from "../mesh.ts";

// An operation is described here once. Its SDK method, access check, HTTP route, OpenAPI entry, remote method and
// plain CLI command all follow from that.

/** The caller of an operation. `host` is the kernel, extended with the services of the module and its dependencies. */
export type Caller<Host = Kernel> = Readonly<{ host: Host; origin: Origin; mesh: Mesh }>;

export type File = Readonly<{ name: string; bytes: Uint8Array }>;

type Shape = z.ZodRawShape;
type None = Record<never, never>;
type Input<Args extends Shape, Options extends Shape> = z.output<z.ZodObject<Args & Options>>;
type Frozen<Value> = Value extends object ? { readonly [Key in keyof Value]: Frozen<Value[Key]> } : Value;
// biome-ignore lint/suspicious/noExplicitAny: it is the only type that every list of parameters extends.
type Method<Result = unknown> = (...args: any[]) => Result;

/**
 * Returns the right that a caller needs, and the path at which they need it. Use "checked inside" for an operation that
 * checks access itself, because it needs several rights or filters its results.
 */
export type AccessRule<Given = never> = ((input: Given) => readonly [Right, string]) | "checked inside";

type Printed<Answer> = Answer extends readonly (infer Item)[]
  ? Item
  : Answer extends { items: readonly (infer Item)[] }
    ? Item
    : Answer;

/** Text, or a number or date that a spreadsheet is meant to read as one. */
export type TableCell = string | Readonly<{ literal: string }>;

/** A command that makes one call and prints its answer. Its arguments and flags follow from the operation's input. */
export type Command<Given = never, Answer = never> = Readonly<{
  /** Such as `queues pause <name>`. The fields of the input that it does not name become flags. */
  usage: string;
  /** The help text. Default: the operation's summary. */
  description?: string;
  /** Renames arguments and flags, by field name, as in `{ jobType: "type" }`. */
  names?: Readonly<Record<string, string>>;
  /** Limits which fields become flags. */
  flags?: readonly string[];
  /** Adds the flag `--as USER`. */
  isPersonal?: boolean;
  /**
   * Replaces the call to the operation's method, as a handle's command must. If it calls an operation from its own
   * table, declare its return type.
   */
  call?(mesh: Mesh, input: Given): Promise<Answer>;
  /** Formats the answer as text. For a list or a page, it is called for each item. */
  print(answer: Printed<NoInfer<Answer>>, input: Given): string;
  /** The text to print for an empty list. The command reads every page. */
  whenEmpty?: string;
  /** Adds the flag `--csv` to a paged list. It returns the rows to print, with the headings first. */
  table?(items: AsyncIterable<Printed<NoInfer<Answer>>>, input: Given): Promise<readonly (readonly TableCell[])[]>;
  /** What `--json` prints. Default: the answer, or `{ "ok": true }` if there is none. */
  json?(answer: NoInfer<Answer>, input: Given): unknown;
}>;

type Traits = Readonly<{
  /** The client may resend it without an idempotency key, like a GET. */
  isRepeatable?: boolean;
  /** The option that holds the operation's own idempotency key. A call that sets it is repeatable. */
  keyOption?: string;
  /** Its answer contains a secret or a document's content, so it is not stored for idempotent resends. */
  isConfidential?: boolean;
  /** It checks a secret, so failed calls are tightly rate-limited. */
  isGuessable?: boolean;
  /** For a live operation: the method returns a promise of the first value. */
  isAwaited?: boolean;
  /** For a live operation: the field to pass as `after` to resume. Without it, each value must be a complete state. */
  position?: string;
  /**
   * For a live operation: it emits `{ progress }` values for the option `onProgress`, and then `{ summary }` as its
   * answer.
   */
  reportsProgress?: boolean;
  /**
   * Options of the method that are not sent as such over HTTP: callbacks, or extra fields of a value that is passed
   * whole.
   */
  unsentOptions?: readonly string[];
  /** The method takes a definition for this parameter, and only the definition's name is sent over HTTP. */
  byName?: string;
  /** The answer is a node type, and only its name is sent over HTTP. */
  givesType?: boolean;
  /** The method's parameters differ from the HTTP input, so the method checks them, and the caller's rights, itself. */
  isOverloaded?: boolean;
}>;

type Declared<Args extends Shape, Options extends Shape> = Traits &
  Readonly<{
    /** One line for the OpenAPI document and the CLI's help. */
    summary: string;
    /** The method's parameters, in their order. */
    args?: Args;
    /** The fields of the options object that follows the parameters. */
    options?: Options;
    /** Stricter schemas for remote callers, who may name no file or setting of the host. */
    remoteArgs?: Shape;
    access?: AccessRule<NoInfer<Input<Args, Options>>>;
  }>;

/**
 * `method` builds the SDK's method, which also serves HTTP calls. `run` serves only HTTP calls. Use it for an operation
 * that a handle or the client calls, or whose method takes or returns functions.
 */
type Carried<Host, Given, Offered, Result> = Readonly<{
  method?(caller: Caller<Host>): Offered;
  run?(caller: Caller<Host>, input: Given): Result;
}>;

/** `onHost` is never set. Its type lets `defineModule` check that the host has the services that the operation uses. */
type RunsOn<Host> = Readonly<{ onHost?: (host: Host) => void }>;

export type Operation<Offered = unknown, Host = never> = Traits &
  RunsOn<Host> &
  Carried<never, unknown, Offered, unknown> &
  Readonly<{
    kind: "call" | "live" | "download";
    verb: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
    path: string;
    summary: string;
    argNames: readonly string[];
    /** The arguments and options as one object: the query string of a GET, or otherwise the body. */
    input: z.ZodObject;
    /** The input schema for a caller in the host's process. */
    ownInput: z.ZodObject;
    output?: z.ZodType | undefined;
    access?: AccessRule;
    command?: Command<never, unknown>;
  }>;

/** A member of the SDK that has no route of its own. */
export type Unrouted<Offered = unknown, Host = never> = RunsOn<Host> &
  Readonly<{
    kind: "composed" | "host only";
    method(caller: Caller<never>): Offered;
  }>;

export type Entry<Offered = unknown> = Operation<Offered> | Unrouted<Offered>;
export type Entries = Readonly<Record<string, Entry>>;

type OfferedBy<One> = One extends Entry<infer Offered> ? Offered : never;

/** The SDK methods that a table of operations provides. */
export type Facade<Table> = {
  readonly [Name in keyof Table as unknown extends OfferedBy<Table[Name]> ? never : Name]: OfferedBy<Table[Name]>;
};

type Route = `${Operation["verb"]} /${string}`;

type Field = keyof (Declared<Shape, Shape> & Carried<never, never, never, never>) | "output" | "command";

/** A misspelt `access` would leave an operation unguarded, and a module file runs without a type check. */
const FIELDS: Record<Field, true> = {
  summary: true,
  args: true,
  options: true,
  remoteArgs: true,
  access: true,
  method: true,
  run: true,
  output: true,
  command: true,
  isRepeatable: true,
  keyOption: true,
  isConfidential: true,
  isGuessable: true,
  isAwaited: true,
  position: true,
  reportsProgress: true,
  unsentOptions: true,
  byName: true,
  givesType: true,
  isOverloaded: true,
};

function describe(kind: Operation["kind"], route: Route, declared: object): never {
  refuseUnknownFields(`The operation ${route}`, declared, Object.keys(FIELDS));
  const { args = {}, options, remoteArgs } = declared as Declared<Shape, Shape>;
  const [verb, path] = route.split(" ");
  const fields = { ...args, ...options };
  const [input, ownInput] = [z.strictObject({ ...fields, ...remoteArgs }), z.object(fields)];
  return { ...declared, kind, verb, path: `/api${path}`, argNames: Object.keys(args), input, ownInput } as never;
}

/** The method's answer must fit `output`, unless the method differs from the HTTP call. */
type Answering<Host, Output> =
  | Readonly<{ isOverloaded: true }>
  | Readonly<{ method?(caller: Caller<Host>): Method<Promise<NoInfer<Frozen<Output>>>> }>;

type AnswerOf<Offered> = Offered extends Method<infer Result> ? Awaited<Result> : never;
type Inferred<Offered> = [Offered] extends [never] ? unknown : Offered;

/** Declares an operation that returns one answer. */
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
    Answering<Host, Output> &
    Readonly<{
      output?: z.ZodType<Output>;
      command?: Command<Input<Args, Options>, Shown>;
    }>,
): NoInfer<Operation<Inferred<Offered>, Host>> => describe("call", route, declared);

type Promised<Offered> = Offered extends (...args: infer Args) => Observable<infer Value>
  ? (...args: Args) => Promise<Value>
  : unknown;

type LiveDeclared<Host, Args extends Shape, Options extends Shape, Output, Offered> = Declared<Args, Options> &
  Carried<Host, Input<Args, Options>, Offered, Observable<NoInfer<Frozen<Output>>>> &
  Readonly<{ output: z.ZodType<Output> }>;

/** Declares an operation that streams values. Its access rule is enforced for as long as the subscription lasts. */
export const live = <
  Output,
  Host = Kernel,
  Args extends Shape = None,
  Options extends Shape = None,
  Offered extends Method = never,
>(
  route: Route,
  declared: LiveDeclared<Host, Args, Options, Output, Offered>,
): NoInfer<Operation<Inferred<Offered>, Host>> => describe("live", route, declared);

/**
 * Declares a wait of any length. It streams like a live operation, and the SDK returns a promise of its first value.
 */
export const awaited = <
  Output,
  Host = Kernel,
  Args extends Shape = None,
  Options extends Shape = None,
  Offered extends Method<Observable<unknown>> = never,
>(
  route: Route,
  declared: LiveDeclared<Host, Args, Options, Output, Offered>,
): NoInfer<Operation<Promised<Inferred<Offered>>, Host>> => describe("live", route, { ...declared, isAwaited: true });

/** Declares an operation that returns a file. */
export const download = <Args extends Shape, Host = Kernel, Offered extends Method<Promise<File>> = never>(
  route: Route,
  declared: Declared<Args, None> & Carried<Host, Input<Args, None>, Offered, Promise<File>>,
): NoInfer<Operation<Inferred<Offered>, Host>> => describe("download", route, declared);

/** Declares an SDK member that takes or returns functions. The remote client builds it from other operations. */
export const composed = <Offered, Host = Kernel>(
  method: (caller: Caller<Host>) => Offered,
): NoInfer<Unrouted<Offered>> => ({
  kind: "composed",
  method,
});

/** Declares a method that remote callers cannot use, because it takes a file path on the host or code to run there. */
export const hostOnly = <Offered, Host = Kernel>(
  method: (caller: Caller<Host>) => Offered,
): NoInfer<Unrouted<Offered, Host>> => ({
  kind: "host only",
  method,
});
