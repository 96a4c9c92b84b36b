import type { Observable } from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { NodeKind } from "../../../domain/kernel/node/node.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { refuseUnknownFields } from "../../../domain/kernel/parse-argument.ts";
import type { NodeChange, Projection } from "../../../projections/kernel/projection.ts";
import type { PlaceRights } from "../access/place-rights.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import type { Invocation } from "../jobs/invocation.ts";
import type { Kernel } from "../kernel.ts";
import type { Process } from "../processes/process.ts";
import type { Definitions } from "./definitions.ts";
import type { Entries } from "./operation.ts";
import type { HostOptions } from "./options.ts";

/** A histogram among the metrics. Its buckets are in seconds. */
export type Timing = Readonly<{ name: string; help: string; buckets: readonly number[]; timesMs$: Observable<number> }>;

/** A module on one host. */
export type Started<Provides = object> = Readonly<{
  /** Services, which this module's operations and the modules that name it find on their host. */
  provides?: Provides;
  types?: readonly NodeType[];
  jobs?: readonly JobDefinition[];
  processes?: readonly Process[];
  timings?: readonly Timing[];
  /** At most one module gives them. Without them, nobody may enter a collection. */
  placeRights?: PlaceRights;
  /** For change counts: the node types whose view has changed for a caller who need not be able to read the nodes. */
  typesSeen?(origin: Origin, changes: readonly NodeChange[]): Promise<readonly string[]>;
  /** The mesh opens once this has resolved. */
  ready?(): Promise<unknown>;
  /** Drops what it has derived from the log, and resolves once that has been replayed. */
  rebuild?(): Promise<unknown>;
  /** Hears of each sign-in, which does not wait for it. */
  signedIn?(origin: Origin): unknown;
  /** Begins no more work, and resolves once the work in hand has finished or used up its grace. */
  drain?(graceMs: number): Promise<unknown>;
  /** Runs while jobs finish their steps. */
  stop?(): unknown;
  /** Runs once no job does. */
  close?(): unknown;
}>;

/** What a module declares, whatever host it runs on. The interfaces add their own parts, such as commands. */
export interface Declarations extends Definitions {
  readonly name: string;
  /** Kinds of node with streams, paths and deciders of their own. `aggregates` is the plain way to one. */
  readonly kinds?: readonly NodeKind[];
  /** Tables among the built-in read models, which check no access themselves. `projections` is the plain way to one. */
  readonly readModels?: readonly Projection[];
  /** By the member of the mesh that offers them. Those under `mesh` are the mesh's own. */
  readonly operations?: Readonly<Record<string, Entries>>;
}

/** A feature's types, jobs, operations and commands, declared together. Create one with `defineModule`. */
export interface Module<Provides = object, Host = never> extends Declarations {
  /** They start before it, and it gets what they provide. */
  readonly needs?: readonly Module[];
  /** Further methods of a job's context. */
  readonly jobMethods?: Readonly<Record<string, (host: never, invocation: Invocation, ...args: never[]) => unknown>>;
  /** Throws if its settings are wrong. `openMesh` calls it before it creates or locks a data folder. */
  checkOptions?(options: HostOptions): unknown;
  readonly start?: (host: Host, options: HostOptions) => Awaitable<Started<Provides>>;
}

declare module "./options.ts" {
  interface HostOptions {
    /** They start after the built-in ones. */
    readonly modules?: readonly Module[];
  }
}

type ProvidedBy<Needs> = Needs extends readonly [Module<infer Provides>, ...infer Rest]
  ? Provides & ProvidedBy<Rest>
  : unknown;

type ValueOf<Table> = Table extends unknown ? Table[keyof Table] : never;

/** The intersection of the hosts that these operations declare. */
type HostOf<Operations> = [ValueOf<ValueOf<Operations>>] extends [Readonly<{ onHost?: (host: infer Host) => void }>]
  ? Host
  : never;

/** Requires `start` to provide each service that the operations use, and that neither the kernel nor `needs` has. */
type Supplies<Host, Operations, Used = HostOf<Operations>, Missing = Omit<Used, keyof Host>> = [Used] extends [never]
  ? unknown
  : keyof Missing extends never
    ? unknown
    : Readonly<{ start: (host: Host, options: HostOptions) => Awaitable<Readonly<{ provides: Missing }>> }>;

type Awaitable<Value> = Value | Promise<Value>;

/** It keeps the types of its operations, for `mesh.module`. */
export interface DefinedModule<Provides, Operations extends Readonly<Record<string, Entries>>>
  extends Module<Provides> {
  /** Tells a file that exports a module from one that exports the options of a mesh. */
  readonly isModule: true;
  readonly operations?: Operations;
}

/** Its type keeps this list complete, including the fields that the adapters add. */
const FIELDS: Record<keyof DefinedModule<object, never>, true> = {
  name: true,
  needs: true,
  isModule: true,
  types: true,
  jobs: true,
  aggregates: true,
  processes: true,
  projections: true,
  kinds: true,
  readModels: true,
  operations: true,
  jobMethods: true,
  checkOptions: true,
  start: true,
  checks: true,
  nativeLibraries: true,
  routes: true,
  commands: true,
  topics: true,
  helpGroup: true,
};

/** Declares a feature. Its code gets the kernel and what the modules in `needs` provide, and nothing else. */
export const defineModule = <
  const Needs extends readonly Module[] = [],
  Provides extends object = object,
  Operations extends Readonly<Record<string, Entries>> = Record<never, never>,
>(
  module: Module<Provides, Kernel & ProvidedBy<Needs>> &
    Readonly<{
      needs?: Needs;
      operations?: Operations;
    }> &
    NoInfer<Supplies<Kernel & ProvidedBy<Needs>, Operations>>,
): DefinedModule<Provides, Operations> => {
  refuseUnknownFields(`The module ${module.name}`, module, Object.keys(FIELDS));
  return { ...module, isModule: true };
};

/** Each after those that it needs, and once. */
export const inStartOrder = (modules: readonly Module[]): readonly Module[] => [
  ...new Set(modules.flatMap((module) => [...inStartOrder(module.needs ?? []), module])),
];

/** A host with further services. It inherits the rest, since a host gains its dispatcher after its modules start. */
export const withServices = <Host extends Kernel, Services extends object>(
  host: Host,
  services: Services,
): Host & Services => Object.assign(Object.create(host), services);
