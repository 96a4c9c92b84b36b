import { type Draft, produce } from "immer";
import { map, type Observable, shareReplay } from "rxjs";
import type { Refusal } from "../../domain/decider.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError } from "../../domain/errors.ts";
import { kindOf } from "../../domain/node/kinds.ts";
import type { MeshNode, NodeDetails, NodeKind } from "../../domain/node/node.ts";
import { conform, type NodeType } from "../../domain/node/node-type.ts";
import { misfit, type PlainNodeCommand, plainNode, wrongType } from "../../domain/node/plain-node.ts";
import type { Host } from "../host.ts";
import { type Head, nodeAt } from "../streams/head.ts";

/** Changes the draft, or returns new content. It must be pure: it runs again if another host wrote first. */
// biome-ignore lint/suspicious/noConfusingVoidType: a recipe with a block body returns void.
export type Recipe<Content> = (draft: Draft<Content>) => Draft<Content> | undefined | void;

const errorOf = ({ refused, message }: Refusal) => new HeddleError(refused, message);

/** Reads and writes the node at one path, which need not exist yet. */
export class NodeHandle<Content = unknown, Input = Content> {
  readonly path: string;
  readonly #host: Host;
  readonly #origin: Origin;
  readonly #type: NodeType<Content, Input> | undefined;
  readonly #kind: NodeKind;
  #changes$: Observable<MeshNode<Content> | null> | undefined;

  constructor(host: Host, origin: Origin, path: string, type: NodeType<Content, Input> | undefined) {
    this.path = path;
    this.#host = host;
    this.#origin = origin;
    this.#type = type;
    this.#kind = kindOf(path);
  }

  /** The node now, and after each change by anyone. Null while it does not exist. */
  get changes$(): Observable<MeshNode<Content> | null> {
    this.#changes$ ??= this.#host.feed.heads$(this.#kind, this.path).pipe(
      this.#host.access.guard(this.#origin, this.path),
      map((head) => this.#nodeAt(head)),
      shareReplay({ bufferSize: 1, refCount: true }),
    );
    return this.#changes$;
  }

  async get(): Promise<MeshNode<Content> | null> {
    const head = await this.#host.streams.read(this.#kind, this.path);
    await this.#host.access.require(this.#origin, "Read", this.path);
    return this.#nodeAt(head);
  }

  async create(content: Input, details: NodeDetails = {}): Promise<MeshNode<Content>> {
    if (!this.#type) throw new HeddleError("InvalidNodeType", "A new node needs a type: use mesh.node(Type, path).");
    return this.#write({ type: "Create", nodeType: this.#type, content, details }, "likelyNew");
  }

  /** Writes at once, with nothing to subscribe to, and resolves when the change is durable. */
  update(recipe: Recipe<Content>): Promise<MeshNode<Content>> {
    return this.#write({
      type: "Change",
      typeNamed: (name) =>
        this.#type ? (this.#type.name === name ? this.#type : undefined) : this.#host.nodeTypes.get(name),
      change: (content) => produce(content as Content, recipe),
    });
  }

  async #write(command: PlainNodeCommand, expectation?: "likelyNew"): Promise<MeshNode<Content>> {
    if (this.#kind !== plainNode) {
      throw new HeddleError("InvalidNodeType", `${this.path} is built in, and changes only through its own commands.`);
    }
    const { access } = this.#host;
    await access.require(this.#origin, command.type === "Create" ? "Create" : "Update", this.path);
    // A recipe sees the content that it changes.
    if (command.type === "Change") await access.require(this.#origin, "Read", this.path);
    const { head } = await this.#host.streams.execute(plainNode, this.path, command, this.#origin, expectation);
    const node = this.#nodeAt(head);
    if (!node) throw new HeddleError("NodeNotFound", `There is no node at ${this.path}.`);
    return node;
  }

  #nodeAt(head: Head<unknown>): MeshNode<Content> | null {
    const node = nodeAt(this.#kind, this.path, head);
    if (!node || !this.#type) return node as MeshNode<Content> | null;
    if (node.nodeType !== this.#type.name) throw errorOf(wrongType(this.path, node.nodeType));
    const conformed = conform(this.#type, node.content);
    if ("fault" in conformed) throw errorOf(misfit(this.path, node.nodeType, conformed.fault));
    return { ...node, content: conformed.content };
  }
}
