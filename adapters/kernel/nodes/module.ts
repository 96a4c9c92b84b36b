import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { type HandleFinder, handleFinder } from "../../../services/kernel/nodes/handles.ts";
import { NodeHandle } from "../../../services/kernel/nodes/node-handle.ts";
import { Nodes } from "../../../services/kernel/nodes/nodes.ts";
import { nodeHandle, nodes } from "../../../services/kernel/nodes/operations.ts";
import { nodeCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly nodes: Surface<Nodes>;
    /** The shared handle for a path. With a type, its content is typed and checked. */
    readonly node: HandleFinder;
  }
}

export const nodesModule = defineModule({
  name: "nodes",
  operations: {
    mesh: {
      node: composed(({ host, origin }) => handleFinder((path, type) => new NodeHandle(host, origin, path, type))),
      nodes: composed(({ host, origin }: Caller) => new Nodes(host, origin)),
    },
    node: nodeHandle,
    nodes,
  },
  commands: [nodeCommands],
});
