import { z } from "zod";
import { FACT_KINDS } from "../../../domain/documents/persons/facts.ts";
import type { Page, PageRequest } from "../../../projections/kernel/page.ts";
import { call } from "../../kernel/modules/operation.ts";
import { count, pageOf, paging, partitionFilter, text, texts } from "../../kernel/modules/shapes.ts";
import { documentName, located } from "../shapes.ts";
import { mergePersons, splitPerson, undoDecision } from "./decisions.ts";
import { describeDecided, describeMention, describePerson, describeSummary } from "./describe.ts";
import {
  type Caller,
  getPerson,
  listMentions,
  listPersons,
  type PersonDecisionView,
  type PersonMention,
  type PersonSummary,
  type PersonsRequest,
  type PersonView,
} from "./persons.ts";

const id = text.describe("The id of the person, or of any of their mentions.");

const summary = z.object({ id: text, partition: text, name: text, names: texts, roles: texts, documentCount: count });

const mention = z.object({
  id: text,
  name: text,
  role: text,
  ...located,
  day: text,
  evidence: z.array(z.object({ kind: z.enum(FACT_KINDS), value: text })),
});

const decision = z.object({ id: text, kind: z.enum(["merge", "split"]), by: text, at: text, mentions: texts });

/** `mesh.persons` joins the mentions of one person across the documents that the caller may read. */
export const persons = {
  /** Lists persons by partition and surname. */
  list: call("GET /persons", {
    summary: "List the persons that the documents name",
    options: {
      partition: partitionFilter,
      name: text.optional().describe("Only persons who may have this name, such as Doe, J. Doe or Jane Doe."),
      document: documentName
        .optional()
        .describe("Only the persons in this document, named by its node, SHA-256 or file."),
      ...paging,
    },
    output: pageOf(summary),
    access: "checked inside",
    method:
      (caller: Caller) =>
      (request: PersonsRequest = {}): Promise<Page<PersonSummary>> =>
        listPersons(caller, request),
    command: { usage: "persons list", isPersonal: true, print: describeSummary, whenEmpty: "There are no persons." },
  }),

  /** Reads a person with their first 100 mentions, their merges and splits, and those who may be the same person. */
  get: call("GET /person", {
    summary: "Show a person's documents and roles, and who else may be the same person",
    args: { id },
    output: summary.extend({ mentions: z.array(mention), decisions: z.array(decision), suggestions: z.array(summary) }),
    access: "checked inside",
    method:
      (caller: Caller) =>
      (id: string): Promise<PersonView> =>
        getPerson(caller, id),
    command: { usage: "persons show <id>", isPersonal: true, print: describePerson },
  }),

  /** Lists all of a person's mentions, each with its document, role and evidence. */
  mentions: call("GET /person/mentions", {
    summary: "List every mention of a person, with its document, role and evidence",
    args: { id },
    options: paging,
    output: pageOf(mention),
    access: "checked inside",
    method:
      (caller: Caller) =>
      (id: string, request: PageRequest = {}): Promise<Page<PersonMention>> =>
        listMentions(caller, id, request),
    command: { usage: "persons mentions <id>", isPersonal: true, print: describeMention },
  }),

  /** Makes two persons one, whatever the evidence says. It needs Update on the documents of both ids. */
  merge: call("POST /persons/merges", {
    summary: "Make two persons one",
    args: { id, other: text.describe("The id of the other person.") },
    output: decision,
    access: "checked inside",
    method:
      (caller: Caller) =>
      (id: string, other: string): Promise<PersonDecisionView> =>
        mergePersons(caller, id, other),
    command: { usage: "persons merge <id> <other>", isPersonal: true, print: describeDecided },
  }),

  /** Makes one mention a person of its own, until it is merged. It needs Update on the mention's document. */
  split: call("POST /persons/splits", {
    summary: "Take one mention out of a person",
    args: { mention: text.describe("The id of the mention.") },
    output: decision,
    access: "checked inside",
    method:
      (caller: Caller) =>
      (mention: string): Promise<PersonDecisionView> =>
        splitPerson(caller, mention),
    command: { usage: "persons split <mention>", isPersonal: true, print: describeDecided },
  }),

  /** Undoes a merge or a split. It needs the same rights as making it. */
  undo: call("DELETE /persons/decision", {
    summary: "Undo a merge or a split",
    args: { decision: text.describe("The id of the merge or split.") },
    access: "checked inside",
    method:
      (caller: Caller) =>
      (decision: string): Promise<void> =>
        undoDecision(caller, decision),
    command: {
      usage: "persons undo <decision>",
      isPersonal: true,
      print: (_, { decision }) => `Undid ${decision}.`,
      json: (_, { decision }) => ({ undone: decision }),
    },
  }),
};
