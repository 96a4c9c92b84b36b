import { Subject, type Subscription } from "rxjs";
import type { z } from "zod";
import { dynamicType, releaseInForce, TYPES_NAMESPACE } from "../../../domain/extensions/dynamic-type/dynamic-type.ts";
import { release, releasePath } from "../../../domain/extensions/dynamic-type/release.ts";
import {
  changesTo,
  HeddleError,
  idOf,
  isStorableText,
  type Kernel,
  type NodeType,
  pathsWithin,
  type TypeSource,
} from "../../kernel/public.ts";
import type { Compiler } from "./compiler.ts";

/** The limit counts both types and their releases. */
const TYPE_NODES_MAX = 1_000_000;

/** A type whose `schema` is replaced whenever its active release changes. */
type LiveType = { readonly name: string; schema: z.ZodType; release: number; revision: number };

/** The dynamic types in use on this host. Each is read from the log at first use, and then follows the read models. */
export class Releases implements TypeSource {
  readonly #host: Kernel;
  readonly #compiler: Compiler;
  readonly #types = new Map<string, LiveType>();
  readonly #changes = new Subject<string>();
  #following: Subscription | undefined;
  #all: Promise<void> | undefined;
  #updated = Promise.resolve();
  #isClosed = false;

  /** Emits a type's name each time this host loads a different release of it. */
  readonly changes$ = this.#changes.asObservable();

  constructor(host: Kernel, compiler: Compiler) {
    this.#compiler = compiler;
    this.#host = host;
  }

  loaded(name: string): NodeType | undefined {
    return this.#types.get(name);
  }

  /** Returns undefined unless the type has a release that compiled. */
  async load(name: string): Promise<NodeType | undefined> {
    const path = `${TYPES_NAMESPACE}/${name}`;
    if (!isStorableText(path) || !dynamicType.owns(path)) return undefined;
    const { state, revision } = await this.#host.streams.read(dynamicType, path);
    const inForce = state && releaseInForce(state);
    if (!inForce) return undefined;
    const known = this.#types.get(name);
    const schema = known?.release === inForce ? known.schema : await this.#schemaOf(path, inForce);
    const before = this.#types.get(name)?.release;
    const type = this.#types.get(name) ?? { name, schema, release: inForce, revision };
    // Two loads may finish in either order.
    if (revision > type.revision) Object.assign(type, { schema, release: inForce, revision });
    this.#types.set(name, type);
    if (!this.#host.nodeTypes.get(name)) this.#host.nodeTypes.add([type]);
    if (type.release === before) return type;
    this.#follow();
    // The read models start following the log at their first query. They report their own failures.
    this.#host.readModels.query(async () => undefined).catch(() => {});
    this.#changes.next(name);
    return type;
  }

  /** Resolves once the host has every type that the read models list. Only the first call costs a query. */
  async loadAll(): Promise<void> {
    this.#follow();
    this.#all ??= this.#host.readModels
      .query((sql) => pathsWithin(sql, TYPES_NAMESPACE, TYPE_NODES_MAX))
      .then((paths) => Promise.all(paths.filter(dynamicType.owns).map((path) => this.loadOrWarn(idOf(path)))))
      .then(
        () => {},
        (error) => {
          this.#all = undefined;
          throw error;
        },
      );
    await this.#all;
    await this.#updated;
  }

  close(): void {
    this.#isClosed = true;
    this.#following?.unsubscribe();
  }

  async #schemaOf(path: string, number: number): Promise<z.ZodType> {
    const [{ streams }, compiler] = [this.#host, this.#compiler];
    const { state } = await streams.read(release, releasePath(path, number));
    if (state?.code !== undefined && state.platform === compiler.platform) return compiler.load(state.code);
    const why = state ? `was compiled for ${state.platform}, and this host has ${compiler.platform}` : "is missing";
    throw new HeddleError("Unavailable", `Release ${number} of ${path} ${why}. Recompile the type, and unpin it.`);
  }

  /** Reloads a type whenever the read models report a change to its node. */
  #follow(): void {
    if (this.#isClosed) return;
    this.#following ??= this.#host.readModels.changes$.subscribe((changes) => {
      if (changes === "unknown") this.#all = undefined;
      const paths = changes === "unknown" ? [] : changesTo(dynamicType, changes).map(({ path }) => path);
      const names = changes === "unknown" ? [...this.#types.keys()] : paths.map(idOf);
      if (names.length === 0) return;
      const loaded = Promise.all(names.map((name) => this.loadOrWarn(name)));
      this.#updated = Promise.all([this.#updated, loaded]).then(() => {});
    });
  }

  loadOrWarn(name: string): Promise<NodeType | undefined> {
    return this.load(name).catch((error) => {
      if (!this.#isClosed) this.#host.warn("A node type could not be updated", error);
      return undefined;
    });
  }
}
