import { defineModule } from "../../../services/kernel/modules/module.ts";
import { composed, type Facade } from "../../../services/kernel/modules/operation.ts";
import { type HandleFinder, handleFinder } from "../../../services/kernel/nodes/handles.ts";
import { NodeHandle } from "../../../services/kernel/nodes/node-handle.ts";
import { nodes } from "../../../services/kernel/nodes/nodes.ts";
import { nodeHandle } from "../../../services/kernel/nodes/operations.ts";
import { nodeCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Creates and imports nodes by the name of their type. */
    readonly nodes: Facade<typeof nodes>;
    /** Returns the shared handle of the node at a path. If you pass a type, the content is typed and validated. */
    readonly node: HandleFinder;
  }
}

/** Provides `mesh.node` and `mesh.nodes`, which read and write nodes. */
export const nodesModule = defineModule({
  name: "nodes",
  operations: {
    mesh: {
      node: composed(({ host, origin }) => handleFinder((path, type) => new NodeHandle(host, origin, path, type))),
    },
    node: nodeHandle,
    nodes,
  },
  commands: [nodeCommands],
});
