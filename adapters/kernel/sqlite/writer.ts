import { Worker } from "node:worker_threads";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { AppendResult, NewRecord } from "../../../services/kernel/ports/event-log.ts";
import { unwritable } from "../folder/unwritable.ts";
import { workerFile } from "../package-files.ts";
import { addGate, removeGate } from "./exit-gate.ts";
import { NO_POSITION, type Outcome, type Reply, type Request, type ThreadData, type Write } from "./writer-messages.ts";

/** A burst is sent in parts, so that the thread writes one part while the callers prepare the next. */
export const WRITES_PER_MESSAGE_MAX = 32;

const CONFLICT: AppendResult = { conflict: true };

export type WriterListener = Readonly<{
  /** Called when records are durable. They have consecutive positions that end with `lastPosition`. */
  stored(stream: string, firstRevision: number, records: readonly NewRecord[], lastPosition: number): void;
  /** Called when the thread has died, perhaps between a commit and its reply. */
  threadDied(): void;
}>;

type Waiting = Readonly<{
  write: Write;
  records: readonly NewRecord[];
  resolve(result: AppendResult): void;
  reject(error: HeddleError): void;
}>;

/** The host's side of the writer thread. The thread answers in order, and is replaced if it dies. */
export class Writer {
  readonly #file: string;
  readonly #listener: WriterListener;
  #worker: Worker | undefined;
  #unsent: Write[] = [];
  #waiting: Waiting[] = [];
  #onIdle: (() => void) | undefined;

  constructor(file: string, listener: WriterListener) {
    this.#file = file;
    this.#listener = listener;
    this.#start().unref();
  }

  append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<AppendResult> {
    const fields: string[] = [];
    for (const { id, type, metadata, data } of records) fields.push(id, type, metadata, data);
    return this.#submit([stream, expectedRevision, fields], records);
  }

  async truncate(stream: string, beforeRevision: number, shreds: boolean): Promise<void> {
    await this.#submit([stream, beforeRevision, shreds], []);
  }

  async close(): Promise<void> {
    if (this.#waiting.length > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
    const worker = this.#worker;
    if (!worker) return;
    worker.ref();
    worker.postMessage("close" satisfies Request);
    await new Promise((resolve) => worker.once("exit", resolve));
  }

  #submit(write: Write, records: readonly NewRecord[]): Promise<AppendResult> {
    return new Promise((resolve, reject) => {
      const worker = this.#worker ?? this.#start();
      if (this.#waiting.push({ write, records, resolve, reject }) === 1) worker.ref();
      const unsent = this.#unsent.push(write);
      if (unsent === WRITES_PER_MESSAGE_MAX) this.#send();
      // Waits until the promise callbacks that are ready have run, so that their writes join this message.
      else if (unsent === 1) process.nextTick(this.#send);
    });
  }

  readonly #send = (): void => {
    if (this.#unsent.length === 0) return;
    this.#worker?.postMessage(this.#unsent satisfies Request);
    this.#unsent = [];
  };

  #start(): Worker {
    const workerData: ThreadData = { file: this.#file, gate: addGate() };
    // A worker may reject the host's own flags, such as --input-type.
    const worker = new Worker(workerFile("kernel/sqlite/writer-thread.js"), { workerData, execArgv: [] });
    let cause: unknown = "it was stopped";
    worker.on("message", (reply: Reply) => this.#receive(reply));
    worker.on("error", (error) => (cause = error));
    worker.on("exit", () => {
      removeGate(workerData.gate);
      this.#handleExit(cause);
    });
    this.#worker = worker;
    return worker;
  }

  #receive(reply: Reply): void {
    if ("failed" in reply) {
      const code = reply.mayHaveLanded ? "UnknownOutcome" : "Unavailable";
      this.#reject(reply.failed, unwritable(`The event log ${this.#file}`, reply.reason, code));
      return;
    }
    for (const [index, waiting] of this.#take(reply.length).entries()) {
      this.#settle(waiting, reply[index] ?? NO_POSITION);
    }
  }

  #settle({ write, records, resolve }: Waiting, outcome: Outcome): void {
    resolve(outcome === NO_POSITION ? CONFLICT : { conflict: false, position: BigInt(Math.abs(outcome)) });
    if (outcome > 0) this.#listener.stored(write[0], write[1] + 1, records, outcome);
  }

  #handleExit(cause: unknown): void {
    this.#worker = undefined;
    this.#unsent = [];
    if (this.#waiting.length === 0) return;
    const message = `The thread that writes ${this.#file} died (${messageOf(cause)}). Resend the same records.`;
    this.#reject(this.#waiting.length, new HeddleError("UnknownOutcome", message, { cause }));
    this.#listener.threadDied();
  }

  #reject(count: number, error: HeddleError): void {
    for (const { reject } of this.#take(count)) reject(error);
  }

  #take(count: number): Waiting[] {
    const taken = this.#waiting.splice(0, count);
    if (this.#waiting.length === 0) {
      this.#worker?.unref();
      this.#onIdle?.();
    }
    return taken;
  }
}
