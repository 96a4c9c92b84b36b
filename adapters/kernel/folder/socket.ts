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

/** The secret stands in for file permissions on Windows, where a named pipe has none. */
type Note = Readonly<{ address: string; secret: string }>;

export type Line<Incoming, Outgoing> = Readonly<{
  /** Gives nothing once the other side has gone. */
  receive(): Promise<Incoming | undefined>;
  /** Resolves when the message has been handed to the system, and rejects if the other side has gone. */
  send(message: Outgoing): Promise<void>;
  hangUp(): void;
}>;

const SOCKET_PATH_BYTES_MAX = 100;
const CLOSE_GRACE_MS = 5_000;

const noteIn = (door: string): string => join(door, "address.json");

function lineOver<Incoming, Outgoing>(socket: Socket): Line<Incoming, Outgoing> {
  const reader = createInterface({ input: socket }).on("error", () => reader.close());
  const lines = reader[Symbol.asyncIterator]();
  socket.on("close", () => reader.close()).on("error", () => {}); // A break shows as the end of the line.
  return {
    // The last line of a peer that was killed may be cut short.
    receive: () =>
      lines
        .next()
        .then(({ done, value }) => (done ? undefined : JSON.parse(value)))
        .catch(() => undefined),
    send: (message) =>
      new Promise((resolve, reject) => {
        // readline would take these two for line ends.
        const line = JSON.stringify(message).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
        socket.write(`${line}\n`, (error) => (error ? reject(error) : resolve()));
      }),
    hangUp: () => socket.end(),
  };
}

async function newAddress(door: string): Promise<string> {
  if (process.platform === "win32") return `\\\\.\\pipe\\heddle-${randomUUID()}`;
  const beside = join(door, "socket");
  return Buffer.byteLength(beside) <= SOCKET_PATH_BYTES_MAX
    ? beside
    : join(await mkdtemp(join(tmpdir(), "heddle-")), "socket");
}

/** The caller holds the folder's lock, so whatever lies in the door is left over from a dead host. */
async function leaveNote(door: string): Promise<Note> {
  // Once `rm` has looked at a socket, Node 20 stops resolving the symbolic links that pnpm installs packages by.
  await Promise.allSettled([unlink(join(door, "socket"))]);
  await rm(door, { recursive: true, force: true });
  await mkdir(door, { mode: 0o700 });
  const note = { address: await newAddress(door), secret: randomUUID() };
  await writeFile(noteIn(door), JSON.stringify(note));
  return note;
}

export async function openDoor<Incoming, Outgoing>(
  door: string,
  serve: (line: Line<Incoming, Outgoing>) => Promise<void>,
) {
  // The note comes first: were it to fail on a full disk, a socket that listened already would keep the process alive.
  const note = await leaveNote(door).catch((error) => Promise.reject(unwritable(`The folder ${door}`, error)));
  const visits = new Map<Socket, Promise<unknown>>();
  const server = createServer((socket) => {
    const line = lineOver<Incoming, Outgoing>(socket);
    const visit = line
      .receive()
      .then((secret) => (secret === note.secret ? serve(line) : undefined))
      .then(line.hangUp, () => socket.destroy())
      .finally(() => visits.delete(socket));
    visits.set(socket, visit);
  });
  await once(server.listen(note.address), "listening");

  return {
    /** Lets short visits finish. */
    async close(): Promise<void> {
      server.close();
      await rm(door, { recursive: true, force: true });
      if (process.platform !== "win32") await rm(dirname(note.address), { recursive: true, force: true });
      await Promise.race([Promise.all(visits.values()), sleep(CLOSE_GRACE_MS, undefined, { ref: false })]);
      for (const socket of visits.keys()) socket.destroy();
    },
  };
}

/** Gives nothing if no host answers. */
export async function knock<Incoming, Outgoing>(door: string): Promise<Line<Incoming, Outgoing> | undefined> {
  try {
    const { address, secret }: Note = JSON.parse(await readFile(noteIn(door), "utf8"));
    const socket = connect(address);
    const line = lineOver<Incoming, Outgoing | string>(socket);
    await once(socket, "connect");
    await line.send(secret);
    return line;
  } catch {
    return undefined;
  }
}
