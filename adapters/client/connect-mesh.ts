import { LRUCache } from "lru-cache";
import { messageOf } from "../../domain/kernel/errors.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { parsePath } from "../../domain/kernel/path.ts";
import type { Warn } from "../../services/kernel/ports/warn.ts";
import { mesh } from "../../services/kernel/queries/operations.ts";
import { Consumers } from "../../services/workflow/durable-streams/consumers.ts";
import { SIGN_OUT_PATH } from "../http/protocol.ts";
import { Line, pause } from "./line.ts";
import type { MeshApi, NodeApi } from "./mesh-api.ts";
import { remoteFacades } from "./remote-facades.ts";
import { remoteNode } from "./remote-node.ts";
import { remoteQueries } from "./remote-queries.ts";
import { remoteStream } from "./remote-stream.ts";
import { Wire } from "./wire.ts";

export type ConnectOptions = Readonly<{
  url: string;
  /** From `heddle tokens create`. A page of the host's own needs none, as it has a session. */
  token?: string | undefined;
  /** Node types that untyped handles check their edits against. */
  types?: readonly NodeType[];
  /** How long a call is sent again while the host is away. Subscriptions wait for ever. Default: 30 seconds. */
  retryForMs?: number;
  /** How long `close` lets a consumer finish the item in hand. Default: 20 seconds. */
  stopGraceMs?: number;
  /** Hears of trouble in a consumer. Default: a line on the console. */
  warn?: Warn;
}>;

export type Me = Readonly<{ id: string; name: string; isGlobalAdmin: boolean }>;

export interface RemoteMesh extends MeshApi {
  whoami(): Promise<Me>;
  /** Ends a browser's session. */
  signOut(): Promise<void>;
  /** Ends subscriptions, and lets consumers and calls under way finish. */
  close(): Promise<void>;
}

const HANDLES_MAX = 10_000;

/** A wrong address should not take as long to find out as a restart may take. */
const CONNECT_MS_MAX = 2_000;

const warnOnConsole: Warn = (what, error) => console.error(`heddle: ${what}: ${messageOf(error)}`);

/** Acts on a host as the token's user. Rejects with `Unauthenticated` or `Unavailable` if that cannot be done now. */
export async function connectMesh(options: ConnectOptions): Promise<RemoteMesh> {
  const { url, token, types = [], retryForMs = 30_000, stopGraceMs = 20_000, warn = warnOnConsole } = options;
  const line = new Line(url, token);
  await new Wire(line, Math.min(retryForMs, CONNECT_MS_MAX)).call(mesh.whoami, []);

  const wire = new Wire(line, retryForMs);
  const consumers = new Consumers();
  const typesByName = new Map(types.map((type) => [type.name, type]));
  const handles = new LRUCache<string, { type: NodeType | undefined; handle: NodeApi }>({ max: HANDLES_MAX });

  function node(typeOrPath: NodeType | string, typedPath = ""): NodeApi {
    const [type, path] = typeof typeOrPath === "string" ? [undefined, typeOrPath] : [typeOrPath, typedPath];
    const known = handles.get(path);
    if (known && known.type === type) return known.handle;
    const handle = remoteNode(wire, typesByName, parsePath(path), type);
    handles.set(path, { type, handle });
    return handle;
  }

  return {
    ...wire.methods<RemoteMesh>(mesh),
    ...remoteFacades(wire),
    ...remoteQueries(wire),
    node,
    durableStream: (owner, family) => remoteStream(wire, warn, consumers, owner, family),
    signOut: async () => void (await line.request(SIGN_OUT_PATH, "{}")),
    close: () => consumers.stop(pause, stopGraceMs).then(() => wire.close()),
  };
}
