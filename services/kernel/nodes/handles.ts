import { LRUCache } from "lru-cache";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import type { Surface } from "../mesh.ts";
import type { NodeHandle } from "./node-handle.ts";

/** The handle of one node, which reads, edits and watches it. Get one from `mesh.node`. */
export type NodeApi<Content = unknown, Input = Content> = Surface<NodeHandle<Content, Input>>;

export interface HandleFinder {
  <Content, Input>(type: NodeType<Content, Input>, path: string): NodeApi<Content, Input>;
  (path: string): NodeApi;
}

const HANDLES_MAX = 10_000;

/** `mesh.node`, which gives the same handle for the same path and type. */
export function handleFinder(make: (path: string, type: NodeType | undefined) => NodeApi): HandleFinder {
  const handles = new LRUCache<string, { type: NodeType | undefined; handle: NodeApi }>({
    maxSize: HANDLES_MAX,
    sizeCalculation: () => 1,
  });
  return (typeOrPath: NodeType | string, typedPath = "") => {
    const [type, path] = typeof typeOrPath === "string" ? [undefined, typeOrPath] : [typeOrPath, typedPath];
    const known = handles.get(path);
    if (known && known.type === type) return known.handle;
    const handle = make(parsePath(path), type);
    handles.set(path, { type, handle });
    return handle;
  };
}
