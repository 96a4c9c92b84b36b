import { randomUUID } from "node:crypto";
import type { Observable } from "rxjs";
import { z } from "zod";
import { MESSAGE_LENGTH_MAX, type ThreadCommand, thread } from "../../../domain/extensions/thread/decider.ts";
import { isAtRest, type Thread, type ThreadEvent, threadPath } from "../../../domain/extensions/thread/thread.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { requireOwnerNotDeleted } from "../../kernel/nodes/create.ts";
import { requireRunner } from "../../kernel/processes/node-runs.ts";
import { StateReader } from "../../kernel/processes/state-reader.ts";
import { DEFAULT_RESPONDER, roundJobType } from "./responder.ts";

const textSchema = z.string().min(1).max(MESSAGE_LENGTH_MAX);
const idSchema = z.string().regex(/^[^#].{0,199}$/, "Use up to 200 characters, and do not start with #.");

const parseText = (text: string): string => parseArgument(textSchema, text, "A message");

/** Sending under an id that the thread has had does nothing, so a resend is safe. Default: a new id. */
type SendOptions = Readonly<{ id?: string | undefined }>;

/** `mesh.threads`. Each change is one write, and takes the permission Thread. */
export class Threads {
  readonly #host: Kernel;
  readonly #origin: Origin;
  readonly #reader: StateReader<Thread, ThreadEvent>;

  constructor(host: Kernel, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
    this.#reader = new StateReader(host, origin, thread);
  }

  /** Starts a thread about a node with its first message, and gives its path. `id` is the thread's. */
  async start(
    owner: string,
    text: string,
    { id = randomUUID(), responder = DEFAULT_RESPONDER }: SendOptions & { responder?: string | undefined } = {},
  ): Promise<string> {
    const path = this.#reader.parsePath(threadPath(owner, parseSegment(id, "thread's id")));
    const jobType = roundJobType(parseSegment(responder, "responder"));
    requireRunner(this.#host, jobType, `the responder ${responder}. Pass it to openMesh in "responders"`);
    await this.#host.access.require(this.#origin, "Create", path);
    await requireOwnerNotDeleted(this.#host, path);
    await this.#send(path, { type: "Start", responder, id: randomUUID(), text: parseText(text) });
    return path;
  }

  /** Gives the message's id. During a round, the message waits for the next one. */
  submit(path: string, text: string, options: SendOptions = {}): Promise<string> {
    return this.#add(path, "Submit", text, options);
  }

  /** Adds an error message, as when a client could not deliver something. It starts no round. */
  recordFailure(path: string, text: string, options: SendOptions = {}): Promise<string> {
    return this.#add(path, "RecordFailure", text, options);
  }

  /** Cuts off all that follows a user's message, and has it answered again, reworded if a text is given. */
  async resubmit(path: string, messageId: string, text?: string): Promise<void> {
    await this.#send(path, { type: "Resubmit", id: messageId, text: text === undefined ? text : parseText(text) });
  }

  /** Removes a message and all that follows it. The thread's history keeps them. */
  deleteFrom(path: string, messageId: string): Promise<void> {
    return this.#send(path, { type: "DeleteFrom", id: messageId });
  }

  markDone(path: string): Promise<void> {
    return this.#send(path, { type: "MarkDone" });
  }

  reopen(path: string): Promise<void> {
    return this.#send(path, { type: "Reopen" });
  }

  /** Sets `requestedStatus`. The round stops, with its delegates, and keeps what it has written. */
  cancel(path: string): Promise<void> {
    return this.#send(path, { type: "Cancel" });
  }

  get(path: string): Promise<Thread> {
    return this.#reader.get(path);
  }

  changes$(path: string): Observable<Thread> {
    return this.#reader.changes$(path);
  }

  /** Waits until no round is under way or owed. */
  atRest(path: string): Promise<Thread> {
    return this.#reader.until(path, isAtRest);
  }

  async #add(path: string, type: "Submit" | "RecordFailure", text: string, { id = randomUUID() }: SendOptions) {
    await this.#send(path, { type, id: parseArgument(idSchema, id, "A message's id"), text: parseText(text) });
    return id;
  }

  async #send(at: string, command: ThreadCommand): Promise<void> {
    const path = this.#reader.parsePath(at);
    await this.#host.access.require(this.#origin, "Thread", path);
    await this.#host.streams.execute(thread, path, command, this.#origin);
  }
}
