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

/** The options of `connectMesh`. */
export type ConnectOptions = Readonly<{
  /** The host's address, such as `http://127.0.0.1:7337`. */
  url: string;
  /** A token from `heddle tokens create`. A page that the host itself serves uses the browser's session instead. */
  token?: string | undefined;
  /** The node types against which handles without a type check their edits. */
  types?: readonly NodeType[];
  /** How long to retry a call while the host is unreachable. Subscriptions retry forever. Default: 30 seconds. */
  retryForMs?: number;
  /** How long `close` lets a consumer finish its current item. Default: 20 seconds. */
  stopGraceMs?: number;
  /** Receives the errors that occur in consumers. Default: prints them with `console.error`. */
  warn?: Warn;
}>;

/** The identity that a client acts as. */
export type Me = Readonly<{ id: string; name: string; isGlobalAdmin: boolean }>;

/** A mesh that reaches its host over HTTP. `connectMesh` returns one. */
export interface RemoteMesh extends MeshApi {
  /** Returns the identity that the token or session belongs to. */
  whoami(): Promise<Me>;
  /** Ends a browser's session. */
  signOut(): Promise<void>;
  /** Ends all subscriptions, and waits for consumers and pending calls to finish. */
  close(): Promise<void>;
}

/** These subjects get no property on the mesh. Their operations belong to the mesh itself, a handle or the client. */
const NO_FACADES = [MESH, "api", "node", "job", "stream"];

/** The first call gives up sooner than later ones, so that a wrong address is reported quickly. */
const CONNECT_MS_MAX = 2_000;

const warnOnConsole: Warn = (what, error) => console.error(`heddle: ${what}: ${messageOf(error)}`);

/**
 * Connects to a host over HTTP, and acts as the token's user. Rejects with `Unauthenticated` if the token is not valid,
 * and with `Unavailable` if the host cannot be reached.
 */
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

  // Most methods are generated from the host's operations. These take or return a definition, handle or callback.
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
