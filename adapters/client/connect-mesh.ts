import { messageOf } from "../../domain/kernel/errors.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { aggregateFinder } from "../../services/kernel/aggregates/handle.ts";
import { followWith } from "../../services/kernel/changes/follow.ts";
import { MESH, SIGNATURES } from "../../services/kernel/modules/signature.ts";
import { moduleFinder } from "../../services/kernel/modules/typed-access.ts";
import { handleFinder } from "../../services/kernel/nodes/handles.ts";
import type { Warn } from "../../services/kernel/ports/warn.ts";
import { Consumers } from "../../services/workflow/durable-streams/consumers.ts";
import { SIGN_OUT_PATH } from "../http/protocol.ts";
import { HttpClient, pause } from "./http-client.ts";
import type { MeshApi } from "./mesh-api.ts";
import { remoteImport } from "./remote-import.ts";
import { remoteJobs } from "./remote-jobs.ts";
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

/** Their operations are those of the mesh itself, of a handle, or of the client. */
const NO_FACADES = [MESH, "api", "node", "job", "stream"];

/** A wrong address should not take as long to find out as a restart may take. */
const CONNECT_MS_MAX = 2_000;

const warnOnConsole: Warn = (what, error) => console.error(`heddle: ${what}: ${messageOf(error)}`);

/** Acts on a host as the token's user. Rejects with `Unauthenticated` or `Unavailable` if that cannot be done now. */
export async function connectMesh(options: ConnectOptions): Promise<RemoteMesh> {
  const { url, token, types = [], retryForMs = 30_000, stopGraceMs = 20_000, warn = warnOnConsole } = options;
  const http = new HttpClient(url, token);
  const first = new Wire(http, { [SIGNATURES]: { kind: "call", verb: "GET" } }, Math.min(retryForMs, CONNECT_MS_MAX));
  const wire = new Wire(http, await first.call(SIGNATURES, []), retryForMs);
  const consumers = new Consumers();
  const typesByName = new Map(types.map((type) => [type.name, type]));
  const facades = Object.fromEntries(
    [...wire.subjects].filter((name) => !NO_FACADES.includes(name)).map((name) => [name, wire.methods(name)]),
  );
  const plain = { ...facades, ...wire.methods<RemoteMesh>(MESH) };

  // Most methods follow from the host's operations. These take or give code: a definition, a handle, a callback.
  return {
    ...plain,
    ...remoteQueries(wire),
    changes: { ...plain.changes, follow: followWith(plain.changes) },
    aggregate: aggregateFinder(plain.aggregates),
    module: moduleFinder(plain),
    jobs: remoteJobs(wire),
    nodes: { ...plain.nodes, import: remoteImport(wire) },
    node: handleFinder((path, type) => remoteNode(wire, typesByName, path, type)),
    durableStream: (owner, family) => remoteStream(wire, warn, consumers, owner, family),
    signOut: async () => void (await http.request(SIGN_OUT_PATH, "{}")),
    close: () => consumers.stop(pause, stopGraceMs).then(() => wire.close()),
  };
}
