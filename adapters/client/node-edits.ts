import { v4 as uuid } from "uuid";
import { HeddleError, hasCode } from "../../domain/kernel/errors.ts";
import type { Edit, JsonPatch } from "../../domain/kernel/node/edits.ts";
import type { MeshNode } from "../../domain/kernel/node/node.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { plainNode } from "../../domain/kernel/node/plain-node.ts";
import { pause } from "./http-client.ts";
import type { Wire } from "./wire.ts";

const EDITS_PER_COMMIT_MAX = 500;

/** Each conflict means that another writer has committed, so up to this many concurrent writers all succeed. */
const CONFLICTS_MAX = 1_000;
const CONFLICT_DELAY_MS_MAX = 250;

type PendingEdit = Readonly<{
  edit: Edit;
  ifRevision: number | undefined;
  resolve(node: MeshNode): void;
  reject(error: unknown): void;
}>;

type Step = Readonly<{ pending: PendingEdit } & ({ node: MeshNode; patch?: JsonPatch } | { error: unknown })>;

type Target = Readonly<{ wire: Wire; path: string; typeName: string | undefined; typeNamed(name: string): NodeType }>;

/**
 * Applies a handle's edits in the client, with the same decider that a host uses, and sends the patches with the
 * revision that they are based on. Edits are queued and share commits, so they conflict only with other clients.
 */
export class NodeEdits {
  readonly #target: Target;
  readonly #waiting: PendingEdit[] = [];
  #isDraining = false;
  /** The node after the last commit. Assuming that it is current saves a read. If it is not, the commit conflicts. */
  #assumed: MeshNode | undefined;

  constructor(target: Target) {
    this.#target = target;
  }

  apply(edit: Edit, ifRevision: number | undefined): Promise<MeshNode> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ edit, ifRevision, resolve, reject });
      if (this.#isDraining) return;
      this.#isDraining = true;
      this.#target.wire.track(this.#drain());
    });
  }

  async #drain(): Promise<void> {
    await undefined; // Lets the rest of this tick's edits join.
    while (this.#waiting.length > 0) await this.#settle(this.#waiting.splice(0, EDITS_PER_COMMIT_MAX));
    this.#isDraining = false;
  }

  async #settle(batch: readonly PendingEdit[]): Promise<void> {
    for (let conflicts = 0; ; conflicts++) {
      try {
        if (await this.#commit(batch)) return;
      } catch (error) {
        this.#assumed = undefined;
        // The host may have a stricter schema. Retry the edits one by one, so that only the invalid one fails.
        if (batch.length > 1 && (hasCode(error, "ValidationFailed") || hasCode(error, "TooLarge"))) {
          for (const pending of batch) await this.#settle([pending]);
          return;
        }
        if (!hasCode(error, "Conflict") || conflicts === CONFLICTS_MAX) {
          for (const { reject } of batch) reject(error);
          return;
        }
        if (conflicts > 0) await pause(Math.random() * Math.min(2 ** conflicts, CONFLICT_DELAY_MS_MAX));
      }
    }
  }

  /** Returns false if nothing was sent, because the assumed state has then not been checked against the host. */
  async #commit(batch: readonly PendingEdit[]): Promise<boolean> {
    const { wire, path, typeName } = this.#target;
    const assumed = this.#assumed;
    this.#assumed = undefined;
    const start = assumed ?? (await this.#read());
    let node = start;
    const steps = batch.map((pending) => {
      const step = this.#decide(node, pending);
      if ("node" in step) node = step.node;
      return step;
    });
    const patches = steps.flatMap((step) => ("patch" in step && step.patch ? [step.patch] : []));
    // An edit may set a value that the host's schema only fills in as a default. An empty patch stores that value.
    if (patches.length === 0 && steps.some((step) => "node" in step)) patches.push([]);
    if (patches.length === 0 && assumed) return false;
    const last =
      patches.length === 0
        ? start
        : await wire.call<MeshNode>("node.commit", [path, typeName, patches, start.revision, uuid()]);
    this.#assumed = last;
    for (const step of steps) {
      if ("error" in step) step.pending.reject(step.error);
      else if (step.node === node) step.pending.resolve(last);
      else if (step.node === start) step.pending.resolve(start);
      else step.pending.resolve({ ...step.node, modifiedBy: last.modifiedBy, modifiedAt: last.modifiedAt });
    }
    return true;
  }

  async #read(): Promise<MeshNode> {
    const { wire, path, typeName } = this.#target;
    const node = await wire
      .call<MeshNode | null>("node.get", [path, typeName])
      .catch((error) => (hasCode(error, "AccessDenied") ? null : Promise.reject(error)));
    if (node) return node;
    // The host refuses this empty patch with the error that an embedded edit would get. A deleted node conflicts.
    return wire.call<MeshNode>("node.commit", [path, typeName, [[]], 0, uuid()]).catch((error) => {
      throw hasCode(error, "Conflict") ? new HeddleError("NodeNotFound", `There is no node at ${path}.`) : error;
    });
  }

  #decide(node: MeshNode, pending: PendingEdit): Step {
    const { path, typeNamed } = this.#target;
    const { edit, ifRevision } = pending;
    const { revision } = node;
    try {
      const command = { type: "Change", typeNamed, edit, ifRevision } as const;
      const decision = plainNode.decide(node, command, { path, revision, actor: "", nowMs: 0 });
      if ("refused" in decision) throw new HeddleError(decision.refused, decision.message);
      const [event] = decision.events;
      if (event?.type !== "NodePatched") return { pending, node };
      const content = plainNode.evolve(node, event)?.content;
      return { pending, node: { ...node, content, revision: revision + 1, version: revision + 2 }, patch: event.patch };
    } catch (error) {
      return { pending, error };
    }
  }
}
