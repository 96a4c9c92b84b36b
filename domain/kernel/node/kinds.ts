import { accessKinds } from "../access/kinds.ts";
import { addressOf } from "../aggregate/address.ts";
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

/** The kinds of node that a host knows: the kernel's, its modules', and the plain node. */
export class Kinds {
  readonly all: readonly NodeKind[];
  /** Of the streams that are never truncated, and that the digest covers. */
  readonly prefixes: readonly string[];
  readonly #builtIn: readonly NodeKind[];
  readonly #byCategory: ReadonlyMap<string, NodeKind>;
  readonly #names: ReadonlySet<string | undefined>;

  constructor(ofModules: readonly NodeKind[]) {
    this.#builtIn = [...KERNEL_KINDS, ...ofModules];
    this.all = [...this.#builtIn, plainNode];
    this.prefixes = [...new Set(this.all.map(({ category }) => `${category}-`))];
    this.#byCategory = new Map(this.all.toReversed().map((kind) => [kind.category, kind]));
    this.#names = new Set(this.#builtIn.map(({ nodeType }) => nodeType?.toLowerCase()));
  }

  of(path: string): NodeKind {
    return this.#builtIn.find((kind) => kind.owns(path)) ?? plainNode;
  }

  /** The first kind whose streams are named like this one. Nothing, if this host lacks its module. */
  ofStream(stream: string): NodeKind | undefined {
    return this.#byCategory.get(stream.slice(0, stream.indexOf("-")));
  }

  /** The type of the node that an event belongs to. Where a kind has several, each event names its own. */
  nodeTypeOf({ path, event }: Pick<Recorded, "path" | "event">): string {
    return addressOf(path)?.name ?? this.of(path).nodeType ?? ("nodeType" in event ? `${event.nodeType}` : "");
  }

  /** Whether a node's events go to the changes feed and to users' projections. Those of a credential never do. */
  isPublished(path: string): boolean {
    return !credential.owns(path);
  }

  isBuiltInName(name: string): boolean {
    return this.#names.has(name.toLowerCase());
  }

  /** A user's node must not pass for a job or a grant, not even in a query, where case is ignored. */
  checkNotBuiltIn({ name }: Pick<NodeType, "name">): void {
    if (!this.isBuiltInName(name)) return;
    throw new HeddleError("InvalidNodeType", `${name} is the name of a built-in node type. Give yours another.`);
  }
}
