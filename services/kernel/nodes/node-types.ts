import { defer, NEVER, type Observable } from "rxjs";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { byName } from "../by-name.ts";

/** A source of node types that are loaded while a host runs. */
export interface TypeSource {
  /** Emits the name of each type that is loaded or changed. */
  readonly changes$: Observable<string>;
  load(name: string): Promise<NodeType | undefined>;
  /** Like `load`, but warns and returns undefined if the type cannot be loaded. */
  loadOrWarn(name: string): Promise<NodeType | undefined>;
  loadAll(): Promise<void>;
}

/** The node types that a host was opened with, and those that it has loaded since. */
export class NodeTypes {
  readonly #kinds: Kinds;
  #types = new Map<string, NodeType>();
  #source: TypeSource | undefined;

  readonly changes$ = defer(() => this.#source?.changes$ ?? NEVER);

  constructor(kinds: Kinds) {
    this.#kinds = kinds;
  }

  add(types: readonly NodeType[]): void {
    for (const type of types) this.#kinds.checkNotBuiltIn(type);
    this.#types = byName("node types", [...this.values(), ...types]);
  }

  loadFrom(source: TypeSource): void {
    this.#source = source;
  }

  get(name: string): NodeType | undefined {
    return this.#types.get(name);
  }

  values(): Iterable<NodeType> {
    return this.#types.values();
  }

  /** Loads the type from the source, even if it was loaded before. */
  async load(name: string): Promise<NodeType | undefined> {
    return this.#source?.load(name);
  }

  /** Returns the type that this host applies when a reader gives none, or undefined if it cannot load one. */
  async known(name: string): Promise<NodeType | undefined> {
    return this.get(name) ?? (this.#kinds.isBuiltInName(name) ? undefined : this.#source?.loadOrWarn(name));
  }

  async loadAll(): Promise<void> {
    await this.#source?.loadAll();
  }
}
