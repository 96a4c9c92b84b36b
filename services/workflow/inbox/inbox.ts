import { z } from "zod";
import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded } from "../../../domain/kernel/job/job.ts";
import { withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import { flag as flagKind, flagPath } from "../../../domain/workflow/flag/flag.ts";
import { type Question, question as questionKind } from "../../../domain/workflow/question/question.ts";
import { type Page, type PageRequest, pageOf as readPage } from "../../../projections/kernel/page.ts";
import { listInbox } from "../../../projections/workflow/inbox.ts";
import { asJson, copyOf } from "../../kernel/jobs/failures.ts";
import { type Caller, call } from "../../kernel/modules/operation.ts";
import { json, pageOf, paging, path, text, texts } from "../../kernel/modules/shapes.ts";
import type { Party } from "../approvals/approvals.ts";
import { describeItem } from "./describe.ts";
import { type InboxItem, itemsShown } from "./items.ts";

async function readQuestion({ host, origin }: Caller, question: string): Promise<Question> {
  const path = parsePath(question);
  const { state } = await host.streams.read(questionKind, path);
  await host.access.require(origin, "Read", path);
  if (!state) throw new HeddleError("NodeNotFound", `There is no question at ${path}.`);
  return copyOf(withoutRecord(state));
}

/** `mesh.inbox`: everything that is waiting for the caller. */
export const inbox = {
  /** Open questions, pending approvals and flags, in the order of their paths. */
  list: call("GET /inbox", {
    summary: "List the questions, approvals and flagged jobs that are waiting for you",
    options: paging,
    output: pageOf(z.object({ path, kind: z.enum(["question", "approval", "flag"]), since: text, offers: texts })),
    access: "checked inside",
    method:
      (party: Party) =>
      async (request: PageRequest = {}): Promise<Page<InboxItem>> => {
        const { host, origin } = party;
        if (!(await host.access.isActive(origin))) throw new AccessDeniedError(origin.actor, "Read", "an inbox");
        const visibility = await host.access.visibility(origin);
        const { items, next } = await host.readModels.query((sql) =>
          readPage(request, (window) => listInbox(sql, origin.actor, visibility, window)),
        );
        return { items: (await Promise.all(items.map((item) => itemsShown(party, item)))).flat(), next };
      },
    command: { usage: "inbox", isPersonal: true, print: describeItem, whenEmpty: "Nothing waits for you." },
  }),

  /** Returns a question, with its status and the JSON Schema of its answer. */
  question: call("GET /inbox/question", {
    summary: "Read a question",
    args: { path },
    output: z.object({ to: text, job: path, status: text }),
    access: "checked inside",
    method:
      (caller) =>
      (question: string): Promise<Question> =>
        readQuestion(caller, question),
  }),

  /** Answers a question. The first valid answer is final, and sending the same answer again has no effect. */
  answer: call("POST /inbox/answer", {
    summary: "Answer a question",
    args: { path, answer: json.optional() },
    access: "checked inside",
    isRepeatable: true,
    method:
      (caller) =>
      async (question: string, answer: unknown): Promise<void> => {
        const { streams } = caller.host;
        const { job, status } = await readQuestion(caller, question);
        const { state: asker } = await streams.read(jobKind, job);
        if (status === "open" && asker && hasEnded(asker)) {
          throw new HeddleError(
            "Conflict",
            "The job that asked this question has ended, so it no longer needs an answer.",
          );
        }
        const command = {
          type: "Answer",
          answer: asJson(answer, "An answer") ?? null,
          reads: caller.origin.reads?.entries,
        } as const;
        await streams.execute(questionKind, parsePath(question), command, caller.origin);
      },
  }),

  /** Removes a flagged job or artifact from the caller's inbox, until it has a new problem. */
  dismiss: call("POST /inbox/dismiss", {
    summary: "Remove a flagged job or artifact from your inbox",
    args: { path },
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (subject: string): Promise<void> => {
        const path = flagPath(parsePath(subject));
        const { state } = await host.streams.read(flagKind, path);
        await host.access.requireByRules(origin, "Read", path);
        if (state?.person !== origin.actor) throw new HeddleError("NodeNotFound", `${subject} is not flagged for you.`);
        await host.streams.execute(flagKind, path, { type: "Dismiss" }, origin);
      },
    command: {
      usage: "dismiss <node>",
      names: { path: "node" },
      isPersonal: true,
      print: (_, { path }) => `Dismissed ${path}.`,
      json: (_, { path }) => ({ path }),
    },
  }),
};
