import { causeAt } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { NodeBody } from "../../../domain/kernel/node/node.ts";
import {
  alreadyExists,
  type PlainNodeCommand,
  type PlainNodeEvent,
  plainNode,
} from "../../../domain/kernel/node/plain-node.ts";
import type { Head } from "../streams/head.ts";
import { eventOf, readStream, streamOf } from "../streams/records.ts";
import { type Removed, removeSubtree } from "./delete.ts";
import { relocation, requireOnEach, subtreeOf } from "./subtree.ts";
import { carryRules, rulesWithin } from "./subtree-rules.ts";
import { type Caller, describeKind, errorOf, forEachConcurrently, requirePlain, retryOnConflict } from "./writing.ts";

/** Whether a node has had no write since it was created. */
const isUntouched = ({ created, modified }: Head<unknown>): boolean => created?.previous === modified?.previous;

/** Moves one node: writes it at the target, and then deletes it at the source if it has not changed meanwhile. */
class NodeMove {
  readonly #caller: Caller;
  readonly #source: string;
  readonly #target: string;

  constructor(caller: Caller, source: string, target: string) {
    this.#caller = caller;
    this.#source = source;
    this.#target = target;
  }

  /** Refuses an occupied target, unless an unfinished move of this same node wrote it. */
  async check(): Promise<void> {
    const { state } = await this.#read(this.#target);
    if (state && (await this.#sourceStatusOf(state)) !== "unmoved") throw errorOf(alreadyExists(this.#target));
  }

  /**
   * Returns whether this call moved the node. Throws `Conflict` after a concurrent write, and can then be called again.
   */
  async attempt(): Promise<boolean> {
    // The target is read first, so that the source is never older than the copy at the target.
    const target = await this.#read(this.#target);
    const source = await this.#read(this.#source);
    const fate = target.state && (await this.#sourceStatusOf(target.state));
    if (fate === "moved" && source.state === null) return false;
    if (source.state === null) return this.#withdraw(target, fate === "gone");
    if (fate && fate !== "unmoved") throw errorOf(alreadyExists(this.#target));
    const movedFrom = causeAt(this.#source, source.revision);
    if (target.state?.movedFrom !== movedFrom) {
      if (target.state && !isUntouched(target)) {
        throw new HeddleError(
          "NodeAlreadyExists",
          `${this.#source} and ${this.#target} have both changed since the move began. Delete one, and move again.`,
        );
      }
      await this.#write(this.#target, {
        type: "Place",
        body: { ...source.state, movedFrom },
        ifRevision: target.revision,
      });
    }
    await this.#write(this.#source, { type: "Delete", movedTo: this.#target, ifRevision: source.revision });
    return true;
  }

  /** A node that was deleted or moved elsewhere during the move must not reappear at the target. */
  async #withdraw(target: Head<NodeBody>, isOurs: boolean): Promise<false> {
    if (isOurs && isUntouched(target)) await this.#write(this.#target, { type: "Delete", ifRevision: target.revision });
    return false;
  }

  /** Returns what has happened to the source since this body was copied from it. */
  async #sourceStatusOf({ movedFrom = "" }: NodeBody): Promise<"unrelated" | "unmoved" | "moved" | "gone"> {
    const at = movedFrom.lastIndexOf("@");
    if (movedFrom.slice(0, at) !== this.#source) return "unrelated";
    const stream = streamOf(plainNode.category, this.#source);
    for await (const record of readStream(this.#caller.host.log, stream, Number(movedFrom.slice(at + 1)) + 1)) {
      const event = eventOf<PlainNodeEvent>(record);
      if (event.type === "NodeDeleted") return event.movedTo === this.#target ? "moved" : "gone";
    }
    return "unmoved";
  }

  #read(path: string): Promise<Head<NodeBody>> {
    return this.#caller.host.streams.read(plainNode, path);
  }

  #write(path: string, command: PlainNodeCommand): Promise<unknown> {
    return this.#caller.host.streams.execute(plainNode, path, command, this.#caller.origin);
  }
}

/**
 * Built-in nodes cannot move: their jobs and leases are tied to their paths, and a thread or an activity would then run
 * as the user who moved it.
 */
function refuseSatellites({ host }: Caller, source: string, paths: readonly string[]): void {
  const path = paths.find((one) => host.kinds.of(one) !== plainNode);
  if (path === undefined) return;
  throw new HeddleError(
    "InvalidNodeType",
    `${source} holds ${path}, ${describeKind(host.kinds.of(path))}, which cannot be moved. Delete that node first, or copy ${source} instead, which skips it.`,
  );
}

export async function moveSubtree(caller: Caller, source: string, target: string): Promise<Removed> {
  const { host, origin } = caller;
  const relocate = relocation(host, source, target);
  requirePlain(host, source);
  await host.access.require(origin, "Delete", source);
  await host.access.require(origin, "Create", relocate(source));
  const moveOf = (path: string) => new NodeMove(caller, path, relocate(path));
  return removeSubtree(caller, source, {
    async prepare(paths) {
      // Otherwise someone who may delete a node but not read it could move it to a path where they can read it.
      await requireOnEach(caller, "Read", source, paths);
      refuseSatellites(caller, source, paths);
      await requireOnEach(caller, "Create", target, paths.map(relocate));
      const occupied = new Set(await subtreeOf(caller, target));
      await forEachConcurrently(
        paths.filter((path) => occupied.has(relocate(path))),
        (path) => moveOf(path).check(),
      );
      await carryRules(caller, await rulesWithin(caller, source), relocate, [...occupied]);
    },
    remove: (path) => retryOnConflict(() => moveOf(path).attempt()),
  });
}
