import { filter, take } from "rxjs";
import { z } from "zod";
import { isAtRest } from "../../../domain/extensions/thread/thread.ts";
import { call, live } from "../../kernel/modules/operation.ts";
import { path, text } from "../../kernel/modules/shapes.ts";

const thread = z.object({ status: text, messages: z.array(z.object({ id: text, role: text, text })) });

const message = (method: "submit" | "recordFailure", route: string, summary: string) =>
  call(`POST /thread/${route}`, {
    summary,
    args: { path, text },
    options: { id: text.optional() },
    output: text,
    run: ({ mesh }, { path, text, ...options }) => mesh.threads[method](path, text, options),
  });

const command = (method: "markDone" | "reopen" | "cancel", route: string, summary: string) =>
  call(`POST /thread/${route}`, { summary, args: { path }, run: ({ mesh }, { path }) => mesh.threads[method](path) });

export const threads = {
  start: call("POST /threads", {
    summary: "Start a thread about a node, and get its path",
    args: { owner: path, text },
    options: { id: text.optional(), responder: text.optional() },
    output: path,
    run: ({ mesh }, { owner, text, ...options }) => mesh.threads.start(owner, text, options),
  }),
  submit: message("submit", "messages", "Add a message, and get its id"),
  recordFailure: message("recordFailure", "failures", "Add an error message, which starts no round"),
  resubmit: call("POST /thread/resubmit", {
    summary: "Cut off all that follows a message, and have it answered again",
    args: { path, messageId: text, text: text.optional() },
    run: ({ mesh }, { path, messageId, text }) => mesh.threads.resubmit(path, messageId, text),
  }),
  deleteFrom: call("DELETE /thread/messages", {
    summary: "Remove a message and all that follows it",
    args: { path, messageId: text },
    run: ({ mesh }, { path, messageId }) => mesh.threads.deleteFrom(path, messageId),
  }),
  markDone: command("markDone", "done", "Mark a thread as done"),
  reopen: command("reopen", "reopen", "Open a thread that is done"),
  cancel: command("cancel", "cancel", "Stop the round under way"),
  get: call("GET /thread", {
    summary: "Read a thread",
    args: { path },
    output: thread,
    run: ({ mesh }, { path }) => mesh.threads.get(path),
  }),
  changes$: live("GET /thread/changes", {
    summary: "Follow a thread",
    args: { path },
    output: thread,
    run: ({ mesh }, { path }) => mesh.threads.changes$(path),
  }),
  atRest: live("GET /thread/rest", {
    summary: "Wait until no round is under way or owed",
    args: { path },
    output: thread,
    isAwaited: true,
    run: ({ mesh }, { path }) => mesh.threads.changes$(path).pipe(filter(isAtRest), take(1)),
  }),
};
