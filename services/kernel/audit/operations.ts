import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { call, live } from "../modules/operation.ts";
import { count, flag, json, node, pageOf, paging, path, text, texts } from "../modules/shapes.ts";
import type { Moment } from "./audit.ts";
import { entry } from "./entries.ts";

function momentOf(revision: number | undefined, time: string | undefined): Moment {
  if (time !== undefined) return { time };
  if (revision !== undefined) return { revision };
  throw new HeddleError("InvalidArgument", "Give a revision or a time.");
}

export const audit = {
  history: call("GET /audit/history", {
    summary: "List a node's events, oldest first",
    args: { path },
    options: paging,
    output: pageOf(entry),
    run: ({ mesh }, { path, ...page }) => mesh.audit.history(path, page),
  }),
  changes: call("GET /audit/changes", {
    summary: "List a node's events, with the values that each changed",
    args: { path },
    options: paging,
    output: pageOf(entry.extend({ changes: z.array(json) })),
    run: ({ mesh }, { path, ...page }) => mesh.audit.changes(path, page),
  }),
  revisions$: live("GET /audit/revisions", {
    summary: "Follow a node, or a job, through each of its revisions",
    args: { path },
    options: { after: count.min(-1).optional().describe("A revision. Default: start from the present one.") },
    output: z.object({ revision: count, node: node.nullable() }),
    run: ({ mesh }, { path, after }) => mesh.audit.revisions$(path, { after }),
    position: "revision",
  }),
  stateAt: call("GET /audit/state", {
    summary: "Read a node as it was at a revision or a time",
    args: { path },
    options: { revision: z.number().optional(), time: text.optional() },
    output: node.nullable(),
    run: ({ mesh }, { path, revision, time }) => mesh.audit.stateAt(path, momentOf(revision, time)),
  }),
  why: call("GET /audit/why", {
    summary: "Trace an event back through its causes",
    args: { path },
    options: { revision: z.number().optional(), ...paging },
    output: pageOf(entry).extend({ isWithheld: flag }),
    run: ({ mesh }, { path, ...request }) => mesh.audit.why(path, request),
  }),
  byActor: call("GET /audit/actor", {
    summary: "List what someone did, or had done for them",
    args: { actor: text },
    options: paging,
    output: pageOf(entry),
    run: ({ mesh }, { actor, ...page }) => mesh.audit.byActor(actor, page),
  }),
  verify: call("GET /audit/verification", {
    summary: "Check the whole log, and against an earlier digest",
    args: { digest: text.optional() },
    output: z.object({ ok: flag, events: count, digest: text, problems: texts }),
    run: ({ mesh }, { digest }) => mesh.audit.verify(digest),
  }),
};
