import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { fingerprintOf } from "../../domain/kernel/node/rewrites.ts";
import type { Wire } from "./wire.ts";

/** Whether the host has this very schema. What it sends has then been through the schema, and must not go twice. */
export const hostShares = (wire: Wire, { name, schema }: NodeType): Promise<boolean> =>
  wire.call("mesh.hasSchema", [name, fingerprintOf(schema)]);
