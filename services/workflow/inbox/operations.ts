import { z } from "zod";
import { usersOwn } from "../../kernel/jobs/operations.ts";
import { type Caller, call } from "../../kernel/modules/operation.ts";
import {
  approval,
  flag,
  json,
  pageOf,
  paging,
  partition,
  path,
  requestOptions,
  text,
  texts,
} from "../../kernel/modules/shapes.ts";
import type { ApprovalsHost } from "../approvals/host.ts";

export const inbox = {
  list: call("GET /inbox", {
    summary: "List the questions, approvals and flags that wait for the caller",
    options: paging,
    output: pageOf(z.object({ path, kind: z.enum(["question", "approval", "flag"]), since: text, offers: texts })),
    run: ({ mesh }, page) => mesh.inbox.list(page),
  }),
  question: call("GET /inbox/question", {
    summary: "Read a question",
    args: { path },
    output: z.object({ to: text, job: path, status: text }),
    run: ({ mesh }, { path }) => mesh.inbox.question(path),
  }),
  answer: call("POST /inbox/answer", {
    summary: "Answer a question",
    args: { path, answer: json.optional() },
    isRepeatable: true,
    run: ({ mesh }, { path, answer }) => mesh.inbox.answer(path, answer),
  }),
  dismiss: call("POST /inbox/dismiss", {
    summary: "Take a flagged job or artifact out of the caller's inbox",
    args: { path },
    run: ({ mesh }, { path }) => mesh.inbox.dismiss(path),
  }),
};

export const approvals = {
  request: call("POST /approvals", {
    byName: "activity",
    summary: "Request a governed activity that the host has loaded",
    args: { activity: text, input: json.optional() },
    options: requestOptions,
    output: approval,
    run: ({ mesh, host }: Caller<ApprovalsHost>, { activity, input, ...options }) =>
      mesh.approvals.request(usersOwn(host.requestable, "activity", activity), input as never, options),
  }),
  get: call("GET /approval", {
    summary: "Read an approval, with its preview and candidates",
    args: { path },
    output: approval,
    run: ({ mesh }, { path }) => mesh.approvals.get(path),
  }),
  pick: call("POST /approval/pick", {
    summary: "Say which candidates are asked to sign",
    args: { path, approvers: texts },
    output: approval,
    run: ({ mesh }, { path, approvers }) => mesh.approvals.pick(path, approvers),
  }),
  reauthenticate: call("POST /approval/reauthenticate", {
    summary: "Prove who you are, for one signature",
    args: { path, hash: text, proof: text },
    isRepeatable: true,
    isGuessable: true,
    run: ({ mesh }, { path, hash, proof }) => mesh.approvals.reauthenticate(path, hash, proof),
  }),
  sign: call("POST /approval/sign", {
    summary: "Sign an approval as it was read",
    args: { path, hash: text },
    output: approval,
    run: ({ mesh }, { path, hash }) => mesh.approvals.sign(path, hash),
  }),
  reject: call("POST /approval/reject", {
    summary: "Turn an approval down, or withdraw it",
    args: { path, reason: text.optional() },
    output: approval,
    run: ({ mesh }, { path, reason }) => mesh.approvals.reject(path, reason),
  }),
};

export const correlations = {
  get: call("GET /correlations", {
    summary: "Find the job that owns an outside artifact",
    args: { artifact: text },
    options: { partition },
    output: z.object({ path, artifact: text, hasPending: flag }).nullable(),
    run: ({ mesh }, { artifact, ...where }) => mesh.correlations.get(artifact, where),
  }),
  publish: call("POST /correlations/events", {
    summary: "Pass an artifact's event to its owner",
    args: { artifact: text, event: z.strictObject({ id: text, type: text, data: z.json().optional() }) },
    options: { partition },
    isRepeatable: true,
    run: ({ mesh }, { artifact, event, ...where }) => mesh.correlations.publish(artifact, event, where),
  }),
};
