import { z } from "zod";
import { ADMIN_PARTITION, parsePath } from "../../../domain/kernel/path.ts";
import type { PageRequest } from "../../../projections/kernel/page.ts";
import { call, live } from "../modules/operation.ts";
import { count, flag, json, node, pageOf, paging, path, text, texts } from "../modules/shapes.ts";
import { entry } from "./entries.ts";
import { causesOf, changesOf, eventsBy, historyOf, type Moment, stateAt, type WhyRequest } from "./history.ts";
import { revisions$ } from "./revisions.ts";
import { verify } from "./verify.ts";
import { describeChanges, describeEvent } from "./wording.ts";

/** `mesh.audit`. Anyone who can read a node now can read its whole history. */
export const audit = {
  /** A node's events, oldest first. */
  history: call("GET /audit/history", {
    summary: "List a node's events, oldest first",
    args: { path },
    options: paging,
    output: pageOf(entry),
    access: "checked inside",
    method:
      (caller) =>
      (node: string, request: PageRequest = {}) =>
        historyOf(caller, parsePath(node), request),
  }),

  /** Its history, with the values that each event changed. */
  changes: call("GET /audit/changes", {
    summary: "List a node's events, with the values that each changed",
    args: { path },
    options: paging,
    output: pageOf(entry.extend({ changes: z.array(json), stateFault: z.string().optional() })),
    access: "checked inside",
    method:
      (caller) =>
      (node: string, request: PageRequest = {}) =>
        changesOf(caller, parsePath(node), request),
    command: {
      usage: "history <node>",
      names: { path: "node" },
      print: describeChanges,
      whenEmpty: "It has no events.",
    },
  }),

  /**
   * Emits the node at each revision after `after`, and then at each new one. Default: start at the current revision.
   */
  revisions$: live("GET /audit/revisions", {
    summary: "Follow a node, or a job, through each of its revisions",
    args: { path },
    options: {
      after: count.min(-1).optional().describe("Start after this revision. Default: start at the current revision."),
    },
    output: z.object({ revision: count, node: node.nullable() }),
    access: "checked inside",
    position: "revision",
    method:
      ({ host, origin }) =>
      (node: string, { after }: Readonly<{ after?: number | undefined }> = {}) =>
        revisions$(host, origin, parsePath(node), after),
  }),

  /** Returns the node as it was at a revision or a time, or null if it did not exist then. */
  stateAt: call("GET /audit/state", {
    summary: "Read a node as it was at a revision or a time",
    args: { path },
    options: { revision: z.number().optional(), time: text.optional() },
    output: node.nullable(),
    access: "checked inside",
    method: (caller) => (node: string, moment: Moment) => stateAt(caller, parsePath(node), moment),
  }),

  /** Lists an event, by default the node's latest, then its cause, and so on back to the original request. */
  why: call("GET /audit/why", {
    summary: "Trace an event back through its causes",
    args: { path },
    options: { revision: z.number().optional(), ...paging },
    output: pageOf(entry).extend({ isWithheld: flag }),
    access: "checked inside",
    method:
      (caller) =>
      (node: string, request: WhyRequest = {}) =>
        causesOf(caller, parsePath(node), request),
  }),

  /**
   * Lists the events written by an identity or on its behalf, oldest first. This scans the log, so writes need no
   * index.
   */
  byActor: call("GET /audit/actor", {
    summary: "List the events that were written by an identity or on its behalf, oldest first",
    args: { actor: text.min(1).describe("The id of the user or service.") },
    options: paging,
    output: pageOf(entry),
    access: "checked inside",
    method:
      (caller) =>
      (actor: string, request: PageRequest = {}) =>
        eventsBy(caller, actor.normalize(), request),
    command: {
      usage: "audit actor <id>",
      names: { actor: "id" },
      print: describeEvent,
      whenEmpty: "This identity has no events that you can read.",
    },
  }),

  /**
   * Verifies the log. With an earlier digest, it also proves that no event up to then was changed, removed or
   * reordered.
   */
  verify: call("GET /audit/verification", {
    summary: "Verify the whole event log, optionally against an earlier digest",
    args: { digest: text.optional() },
    output: z.object({ ok: flag, events: count, digest: text, problems: texts }),
    access: () => ["All", ADMIN_PARTITION],
    method:
      ({ host }) =>
      (earlierDigest?: string) =>
        verify(host, earlierDigest),
  }),
};
