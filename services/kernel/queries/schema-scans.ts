import { LRUCache } from "lru-cache";
import type { Subscription } from "rxjs";
import type { NodeBody } from "../../../domain/kernel/node/node.ts";
import { conform, type NodeType } from "../../../domain/kernel/node/node-type.ts";
import { type Doubt, doubtAbout } from "../../../domain/kernel/query/doubt.ts";
import type { Field } from "../../../domain/kernel/query/query.ts";
import { findDoubtful } from "../../../projections/kernel/query.ts";
import type { Core } from "../core.ts";

const SCHEMAS_MAX = 200;
const EXCEPTIONS_MAX = 1_000;
const NODES_PER_BATCH = 500;
/** A scan that found too many exceptions is repeated after this delay, because those nodes may have been migrated. */
const RETRY_DELAY_MS = 60_000;

/** Finds the nodes of one type whose stored content a schema changes on reading, and keeps that list current. */
class SchemaScan {
  readonly #host: Core;
  readonly #type: NodeType;
  readonly #exceptions = new Set<string>();
  #following: Subscription | undefined;
  #isComplete = false;
  #isWanted = false;
  #notBeforeMs = 0;

  constructor(host: Core, type: NodeType) {
    this.#host = host;
    this.#type = type;
  }

  /** The scan starts in the background at the second call, so that a program that queries once does not pay for it. */
  exceptions(): readonly string[] | "all" {
    if (this.#isComplete) return [...this.#exceptions];
    if (this.#isWanted && !this.#following && this.#host.clock.monotonicMs() >= this.#notBeforeMs) this.#start();
    this.#isWanted = true;
    return "all";
  }

  stop(): void {
    this.#following?.unsubscribe();
    this.#following = undefined;
    this.#isComplete = false;
    this.#exceptions.clear();
  }

  #start(): void {
    const following = this.#host.readModels.changes$.subscribe((changes) => {
      if (changes === "unknown") return this.stop();
      for (const { path, body } of changes) {
        // A batch of the scan may be older than this change, so no exception is removed until the scan is complete.
        if (this.#isComplete) this.#exceptions.delete(path);
        if (this.#following === following) this.#note(path, body);
      }
    });
    this.#following = following;
    // Queries are correct without the scan, and will hit the same error themselves.
    this.#scan(following).catch(() => following.closed || this.stop());
  }

  async #scan(following: Subscription): Promise<void> {
    const all: Doubt = { nodeType: this.#type.name, fields: [], lacking: [], paths: "all" };
    for (let after = ""; !following.closed; ) {
      const rows = await this.#host.readModels.query((sql) =>
        findDoubtful(sql, all, { after, limit: NODES_PER_BATCH }),
      );
      for (const { path, body } of rows) if (!following.closed) this.#note(path, body);
      after = rows.at(-1)?.path ?? after;
      if (rows.length < NODES_PER_BATCH) break;
    }
    if (!following.closed) this.#isComplete = true;
  }

  #note(path: string, body: NodeBody | null): void {
    const read = body?.nodeType === this.#type.name ? conform(this.#type, body.content) : undefined;
    if (read && "content" in read && read.content !== body?.content) this.#exceptions.add(path);
    if (this.#exceptions.size <= EXCEPTIONS_MAX) return;
    this.#notBeforeMs = this.#host.clock.monotonicMs() + RETRY_DELAY_MS;
    this.stop();
  }
}

/**
 * A transform's effect is known only by running it, so a query on a transformed field would have to read every node.
 * But a schema leaves its own output unchanged, so a scan usually finds that few nodes, or none, are doubtful.
 */
export class SchemaScans {
  readonly #host: Core;
  readonly #bySchema = new LRUCache<NodeType["schema"], Map<string, SchemaScan>>({
    max: SCHEMAS_MAX,
    dispose: (byName) => {
      for (const scan of byName.values()) scan.stop();
    },
  });

  constructor(host: Core) {
    this.#host = host;
  }

  doubtAbout(type: NodeType, fields: readonly Field[]): Doubt | undefined {
    const doubt = doubtAbout(type, fields);
    if (doubt?.paths !== "all") return doubt;
    const paths = this.#scanOf(type).exceptions();
    return paths.length === 0 ? undefined : { ...doubt, paths };
  }

  /** A dynamic type's schema can be replaced, so the scan keeps a reference to the current one. */
  #scanOf({ name, schema }: NodeType): SchemaScan {
    const byName = this.#bySchema.get(schema) ?? new Map<string, SchemaScan>();
    const scan = byName.get(name) ?? new SchemaScan(this.#host, { name, schema });
    this.#bySchema.set(schema, byName.set(name, scan));
    return scan;
  }
}
