import { defer, firstValueFrom, type Observable, throwIfEmpty } from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { rewritesOf } from "../../../domain/kernel/node/rewrites.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../kernel.ts";
import type { Mesh } from "../mesh.ts";
import type { Caller, Entries, Entry, Operation } from "./operation.ts";
import { argumentsOf, inputOf, MESH, type Signature } from "./signature.ts";

type Input = Record<string, unknown>;
type Method = (...args: unknown[]) => unknown;
type Identity = Pick<Caller, "origin" | "mesh">;

/** An operation that is bound to one host, in the form that the HTTP API calls. */
export type Served = Omit<Operation, "run"> & Readonly<{ run(identity: Identity, input: unknown): unknown }>;

const isRouted = (entry: Entry): entry is Operation => "verb" in entry;

export function signatureOf(entry: Entry): Signature {
  if (!isRouted(entry)) return { kind: entry.kind };
  const { kind, verb, path, argNames, input, isRepeatable, isAwaited, position, reportsProgress, byName, givesType } =
    entry;
  const optionNames = Object.keys(input.shape).slice(argNames.length);
  return {
    kind,
    verb,
    path,
    argNames,
    optionNames,
    unsentOptions: reportsProgress ? ["onProgress", ...(entry.unsentOptions ?? [])] : entry.unsentOptions,
    isRepeatable,
    keyOption: entry.keyOption,
    isAwaited,
    position,
    reportsProgress,
    byName,
    givesType,
  };
}

/** Does an operation's work under its access rule. */
function guarded(
  { access: rule, kind, reportsProgress }: Operation,
  { host, origin }: Caller,
  input: Input,
  work: () => unknown,
) {
  if (typeof rule !== "function") return work();
  const [right, at] = rule(input as never);
  const path = parsePath(at);
  const check = () => host.access.require(origin, right, path);
  if (kind === "live" && !reportsProgress && right === "Read") {
    return defer(() => work() as Observable<unknown>).pipe(host.access.guard(origin, path));
  }
  // A read is checked again afterwards, because its partition may have been created or its read record extended
  // meanwhile.
  return check().then(right === "Read" ? () => Promise.resolve().then(work).finally(check) : work);
}

const closed = () => new HeddleError("Closed", "The mesh was closed before the wait had ended.");

/** Applies the schemas' defaults and transforms to the arguments, as happens for a remote caller. */
function withParsed(signature: Signature, args: readonly unknown[], input: Input): unknown[] {
  const parsed = argumentsOf(signature, input);
  return [...parsed.slice(0, -1), Object.assign({}, args[parsed.length - 1], parsed.at(-1))];
}

/** Builds the SDK's method, which checks its arguments and the caller's rights as the HTTP API does. */
function methodOf(name: string, operation: Operation, signature: Signature, caller: Caller): Method {
  const method = operation.method?.(caller as Caller<never>) as Method;
  if (operation.isOverloaded) return method;
  const { ownInput, kind, isAwaited, reportsProgress } = operation;
  const isRewritten = !operation.run && !operation.byName && rewritesOf(ownInput).length > 0;
  function checked(...args: unknown[]) {
    const input = parseArgument(ownInput, inputOf(signature, args), `The input of ${name}`);
    return guarded(operation, caller, input, () =>
      method(...(isRewritten ? withParsed(signature, args, input) : args)),
    );
  }
  if (isAwaited)
    return async (...args) => firstValueFrom((checked(...args) as Observable<unknown>).pipe(throwIfEmpty(closed)));
  return kind === "live" && !reportsProgress ? checked : async (...args) => checked(...args);
}

/** The operations of a host's modules, offered as a mesh for each caller and by name for the HTTP API. */
export class Api {
  /** By names such as `jobs.list`, which are also their ids in the OpenAPI document. */
  readonly operations = new Map<string, Served>();
  readonly signatures: Record<string, Signature> = {};
  readonly #routes = new Map<string, string>();

  /** Members are created on first use, because a job gets a new mesh each time that it reads `job.mesh`. */
  readonly #Mesh = class {
    readonly #origin: Origin;
    readonly #members: Record<string, unknown> = {};
    static readonly #descriptors: PropertyDescriptorMap = {};

    constructor(origin: Origin) {
      this.#origin = origin;
      // Spreading a mesh copies only own properties. The prototype serves the members of modules that start later.
      Object.defineProperties(this, new.target.#descriptors);
    }

    static offer(name: string, make: (identity: Identity) => unknown): void {
      // biome-ignore lint/complexity/noThisInStatic: each host has a class of its own, which has no name.
      const { prototype } = this;
      if (name in prototype) throw new HeddleError("InvalidArgument", `Two modules offer mesh.${name}.`);
      const descriptor = {
        get(this: typeof prototype) {
          this.#members[name] ??= make({ origin: this.#origin, mesh: this as object as Mesh });
          return this.#members[name];
        },
        set(this: typeof prototype, value: unknown) {
          this.#members[name] = value;
        },
        configurable: true,
        enumerable: true,
      };
      Object.defineProperty(prototype, name, descriptor);
      // biome-ignore lint/complexity/noThisInStatic: as above.
      this.#descriptors[name] = descriptor;
    }
  };

  add(host: Kernel, subject: string, entries: Entries): void {
    const members = Object.entries(entries).flatMap(([member, entry]) => {
      const make = this.#addOne(host, `${subject}.${member}`, entry);
      return make ? [[member, make] as const] : [];
    });
    if (subject === MESH) for (const [member, make] of members) this.#Mesh.offer(member, make);
    else if (members.length > 0) {
      this.#Mesh.offer(subject, (identity) =>
        Object.fromEntries(members.map(([name, make]) => [name, make(identity)])),
      );
    }
  }

  meshFor(origin: Origin): Mesh {
    return new this.#Mesh(origin) as object as Mesh;
  }

  /** Registers an entry, and returns a factory for its SDK member if it has one. */
  #addOne(host: Kernel, name: string, entry: Entry): ((identity: Identity) => unknown) | undefined {
    const signature = signatureOf(entry);
    this.signatures[name] = signature;
    const callerOf = ({ origin, mesh }: Identity) => ({ host, origin, mesh }) as Caller<never>;
    if (!isRouted(entry)) return entry.method && ((identity) => entry.method(callerOf(identity)));

    const route = `${entry.verb} ${entry.path}`;
    const rival = this.#routes.get(route) ?? name;
    if (rival !== name) {
      throw new HeddleError(
        "InvalidArgument",
        `The operations ${rival} and ${name} both have the route ${route}. Change one of them.`,
      );
    }
    this.#routes.set(route, name);

    function run(identity: Identity, given: unknown): unknown {
      const [operation, caller, input] = [entry as Operation, callerOf(identity), given as Input];
      const byMethod = () => (operation.method?.(caller) as Method | undefined)?.(...argumentsOf(signature, input));
      return guarded(operation, caller, input, () => (operation.run ? operation.run(caller, input) : byMethod()));
    }
    this.operations.set(name, { ...entry, run });
    return entry.method && ((identity) => methodOf(name, entry, signature, callerOf(identity)));
  }
}
