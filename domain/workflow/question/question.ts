import { z } from "zod";
import { type Reads, readsOf, withReads } from "../../kernel/access/reads.ts";
import { type Decider, emit, notFound, nothing, refuse } from "../../kernel/decider.ts";
import type { Json, JsonObject } from "../../kernel/json.ts";
import { guarded, keepingRecord, type Recording } from "../../kernel/node/guarded.ts";
import type { NodeKind } from "../../kernel/node/node.ts";

export type Asked = Readonly<{
  /** The job that waits for the answer. */
  job: string;
  to: string;
  question: string;
  /** A JSON Schema, so that a host without the job's code can check an answer, and a console can draw a form. */
  schema: JsonObject;
  deadlineMs?: number | undefined;
}>;

export type Question = Asked &
  Readonly<{
    status: "open" | "answered" | "expired";
    answer?: Json | undefined;
    /** Why the previous answer was declined. */
    fault?: string | undefined;
  }>;

export type QuestionCommand =
  | { type: "Ask"; asked: Asked; reads?: Reads | undefined }
  | { type: "Answer"; answer: Json; reads?: Reads | undefined }
  /** Does nothing before the deadline. */
  | { type: "Expire" }
  /** The answer broke a rule that only the job's code can check, such as a refinement. */
  | { type: "Decline"; answer: Json | undefined; fault: string };

export type QuestionEvent =
  | { type: "QuestionAsked"; asked: Asked; reads?: Reads }
  | { type: "QuestionAnswered"; answer: Json; reads?: Reads }
  | { type: "AnswerDeclined"; fault: string }
  | { type: "QuestionExpired" };

/** A question is stored in its addressee's own partition, so they need no access to the job's partition. */
export const questionPath = (person: string, id: string): string => `${person}/_Question/${id}`;

export function answerFault(schema: JsonObject, answer: unknown): string | undefined {
  const { error } = z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema).safeParse(answer);
  return error && z.prettifyError(error);
}

function evolve(state: Question | null, event: QuestionEvent): Question | null {
  switch (event.type) {
    case "QuestionAsked":
      return { ...event.asked, status: "open" };
    case "QuestionAnswered":
      return state && { ...state, status: "answered", answer: event.answer, fault: undefined };
    case "AnswerDeclined":
      return state && { ...state, status: "open", answer: undefined, fault: event.fault };
    case "QuestionExpired":
      return state && { ...state, status: "expired" };
  }
}

type State = Question & Recording;

export const question: Decider<State, QuestionCommand, QuestionEvent> & NodeKind<State, QuestionEvent> = {
  category: "question",
  ...guarded({ nodeType: "Question", paths: /^[^/]+\/_Question\/[^/]+$/, evolveListed: evolve }),
  evolve: keepingRecord(evolve),

  decide(state, command, { path, actor, nowMs }) {
    if (command.type === "Ask")
      return state ? nothing : emit({ type: "QuestionAsked", asked: command.asked, reads: command.reads ?? [] });
    if (!state) return notFound(path);
    const isOverdue = nowMs >= (state.deadlineMs ?? Number.POSITIVE_INFINITY);
    if (command.type === "Expire")
      return state.status === "open" && isOverdue ? emit({ type: "QuestionExpired" }) : nothing;
    const isThatAnswer = state.status === "answered" && JSON.stringify(state.answer) === JSON.stringify(command.answer);
    if (command.type === "Decline")
      return isThatAnswer ? emit({ type: "AnswerDeclined", fault: command.fault }) : nothing;

    if (actor !== state.to) return refuse("AccessDenied", `Only ${state.to} may answer ${path}.`);
    if (isThatAnswer) return nothing;
    if (state.status === "answered")
      return refuse("Conflict", `${path} has already been answered, and the answer cannot be changed.`);
    if (state.status === "expired" || isOverdue) {
      return refuse("Conflict", `The deadline for answering ${path} has passed.`);
    }
    const fault = answerFault(state.schema, command.answer);
    if (fault) return refuse("ValidationFailed", `That answer does not fit the question.\n${fault}`);
    const reads = command.reads?.length ? withReads(readsOf(path, state), command.reads) : undefined;
    return emit({ type: "QuestionAnswered", answer: command.answer, ...(reads && { reads }) });
  },
};

/** Whether a path is that of a question, which a job has asked a person. */
export const isQuestion = (path: string): boolean => question.owns(path);
