import { type BaseOptions, type Credentials, EventStoreDBClient } from "@eventstore/db-client";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";

/** A connection string with its credentials split off, because the client prints the string in warnings and errors. */
export type Server = Readonly<{ url: string; credentials: Credentials | undefined }>;

/** The protected members of the client that are replaced or used below. Its version is pinned exactly. */
type Internals = {
  supports(): Promise<boolean>;
  handleError(): Promise<void>;
  resolveUri(): Promise<string>;
  callArguments(options: BaseOptions, callOptions?: object): unknown;
  getChannel(): Promise<{ close(): void }>;
};

const URL_PARTS = /^(esdb(?:\+discover)?:\/\/)(?:([^:@]*):(.*)@)?([^@]*)$/;

const malformedUrl = (): HeddleError =>
  new HeddleError(
    "InvalidArgument",
    "The EventStoreDB URL must look like esdb://[user:password@]host[:port][,host…][?key=value], " +
      "with the user and the password URL-encoded.",
  );

export function parseServer(connectionString: string): Server {
  const [, scheme, username, password, hosts] = URL_PARTS.exec(connectionString.trim()) ?? [];
  if (!scheme) throw malformedUrl();
  const url = scheme + hosts;
  if (username === undefined || password === undefined) return { url, credentials: undefined };
  try {
    return { url, credentials: { username: decodeURIComponent(username), password: decodeURIComponent(password) } };
  } catch {
    throw malformedUrl();
  }
}

/**
 * Creates a client that never replaces its channel. Every call carries the credentials and requires the leader. It
 * connects to `leader` (host:port) if that is given, and otherwise to the server that the URL names or discovers.
 */
export function createClient(
  { url, credentials }: Server,
  leader: string | undefined,
): Readonly<{ client: EventStoreDBClient; close(): void }> {
  const client = clientFor(url);
  const internals = client as unknown as Internals;

  // Turns off BatchAppend, so that appends use the Append call. The client's BatchAppend has no timeout, shares its
  // pending appends with every client in the process, and raises unhandled rejections when a connection is lost.
  internals.supports = async () => false;
  // The client's own reconnection closes the channel while calls are starting, and does not catch a failed discovery.
  // Both cause unhandled rejections, so we replace the whole client instead.
  internals.handleError = async () => {};
  if (leader) internals.resolveUri = async () => leader;
  // A follower node could return stale data, and decisions must not be based on that.
  const { callArguments } = internals;
  internals.callArguments = (options, callOptions) =>
    callArguments({ ...options, credentials, requiresLeader: true }, callOptions);

  // A failed discovery is reported by the first call.
  const channel = internals.getChannel().catch(() => undefined);
  // A call reaches the channel a few microtasks after it is made, and must not find it closed.
  return { client, close: () => void setImmediate(async () => (await channel)?.close()) };
}

function clientFor(url: string): EventStoreDBClient {
  try {
    return EventStoreDBClient.connectionString(url);
  } catch (error) {
    // A parse error quotes the connection string, and a mistyped string may still hold the password.
    if (typeof error === "object" && error !== null && "connectionString" in error) throw malformedUrl();
    throw new HeddleError("InvalidArgument", `The EventStoreDB URL cannot be used: ${messageOf(error)}`);
  }
}
