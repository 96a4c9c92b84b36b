import { concatMap, shareReplay } from "rxjs";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { byJsonPatch, byMergePatch, byRecipe, type Edit } from "../../domain/kernel/node/edits.ts";
import type { MeshNode, NodeDetails } from "../../domain/kernel/node/node.ts";
import { conform, type NodeType, openType } from "../../domain/kernel/node/node-type.ts";
import { asType, type Expectation, expectedRevision, storable } from "../../domain/kernel/node/plain-node.ts";
import type { NodeApi } from "./mesh-api.ts";
import { NodeEdits } from "./node-edits.ts";
import { hostShares } from "./shared-schema.ts";
import type { Wire } from "./wire.ts";

export type NodeTypes = ReadonlyMap<string, NodeType>;

/** The host checks content against the types that it has loaded. This handle also checks it against the client's. */
export function remoteNode(wire: Wire, types: NodeTypes, path: string, type: NodeType | undefined): NodeApi {
  const typeName = type?.name;
  const methods = wire.methods<NodeApi>("node", path, typeName);
  const typeNamed = (name: string) => type ?? types.get(name) ?? openType(name);
  const edits = new NodeEdits({ wire, path, typeName, typeNamed });

  async function typed<Found extends MeshNode | null>(node: Found): Promise<Found> {
    if (!node || !type) return node;
    const read = node.nodeType === type.name ? conform(type, node.content) : undefined;
    const isAsSent = read && "content" in read && read.content === node.content;
    return isAsSent || (read && (await hostShares(wire, type))) ? node : (asType(node, type) as Found);
  }

  const edit = async (change: () => Edit, expectation: Expectation | undefined) =>
    typed(await edits.apply(change(), expectedRevision(expectation)));

  function checked(content: unknown): unknown {
    const stored = type && storable(path, type, content);
    if (stored && "refused" in stored) throw new HeddleError(stored.refused, stored.message);
    return stored?.content;
  }

  return {
    ...methods,
    path,
    changes$: wire.follow<{ node: MeshNode | null }>("node.revisions$", [path, typeName]).pipe(
      concatMap(({ node }) => typed(node)),
      shareReplay({ bufferSize: 1, refCount: true }),
    ),
    get: () => methods.get().then(typed),
    open: () => methods.open().then(typed),
    create: async (content, details?: NodeDetails) => typed(await methods.create(checked(content), details)),
    async createIfAbsent(content, details?: NodeDetails) {
      const { node, created } = await methods.createIfAbsent(checked(content), details);
      return { node: await typed(node), created };
    },
    describe: (details, expectation) => methods.describe(details, expectation).then(typed),
    update: (recipe, expectation) => edit(() => byRecipe(recipe), expectation),
    mergePatch: (patch, expectation) => edit(() => byMergePatch(patch), expectation),
    jsonPatch: (patch, expectation) => edit(() => byJsonPatch(patch), expectation),
    jsonPatches: (patches, expectation) => methods.jsonPatches(patches, expectation).then(typed),
  };
}
