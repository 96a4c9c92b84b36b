import type { ServerResponse } from "node:http";
import type { FastifyReply } from "fastify";
import { type Frame, HEARTBEAT_MS } from "./protocol.ts";

const BACKLOG_LENGTH_MAX = 256 * 1_024;

/** A reader that has read nothing for this many heartbeats is treated as disconnected. */
const STALLED_HEARTBEATS_MAX = 4;

/** A response that consists of server-sent events. The events of one turn of the event loop share a write. */
export class EventStream {
  readonly #response: ServerResponse;
  #pending = "";
  #onDrain: (() => void) | undefined;

  constructor(reply: FastifyReply) {
    const response = reply.hijack().raw;
    for (const [name, value] of Object.entries(reply.getHeaders())) if (value) response.setHeader(name, value);
    response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
    this.#response = response;
    let stalledHeartbeats = 0;
    const heartbeat = setInterval(() => {
      if (!response.writableNeedDrain) this.#write(":\n\n");
      else if (++stalledHeartbeats >= STALLED_HEARTBEATS_MAX) response.destroy();
    }, HEARTBEAT_MS);
    response.on("drain", () => {
      stalledHeartbeats = 0;
      this.#flush();
    });
    this.onClose(() => clearInterval(heartbeat));
  }

  /** Whether the reader has fallen behind. Senders that can wait should then wait for `onDrain`. */
  get isFull(): boolean {
    return this.#pending.length + this.#response.writableLength > BACKLOG_LENGTH_MAX;
  }

  onDrain(callback: () => void): void {
    this.#onDrain = callback;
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
    if (!this.#response.writableNeedDrain) this.#onDrain?.();
  }
}
