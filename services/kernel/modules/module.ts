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

/** What a module's `start` returns: the module as it runs on one host. */
export type Started<Provides = object> = Readonly<{
  /** Services that are added to the host of this module's operations, and of the modules that list it in `needs`. */
  provides?: Provides;
  types?: readonly NodeType[];
  jobs?: readonly JobDefinition[];
  processes?: readonly Process[];
  timings?: readonly Timing[];
  /**
   * Decides rights in collections. At most one module may provide it, and without it nobody can access a collection.
   */
  placeRights?: PlaceRights;
  /** For change counts: returns the node types whose changes affect this caller, even if they cannot read the nodes. */
  typesSeen?(origin: Origin, changes: readonly NodeChange[]): Promise<readonly string[]>;
  /** `openMesh` waits for this before it resolves. */
  ready?(): Promise<unknown>;
  /** Discards what the module has derived from the log, and resolves once that is rebuilt. */
  rebuild?(): Promise<unknown>;
  /** Called at each sign-in, which does not wait for it. */
  signedIn?(origin: Origin): unknown;
  /** Stops starting work, and resolves once the running work has finished or the grace period has ended. */
  drain?(graceMs: number): Promise<unknown>;
  /** Called when the host starts to close, while jobs finish their steps. */
  stop?(): unknown;
  /** Called when the host closes, after all jobs have stopped. */
  close?(): unknown;
}>;

/** The parts of a module that are the same on every host. The adapters add further ones, such as `commands`. */
export interface Declarations extends Definitions {
  /** A name that is unique among the host's modules. */
  readonly name: string;
  /** Kinds of node with their own streams, paths and deciders. Most modules use `aggregates` instead. */
  readonly kinds?: readonly NodeKind[];
  /** Tables added to the built-in read models, without access checks. Most modules use `projections` instead. */
  readonly readModels?: readonly Projection[];
  /** Operations, grouped by the member of the mesh that offers them. Those under `mesh` become direct members. */
  readonly operations?: Readonly<Record<string, Entries>>;
}

/** A feature's types, jobs, operations and commands, declared together. Create one with `defineModule`. */
export interface Module<Provides = object, Host = never> extends Declarations {
  /** The modules that must start first. This module finds the services that they provide on its host. */
  readonly needs?: readonly Module[];
  /** Methods to add to every job's context. */
  readonly jobMethods?: Readonly<Record<string, (host: never, invocation: Invocation, ...args: never[]) => unknown>>;
  /** Throws if its settings are wrong. `openMesh` calls it before it creates or locks a data folder. */
  checkOptions?(options: HostOptions): unknown;
  /** Runs when a host opens. It returns the services, jobs and hooks that need that host. */
  readonly start?: (host: Host, options: HostOptions) => Awaitable<Started<Provides>>;
}

declare module "./options.ts" {
  interface HostOptions {
    /** Your own modules, which start after the built-in ones. */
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

/** What `defineModule` returns. It keeps the types of the operations for `mesh.module`. */
export interface DefinedModule<Provides, Operations extends Readonly<Record<string, Entries>>>
  extends Module<Provides> {
  /** Lets the CLI distinguish an exported module from exported options for `openMesh`. */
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

/**
 * Defines a feature's aggregates, projections, processes, jobs and operations together. Pass the result to `openMesh`
 * in `modules`, or export it from the file that you pass to `--module`. Its code gets the kernel and the services of
 * the modules in `needs`.
 */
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

/** Lists each module once, after the modules that it needs. */
export const inStartOrder = (modules: readonly Module[]): readonly Module[] => [
  ...new Set(modules.flatMap((module) => [...inStartOrder(module.needs ?? []), module])),
];

/** Returns a host with additional services. It inherits the other members, because some are set after modules start. */
export const withServices = <Host extends Kernel, Services extends object>(
  host: Host,
  services: Services,
): Host & Services => Object.assign(Object.create(host), services);
