import { accessKinds } from "../access/kinds.ts";
import { AGGREGATE_CATEGORY, addressOf } from "../aggregate/address.ts";
import { type AnyAggregate, isAggregate } from "../aggregate/definition.ts";
import { type AggregateKind, aggregateKind, undefinedKind } from "../aggregate/kind.ts";
import type { Recorded } from "../envelope.ts";
import { HeddleError } from "../errors.ts";
import { instance } from "../instance/instance.ts";
import { job } from "../job/decider.ts";
import { jobLog } from "../job/job-log.ts";
import { queue } from "../queue/queue.ts";
import { account } from "../sign-in/account.ts";
import { credential } from "../sign-in/credential.ts";
import { schedule } from "../trigger/schedule.ts";
import type { NodeKind } from "./node.ts";
import type { NodeType } from "./node-type.ts";
import { opening } from "./opening.ts";
import { plainNode } from "./plain-node.ts";

const KERNEL_KINDS: readonly NodeKind[] = [
  ...accessKinds,
  job,
  queue,
  jobLog,
  instance,
  opening,
  schedule,
  credential,
  account,
];

/** The kinds of node that a host knows: the kernel's, its modules', users' aggregates and the plain node. */
export class Kinds {
  readonly all: readonly NodeKind[];
  /** The prefixes of the permanent streams, which are never truncated and which the digest covers. */
  readonly prefixes: readonly string[];
  /** The kinds of users' aggregates, sorted by name. */
  readonly aggregates: readonly AggregateKind[] = [];
  readonly #builtIn: readonly NodeKind[];
  readonly #byCategory: ReadonlyMap<string, NodeKind>;
  readonly #names: ReadonlySet<string | undefined>;

  constructor(ofModules: readonly NodeKind[], aggregates: readonly AnyAggregate[] = []) {
    this.#builtIn = [...KERNEL_KINDS, ...ofModules];
    this.all = [...this.#builtIn, undefinedKind(AGGREGATE_CATEGORY), plainNode];
    this.prefixes = [...new Set(this.all.map(({ category }) => `${category}-`))];
    this.#byCategory = new Map(this.all.toReversed().map((kind) => [kind.category, kind]));
    this.#names = new Set(this.#builtIn.map(({ nodeType }) => nodeType?.toLowerCase()));
    for (const { name } of aggregates) this.checkNotBuiltIn({ name });
    this.aggregates = aggregates.map(aggregateKind).sort((a, b) => (a.nodeType < b.nodeType ? -1 : 1));
  }

  of(path: string): NodeKind {
    const address = addressOf(path);
    return address ? this.aggregateNamed(address.name) : (this.#builtIn.find((kind) => kind.owns(path)) ?? plainNode);
  }

  /** An aggregate whose module is not loaded still has a kind. Its events can be read, but its state cannot. */
  aggregateNamed(name: string): AggregateKind {
    return this.aggregates.find(({ nodeType }) => nodeType === name) ?? undefinedKind(name);
  }

  /** Returns the first kind with this stream's category, or undefined if this host lacks its module. */
  ofStream(stream: string): NodeKind | undefined {
    return this.#byCategory.get(stream.slice(0, stream.indexOf("-")));
  }

  /** The type of the node that an event belongs to. Where a kind has several, each event names its own. */
  nodeTypeOf({ path, event }: Pick<Recorded, "path" | "event">): string {
    return addressOf(path)?.name ?? this.of(path).nodeType ?? ("nodeType" in event ? `${event.nodeType}` : "");
  }

  /** Whether a node's events go to the changes feed and to users' projections. A credential's events never do. */
  isPublished(path: string): boolean {
    return !credential.owns(path);
  }

  isBuiltInName(name: string): boolean {
    return this.#names.has(name.toLowerCase());
  }

  /** A user's type must not be mistaken for a built-in one, even in a query, which ignores case. */
  checkNotBuiltIn(type: Pick<NodeType, "name">): void {
    const { name } = type;
    if (isAggregate(type) || this.aggregates.some(({ nodeType }) => nodeType.toLowerCase() === name.toLowerCase())) {
      throw new HeddleError("InvalidNodeType", `${name} names an aggregate, which changes only through its commands.`);
    }
    if (!this.isBuiltInName(name)) return;
    throw new HeddleError("InvalidNodeType", `${name} is the name of a built-in node type. Choose another name.`);
  }

  /** Refuses a trigger or a process that follows a type whose events this host could never deliver. */
  checkFollowable(type: Pick<NodeType, "name">): void {
    if (isAggregate(type)) this.aggregateNamed(type.name).definition();
    else this.checkNotBuiltIn(type);
  }
}
