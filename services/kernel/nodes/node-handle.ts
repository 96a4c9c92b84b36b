import { hash } from "node:crypto";
import { concatMap, map, type Observable, of, shareReplay } from "rxjs";
import { notFound } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import {
  byJsonPatch,
  byMergePatch,
  byRecipe,
  type Edit,
  type JsonPatch,
  type MergePatch,
  type Recipe,
} from "../../../domain/kernel/node/edits.ts";
import type { DetailsPatch, MeshNode, NodeDetails, NodeKind, NodeState } from "../../../domain/kernel/node/node.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { opening, openingsOf } from "../../../domain/kernel/node/opening.ts";
import {
  asKnown,
  asType,
  type Expectation,
  expectedRevision,
  type PlainNodeCommand,
  plainNode,
  wrongType,
} from "../../../domain/kernel/node/plain-node.ts";
import { refuseUnknownOptions } from "../../../domain/kernel/parse-argument.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../kernel.ts";
import { type Head, nodeAt } from "../streams/head.ts";
import { type Copied, copySubtree } from "./copy.ts";
import { createNode } from "./create.ts";
import { deleteSubtree, type Removed } from "./delete.ts";
import { moveSubtree } from "./move.ts";
import { type Caller, errorOf, requirePlain } from "./writing.ts";

/**
 * Reads and writes the node at one path, which need not exist yet. Every write starts at once, with nothing to
 * subscribe to, and resolves when it is durable.
 */
export class NodeHandle<Content = unknown, Input = Content> {
  /** The node's path. */
  readonly path: string;
  readonly #caller: Caller;
  readonly #type: NodeType<Content, Input> | undefined;
  readonly #kind: NodeKind;
  readonly #typeNamed = (name: string) => this.#type ?? this.#caller.host.nodeTypes.get(name);
  #changes$: Observable<MeshNode<Content> | null> | undefined;

  constructor(host: Kernel, origin: Origin, path: string, type: NodeType<Content, Input> | undefined) {
    this.path = path;
    this.#caller = { host, origin };
    this.#type = type;
    this.#kind = host.kinds.of(path);
  }

  /** Emits the node now, and again after each change by anyone. It emits null while the node does not exist. */
  get changes$(): Observable<MeshNode<Content> | null> {
    const { host, origin } = this.#caller;
    this.#changes$ ??= host.feed.heads$(this.#kind, this.path).pipe(
      concatMap((head) => (this.#lacksType(head) ? this.#withKnownType(head) : of(head))),
      host.access.views(origin, this.path),
      map((head) => this.#nodeAt(head)),
      shareReplay({ bufferSize: 1, refCount: true }),
    );
    return this.#changes$;
  }

  /** Returns the node, or null if it does not exist. */
  async get(): Promise<MeshNode<Content> | null> {
    const derived = this.#caller.host.derivedNodes.get(this.#kind)?.(this.#caller.origin, this.path);
    if (derived) return this.#typed(await derived);
    const head = await this.#read();
    return this.#nodeAt(this.#lacksType(head) ? await this.#withKnownType(head) : head);
  }

  /** Returns the node's state. Unlike `get`, this distinguishes a deleted node from one that never existed. */
  async state(): Promise<NodeState> {
    if (this.#caller.host.derivedNodes.has(this.#kind)) return (await this.get())?.state ?? "New";
    const head = await this.#read();
    return nodeAt(this.#kind, this.path, head)?.state ?? (head.modified && head.state === null ? "Deleted" : "New");
  }

  /** Like `get`, and also puts the node first in the caller's `source:accessed` queries. */
  async open(): Promise<MeshNode<Content> | null> {
    const { host, origin } = this.#caller;
    const node = await this.get();
    if (!node) return null;
    const path = `${openingsOf(origin.actor)}/${hash("sha256", this.path, "hex")}`;
    await host.access.require(origin, "Create", parsePath(path));
    await host.streams.execute(opening, path, { node: this.path }, origin);
    return node;
  }

  /** Creates the node. Throws `NodeAlreadyExists` if it exists, and `ValidationFailed` if the content is invalid. */
  async create(content: Input, details: NodeDetails = {}): Promise<MeshNode<Content>> {
    return this.#existing((await this.#create(content, details, false)).head);
  }

  /** Creates the node unless it exists. Among concurrent callers, exactly one gets `created: true`. */
  async createIfAbsent(
    content: Input,
    details: NodeDetails = {},
  ): Promise<Readonly<{ node: MeshNode<Content>; created: boolean }>> {
    const { head, events } = await this.#create(content, details, true);
    const created = events.length > 0;
    if (!created) await this.#caller.host.access.require(this.#caller.origin, "Read", this.path);
    return { node: this.#existing(head), created };
  }

  /**
   * Changes the content with a recipe, which edits a draft or returns new content. The recipe must be pure and
   * synchronous, because it runs again if another host writes first.
   */
  async update(recipe: Recipe<Content>, expectation?: Expectation): Promise<MeshNode<Content>> {
    return this.#edit(byRecipe(recipe), expectedRevision(expectation));
  }

  /** Applies an RFC 7396 merge patch: objects merge, null removes a field, and any other value replaces the old one. */
  async mergePatch(patch: MergePatch<Content>, expectation?: Expectation): Promise<MeshNode<Content>> {
    return this.#edit(byMergePatch(patch), expectedRevision(expectation));
  }

  /** Applies an RFC 6902 patch atomically. A failed `test` operation throws `Conflict`. */
  async jsonPatch(patch: JsonPatch, expectation?: Expectation): Promise<MeshNode<Content>> {
    return this.#edit(byJsonPatch(patch), expectedRevision(expectation));
  }

  /** Applies several RFC 6902 patches atomically, each as its own revision. */
  async jsonPatches(patches: readonly JsonPatch[], expectation?: Expectation): Promise<MeshNode<Content>> {
    const ifRevision = expectedRevision(expectation);
    const edits = patches.map(byJsonPatch);
    return this.#change({ type: "ChangeInTurn", typeNamed: this.#typeNamed, edits, ifRevision });
  }

  /** Changes details such as the name and description. Null removes a detail, and omitted details are kept. */
  async describe(details: DetailsPatch, expectation?: Expectation): Promise<MeshNode<Content>> {
    const ifRevision = expectedRevision(expectation);
    return this.#change({ type: "Describe", nodeType: this.#type, details, ifRevision });
  }

  /** Deletes the node and everything below it. If it is interrupted, call it again to finish. */
  async delete(expectation?: Expectation): Promise<Removed> {
    const ifRevision = expectedRevision(expectation);
    await this.#requireOwnType();
    return deleteSubtree(this.#caller, this.path, { ifRevision });
  }

  /** Moves the node and everything below it, with their access rules. If it is interrupted, call it again to finish. */
  async moveTo(target: string): Promise<Removed> {
    await this.#requireOwnType();
    return moveSubtree(this.#caller, this.path, parsePath(target));
  }

  /**
   * Copies the node and everything below it that the caller can read. Existing targets are skipped unless `force` is
   * set.
   */
  async copyTo(target: string, options: Readonly<{ force?: boolean | undefined }> = {}): Promise<Copied> {
    refuseUnknownOptions(options, ["force"]);
    await this.#requireOwnType();
    return copySubtree(this.#caller, this.path, parsePath(target), options.force ?? false);
  }

  async #read(): Promise<Head<unknown>> {
    const { host, origin } = this.#caller;
    return host.access.view(origin, this.path, await host.streams.read(this.#kind, this.path));
  }

  #lacksType(head: Head<unknown>): boolean {
    const node = !this.#type && this.#kind === plainNode && nodeAt(this.#kind, this.path, head);
    return !!node && !this.#typeNamed(node.nodeType);
  }

  /** Loads the node's type, if it is a dynamic type that this host has not used yet. */
  async #withKnownType(head: Head<unknown>): Promise<Head<unknown>> {
    const node = nodeAt(this.#kind, this.path, head);
    if (node) await this.#caller.host.nodeTypes.known(node.nodeType);
    return head;
  }

  async #requireOwnType(): Promise<void> {
    const node = this.#type && nodeAt(this.#kind, this.path, await this.#read());
    if (node && node.nodeType !== this.#type?.name) throw errorOf(wrongType(this.path, node.nodeType));
  }

  #create(content: Input, details: NodeDetails, ifAbsent: boolean) {
    if (!this.#type) throw new HeddleError("InvalidNodeType", "A new node needs a type: use mesh.node(Type, path).");
    return createNode(this.#caller, this.path, { nodeType: this.#type, content, details, ifAbsent });
  }

  #edit(edit: Edit, ifRevision: number | undefined): Promise<MeshNode<Content>> {
    return this.#change({ type: "Change", typeNamed: this.#typeNamed, edit, ifRevision });
  }

  async #change(command: PlainNodeCommand): Promise<MeshNode<Content>> {
    const { host, origin } = this.#caller;
    requirePlain(this.#caller.host, this.path, this.#kind);
    await host.access.require(origin, "Update", this.path);
    // Read is required too, because a recipe sees the content and the result returns it.
    await host.access.require(origin, "Read", this.path);
    const execute = () => host.streams.execute(plainNode, this.path, command, origin);
    const { head } = await execute().catch(async (error) => {
      // It may be of a dynamic type that this host has not used yet.
      const node = !this.#type && hasCode(error, "InvalidNodeType") && (await this.get());
      return node && (await host.nodeTypes.load(node.nodeType)) ? execute() : Promise.reject(error);
    });
    return this.#existing(head);
  }

  #existing(head: Head<unknown>): MeshNode<Content> {
    const node = this.#nodeAt(head);
    if (!node) throw errorOf(notFound(this.path));
    return node;
  }

  #nodeAt(head: Head<unknown>): MeshNode<Content> | null {
    return this.#typed(nodeAt(this.#kind, this.path, head));
  }

  #typed(node: MeshNode | null): MeshNode<Content> | null {
    return node && asType(this.#type ? node : asKnown(node, this.#typeNamed(node.nodeType)), this.#type);
  }
}
