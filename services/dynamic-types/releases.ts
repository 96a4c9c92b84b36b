import type { Subscription } from "rxjs";
import type { z } from "zod";
import { dynamicType, releaseInForce, TYPES_NAMESPACE } from "../../domain/dynamic-type/dynamic-type.ts";
import { release, releasePath } from "../../domain/dynamic-type/release.ts";
import { HeddleError } from "../../domain/errors.ts";
import { isStorableText } from "../../domain/json.ts";
import type { NodeType } from "../../domain/node/node-type.ts";
import { idOf } from "../../domain/path.ts";
import type { Host } from "../host.ts";
import { SYSTEM } from "../identities.ts";

/** A type whose schema is that of the release in force, whenever it is asked. */
type LiveType = { readonly name: string; schema: z.ZodType; release: number; revision: number };

/** The dynamic types in use on this host. Each is read from the log at first use, and a synced query keeps it current. */
export class Releases {
  readonly #host: Host;
  readonly #types = new Map<string, LiveType>();
  #synced: Subscription | undefined;
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  loaded(name: string): NodeType | undefined {
    return this.#types.get(name);
  }

  /** Gives nothing unless the type has a good release. */
  async load(name: string): Promise<NodeType | undefined> {
    const path = `${TYPES_NAMESPACE}/${name}`;
    if (!isStorableText(path) || !dynamicType.owns(path)) return undefined;
    const { state, revision } = await this.#host.streams.read(dynamicType, path);
    const inForce = state && releaseInForce(state);
    if (!inForce) return undefined;
    const known = this.#types.get(name);
    const schema = known?.release === inForce ? known.schema : await this.#schemaOf(path, inForce);
    const type = this.#types.get(name) ?? { name, schema, release: inForce, revision };
    // Two loads may finish in either order.
    if (revision > type.revision) Object.assign(type, { schema, release: inForce, revision });
    this.#types.set(name, type);
    if (!this.#host.nodeTypes.has(name)) this.#host.nodeTypes.set(name, type);
    this.#sync();
    return type;
  }

  close(): void {
    this.#isClosed = true;
    this.#synced?.unsubscribe();
  }

  async #schemaOf(path: string, number: number): Promise<z.ZodType> {
    const { streams, compiler } = this.#host;
    const { state } = await streams.read(release, releasePath(path, number));
    if (state?.code !== undefined && state.platform === compiler.platform) return compiler.load(state.code);
    const why = state ? `was compiled for ${state.platform}, and this host has ${compiler.platform}` : "is missing";
    throw new HeddleError("Unavailable", `Release ${number} of ${path} ${why}. Recompile the type, and unpin it.`);
  }

  #sync(): void {
    if (this.#isClosed || this.#synced?.closed === false) return;
    const warn = (error: unknown) => this.#isClosed || this.#host.warn("A node type could not be updated", error);
    this.#synced = this.#host
      .meshFor(SYSTEM)
      .syncedQuery(`namespace:${TYPES_NAMESPACE}`)
      .subscribe({
        next: ({ items }) => {
          for (const { path, revision } of items) {
            if (revision > (this.#types.get(idOf(path))?.revision ?? revision)) this.load(idOf(path)).catch(warn);
          }
        },
        error: warn,
      });
  }
}
