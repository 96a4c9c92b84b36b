import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, unlink, writeFile } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { unwritable } from "./unwritable.ts";

// The local socket through which other processes of the same user reach a folder's host. Each message is a line of JSON.

/** The secret replaces file permissions on Windows, where a named pipe has none. */
type Endpoint = Readonly<{ address: string; secret: string }>;

export type Connection<Incoming, Outgoing> = Readonly<{
  /** Resolves to undefined once the other side has disconnected. */
  receive(): Promise<Incoming | undefined>;
  /** Resolves when the operating system has the message, and rejects if the other side has disconnected. */
  send(message: Outgoing): Promise<void>;
  close(): void;
}>;

const SOCKET_PATH_BYTES_MAX = 100;
const CLOSE_GRACE_MS = 5_000;

const endpointFileIn = (directory: string): string => join(directory, "address.json");

function connectionOver<Incoming, Outgoing>(socket: Socket): Connection<Incoming, Outgoing> {
  const reader = createInterface({ input: socket }).on("error", () => reader.close());
  const lines = reader[Symbol.asyncIterator]();
  socket.on("close", () => reader.close()).on("error", () => {}); // An error shows up as the end of the connection.
  return {
    // The last line of a peer that was killed may be cut short.
    receive: () =>
      lines
        .next()
        .then(({ done, value }) => (done ? undefined : JSON.parse(value)))
        .catch(() => undefined),
    send: (message) =>
      new Promise((resolve, reject) => {
        // readline would treat these two characters as line ends.
        const json = JSON.stringify(message).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
        socket.write(`${json}\n`, (error) => (error ? reject(error) : resolve()));
      }),
    close: () => socket.end(),
  };
}

async function newAddress(directory: string): Promise<string> {
  if (process.platform === "win32") return `\\\\.\\pipe\\heddle-${randomUUID()}`;
  const beside = join(directory, "socket");
  return Buffer.byteLength(beside) <= SOCKET_PATH_BYTES_MAX
    ? beside
    : join(await mkdtemp(join(tmpdir(), "heddle-")), "socket");
}

/** The caller holds the folder's lock, so anything in this directory is left over from a host that has died. */
async function publishAddress(directory: string): Promise<Endpoint> {
  // Unlinks the socket first: after `rm` has examined a socket, Node 20 stops resolving pnpm's symbolic links.
  await Promise.allSettled([unlink(join(directory, "socket"))]);
  await rm(directory, { recursive: true, force: true });
  await mkdir(directory, { mode: 0o700 });
  const endpoint = { address: await newAddress(directory), secret: randomUUID() };
  await writeFile(endpointFileIn(directory), JSON.stringify(endpoint));
  return endpoint;
}

export async function serveSocket<Incoming, Outgoing>(
  directory: string,
  serve: (connection: Connection<Incoming, Outgoing>) => Promise<void>,
) {
  // Publishes before listening. If this fails on a full disk, a listening socket would keep the process alive.
  const endpoint = await publishAddress(directory).catch((error) =>
    Promise.reject(unwritable(`The folder ${directory}`, error)),
  );
  const open = new Map<Socket, Promise<unknown>>();
  const server = createServer((socket) => {
    const connection = connectionOver<Incoming, Outgoing>(socket);
    const served = connection
      .receive()
      .then((secret) => (secret === endpoint.secret ? serve(connection) : undefined))
      .then(connection.close, () => socket.destroy())
      .finally(() => open.delete(socket));
    open.set(socket, served);
  });
  await once(server.listen(endpoint.address), "listening");

  return {
    /** Gives running commands a few seconds to finish. */
    async close(): Promise<void> {
      server.close();
      await rm(directory, { recursive: true, force: true });
      if (process.platform !== "win32") await rm(dirname(endpoint.address), { recursive: true, force: true });
      await Promise.race([Promise.all(open.values()), sleep(CLOSE_GRACE_MS, undefined, { ref: false })]);
      for (const socket of open.keys()) socket.destroy();
    },
  };
}

/** Resolves to undefined if no host answers. */
export async function connectToHost<Incoming, Outgoing>(
  directory: string,
): Promise<Connection<Incoming, Outgoing> | undefined> {
  try {
    const { address, secret }: Endpoint = JSON.parse(await readFile(endpointFileIn(directory), "utf8"));
    const socket = connect(address);
    const connection = connectionOver<Incoming, Outgoing | string>(socket);
    await once(socket, "connect");
    await connection.send(secret);
    return connection;
  } catch {
    return undefined;
  }
}
