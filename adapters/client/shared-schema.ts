import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { fingerprintOf } from "../../domain/kernel/node/rewrites.ts";
import type { Wire } from "./wire.ts";

/**
 * Whether the host has the same schema. If so, it has already parsed what it sends, and the client must not parse that
 * again.
 */
export const hostShares = (wire: Wire, { name, schema }: NodeType): Promise<boolean> =>
  wire.call("mesh.hasSchema", [name, fingerprintOf(schema)]);
