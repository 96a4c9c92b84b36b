import type { ServerResponse } from "node:http";
import type { FastifyReply } from "fastify";
import { type Frame, HEARTBEAT_MS } from "./protocol.ts";

const BACKLOG_LENGTH_MAX = 256 * 1_024;

/** A reader that has taken nothing for this many heartbeats has vanished. */
const STALLED_BEATS_MAX = 4;

/** A response of server-sent events. Those of one turn of the event loop share a write. */
export class EventStream {
  readonly #response: ServerResponse;
  #pending = "";
  #onRoom: (() => void) | undefined;

  constructor(reply: FastifyReply) {
    const response = reply.hijack().raw;
    for (const [name, value] of Object.entries(reply.getHeaders())) if (value) response.setHeader(name, value);
    response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
    this.#response = response;
    let stalledBeats = 0;
    const heartbeat = setInterval(() => {
      if (!response.writableNeedDrain) this.#write(":\n\n");
      else if (++stalledBeats >= STALLED_BEATS_MAX) response.destroy();
    }, HEARTBEAT_MS);
    response.on("drain", () => {
      stalledBeats = 0;
      this.#flush();
    });
    this.onClose(() => clearInterval(heartbeat));
  }

  /** Its reader is behind, and whoever can wait should send no more until there is room. */
  get isFull(): boolean {
    return this.#pending.length + this.#response.writableLength > BACKLOG_LENGTH_MAX;
  }

  onRoom(callback: () => void): void {
    this.#onRoom = callback;
  }

  onClose(callback: () => void): void {
    if (this.#response.destroyed) callback();
    else this.#response.once("close", callback);
  }

  /** An `EventSource` sends the position back as Last-Event-ID when it reconnects. */
  send(frame: Frame, position?: number | string): void {
    this.#write(`${position === undefined ? "" : `id: ${position}\n`}data: ${JSON.stringify(frame)}\n\n`);
  }

  end(): void {
    if (!this.#response.writableEnded) this.#response.end(this.#pending);
    this.#pending = "";
  }

  #write(text: string): void {
    if (this.#pending === "") setImmediate(() => this.#flush());
    this.#pending += text;
  }

  #flush(): void {
    const text = this.#pending;
    this.#pending = "";
    if (this.#response.writableEnded || this.#response.destroyed) return;
    if (text !== "") this.#response.write(text);
    if (!this.#response.writableNeedDrain) this.#onRoom?.();
  }
}
