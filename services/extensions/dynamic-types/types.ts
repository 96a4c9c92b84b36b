import type { Observable } from "rxjs";
import { z } from "zod";
import {
  type DynamicType,
  dynamicType,
  isSettled,
  TYPES_NAMESPACE,
  type TypeCommand,
  type TypeEvent,
} from "../../../domain/extensions/dynamic-type/dynamic-type.ts";
import { type Release, release, releasePath } from "../../../domain/extensions/dynamic-type/release.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { defineNodeType, type NodeType } from "../../../domain/kernel/node/node-type.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { StateReader } from "../../kernel/processes/state-reader.ts";
import type { TypesHost } from "./host.ts";

/** In characters. A release holds the source and its output in one append. */
const sourceSchema = z.string().max(100_000);

const pathOf = (name: string): string => `${TYPES_NAMESPACE}/${parseSegment(name, "type's name")}`;

/** `mesh.types`. Every change takes the permission Compile at `Admin`. */
export class Types {
  readonly #host: TypesHost;
  readonly #origin: Origin;
  readonly #reader: StateReader<DynamicType, TypeEvent>;

  constructor(host: TypesHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
    this.#reader = new StateReader(host, origin, dynamicType);
  }

  /** Stores TypeScript whose default export is a zod schema. If it has changed, a job compiles it. */
  async write(name: string, source: string): Promise<void> {
    const { nodeTypes, releases } = this.#host;
    this.#host.kinds.checkNotBuiltIn(defineNodeType(name, z.object({})));
    if (nodeTypes.get(name) !== releases.loaded(name)) {
      throw new HeddleError("NodeAlreadyExists", `This host was opened with a type called ${name}.`);
    }
    await this.#send(name, { type: "WriteSource", source: parseArgument(sourceSchema, source, "The source") });
  }

  /** Compiles the same source again, as after `Unavailable` or an upgrade of zod. */
  recompile(name: string): Promise<void> {
    return this.#send(name, { type: "Recompile" });
  }

  /** Keeps one release in force, whatever is compiled later. Without a number, the last good one is in force again. */
  async pin(name: string, number?: number): Promise<void> {
    if (
      number !== undefined &&
      (await this.release(name, parseArgument(z.int(), number, "A release"))).code === undefined
    ) {
      throw new HeddleError("InvalidArgument", `Release ${number} of ${name} did not compile.`);
    }
    await this.#send(name, { type: "Pin", release: number });
    await this.#takeUp(name);
  }

  async get(name: string): Promise<DynamicType> {
    return this.#reader.get(pathOf(name));
  }

  changes$(name: string): Observable<DynamicType> {
    return this.#reader.changes$(pathOf(name));
  }

  /** Waits for the verdict on the latest source. By then its release is in force on this host. */
  async compiled(name: string): Promise<DynamicType> {
    const settled = await this.#reader.until(pathOf(name), (type) => type.status !== "Unknown" && isSettled(type));
    await this.#takeUp(name);
    return settled;
  }

  async release(name: string, number: number): Promise<Release> {
    return new StateReader(this.#host, this.#origin, release).get(releasePath(pathOf(name), number));
  }

  /** The type to open nodes with. It follows the release in force. Like a type given to `openMesh`, anyone may use it. */
  async load(name: string): Promise<NodeType> {
    const type = await this.#host.releases.load(parseSegment(name, "type's name"));
    if (type) return type;
    throw new HeddleError("InvalidNodeType", `There is no dynamic type ${name} that has compiled.`);
  }

  async #takeUp(name: string): Promise<void> {
    if (this.#host.releases.loaded(name)) await this.#host.releases.load(name);
  }

  async #send(name: string, command: TypeCommand): Promise<void> {
    await this.#host.access.require(this.#origin, "Compile", ADMIN_PARTITION);
    await this.#host.streams.execute(dynamicType, pathOf(name), command, this.#origin);
  }
}
