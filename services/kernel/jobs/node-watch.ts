import { present } from "../../../domain/kernel/decider.ts";
import { causeAt } from "../../../domain/kernel/envelope.ts";
import type { Condition } from "../../../domain/kernel/job/wait.ts";
import { type JsonObject, matches } from "../../../domain/kernel/json.ts";
import { asKnown, plainNode } from "../../../domain/kernel/node/plain-node.ts";
import type { Kernel } from "../kernel.ts";
import { EMPTY, type Head, replay } from "../streams/head.ts";
import { readStream, streamOf } from "../streams/records.ts";

/** The event that made a node match, and its time. */
export type Match = Readonly<{ cause: string; atMs: number }>;

/** Returns the current revision of each node in the conditions. A new wait watches from those revisions. */
export async function beginWatching({ streams, kinds }: Kernel, conditions: readonly Condition[]) {
  const nodes = new Set(conditions.flatMap((condition) => ("node" in condition ? [condition.node] : [])));
  if (nodes.size === 0) return undefined;
  const revisionOf = async (node: string) => [node, (await streams.read(kinds.of(node), node)).revision] as const;
  return Object.fromEntries(await Promise.all(Array.from(nodes, revisionOf)));
}

/** Finds a state of a node that matches a pattern. Given a revision, it checks every state from that one onwards. */
export class NodeWatch {
  readonly #host: Kernel;
  readonly #node: string;
  readonly #pattern: JsonObject;
  readonly #from: number | undefined;
  /** The last state that was checked. Neither it nor any earlier one matched. */
  #passed: Head<unknown> = EMPTY;

  constructor(host: Kernel, node: string, pattern: JsonObject, from: number | undefined) {
    this.#host = host;
    this.#node = node;
    this.#pattern = pattern;
    this.#from = from;
  }

  async look(): Promise<Match | undefined> {
    const kind = this.#host.kinds.of(this.#node);
    const current = await this.#host.streams.read(kind, this.#node);
    const from = this.#from ?? current.revision;
    let head = this.#passed;
    if (current.revision > Math.max(from, head.revision + 1)) {
      for await (const record of readStream(this.#host.log, streamOf(kind.category, this.#node), head.revision + 1)) {
        if (record.revision >= current.revision) break;
        head = replay(kind, head, record);
        const match = head.revision >= from && (await this.#matchAt(head));
        if (match) return match;
      }
    }
    const match = await this.#matchAt(current);
    if (!match && this.#from !== undefined) this.#passed = current;
    return match;
  }

  async #matchAt({ state, revision, modified }: Head<unknown>): Promise<Match | undefined> {
    const kind = this.#host.kinds.of(this.#node);
    if (present(kind, state) === null || !modified) return undefined;
    const body = kind.body(state);
    // Match the content as a read would return it, with its schema's defaults.
    const type = kind.category === plainNode.category ? await this.#host.nodeTypes.known(body.nodeType) : undefined;
    if (!matches(asKnown(body, type).content, this.#pattern)) return undefined;
    return { cause: causeAt(this.#node, revision), atMs: revision === this.#from ? 0 : Date.parse(modified.at) };
  }
}
