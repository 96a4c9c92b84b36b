import { randomUUID } from "node:crypto";
import type { Observable } from "rxjs";
import { z } from "zod";
import { MESSAGE_LENGTH_MAX, type ThreadCommand, thread } from "../../../domain/extensions/thread/decider.ts";
import { isAtRest, type Thread, threadPath } from "../../../domain/extensions/thread/thread.ts";
import {
  awaited,
  type Caller,
  call,
  live,
  parseSegment,
  path,
  requireOwnerNotDeleted,
  requireRunner,
  StateReader,
  text,
} from "../../kernel/public.ts";
import { DEFAULT_RESPONDER, roundJobType } from "./responder.ts";

/** `id` is an idempotency key: a message with an id that the thread has seen is ignored. Default: a random id. */
type SendOptions = Readonly<{ id?: string | undefined }>;

type StartOptions = SendOptions & Readonly<{ responder?: string | undefined }>;

const message = text.min(1).max(MESSAGE_LENGTH_MAX);
const output = z.object({ status: text, messages: z.array(z.object({ id: text, role: text, text })) });
const mayWrite = ({ path }: Readonly<{ path: string }>) => ["Thread", path] as const;

const readerFor = (caller: Caller) => new StateReader(caller, thread);

async function send(caller: Caller, path: string, command: ThreadCommand): Promise<void> {
  await caller.host.streams.execute(thread, readerFor(caller).parsePath(path), command, caller.origin);
}

const addingMessage = (type: "Submit" | "RecordFailure", route: string, summary: string) =>
  call(`POST /thread/${route}`, {
    summary,
    args: { path, text: message },
    options: { id: text.regex(/^[^#].{0,199}$/, "Use up to 200 characters, and do not start with #.").optional() },
    output: text,
    access: mayWrite,
    method:
      (caller) =>
      async (path: string, text: string, { id = randomUUID() }: SendOptions = {}): Promise<string> => {
        await send(caller, path, { type, id, text });
        return id;
      },
  });

const settingStatus = (type: "MarkDone" | "Reopen" | "Cancel", route: string, summary: string) =>
  call(`POST /thread/${route}`, {
    summary,
    args: { path },
    access: mayWrite,
    method:
      (caller) =>
      (path: string): Promise<void> =>
        send(caller, path, { type }),
  });

/** `mesh.threads`. Each change is one write. */
export const threads = {
  /** Starts a thread about a node with a first message, and returns its path. `options.id` sets the thread's id. */
  start: call("POST /threads", {
    summary: "Start a thread about a node, and return its path",
    args: { owner: path, text: message },
    options: { id: text.optional(), responder: text.optional() },
    output: path,
    access: "checked inside",
    method:
      (caller) =>
      async (owner: string, text: string, options: StartOptions = {}): Promise<string> => {
        const { host, origin } = caller;
        const { id = randomUUID(), responder = DEFAULT_RESPONDER } = options;
        const path = readerFor(caller).parsePath(threadPath(owner, parseSegment(id, "thread's id")));
        const jobType = roundJobType(parseSegment(responder, "responder"));
        requireRunner(host, jobType, `the responder ${responder}. Pass it to openMesh in "responders"`);
        await host.access.require(origin, "Create", path);
        await requireOwnerNotDeleted(host, path);
        await host.access.require(origin, "Thread", path);
        await send(caller, path, { type: "Start", responder, id: randomUUID(), text });
        return path;
      },
  }),

  /** Adds a message, and returns its id. A message that is sent during a round is answered in the next round. */
  submit: addingMessage("Submit", "messages", "Add a message to a thread, and return its id"),

  /** Adds an error message, for example when a client could not deliver something. It starts no round. */
  recordFailure: addingMessage(
    "RecordFailure",
    "failures",
    "Add an error message to a thread, without asking for a response",
  ),

  /** Removes everything after a user's message, and requests a new response. `text`, if given, replaces the message. */
  resubmit: call("POST /thread/resubmit", {
    summary: "Remove everything after a message, and ask for a new response to it",
    args: { path, messageId: text, text: message.optional() },
    access: mayWrite,
    method:
      (caller) =>
      (path: string, messageId: string, text?: string): Promise<void> =>
        send(caller, path, { type: "Resubmit", id: messageId, text }),
  }),

  /** Removes a message and all that follows it. The thread's history keeps them. */
  deleteFrom: call("DELETE /thread/messages", {
    summary: "Remove a message and everything after it",
    args: { path, messageId: text },
    access: mayWrite,
    method:
      (caller) =>
      (path: string, messageId: string): Promise<void> =>
        send(caller, path, { type: "DeleteFrom", id: messageId }),
  }),

  /** Marks a thread as done. It accepts no more messages until it is reopened. */
  markDone: settingStatus("MarkDone", "done", "Mark a thread as done"),

  /** Reopens a thread that is marked as done. */
  reopen: settingStatus("Reopen", "reopen", "Reopen a thread that is marked as done"),

  /** Cancels the current round and its delegates. The partial response is kept. */
  cancel: settingStatus("Cancel", "cancel", "Cancel the response that is in progress"),

  /** Returns a thread with its messages. */
  get: call("GET /thread", {
    summary: "Read a thread",
    args: { path },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (path: string): Promise<Thread> =>
        readerFor(caller).get(path),
  }),

  /** Emits a thread now, and again after each change, including as a response streams in. */
  changes$: live("GET /thread/changes", {
    summary: "Follow a thread",
    args: { path },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (path: string): Observable<Thread> =>
        readerFor(caller).changes$(path),
  }),

  /** Waits until every message has been handled and no round is running, and returns the thread. */
  atRest: awaited("GET /thread/rest", {
    summary: "Wait until a thread has no response in progress or pending",
    args: { path },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (path: string): Observable<Thread> =>
        readerFor(caller).first$(path, isAtRest),
  }),
};
