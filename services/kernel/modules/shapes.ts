import { z } from "zod";
import { JOB_STATUSES } from "../../../domain/kernel/job/job.ts";

// An input's schema gives its type, and leaves the finer rules to the facade, so that a refusal is the same from afar.
// An output's schema names the fields that a program can count on. There may be more.

export const text = z.string();
export const texts = z.array(text).readonly();
export const flag = z.boolean();
export const count = z.int();
export const json = z.unknown();

export const path = text.describe("A node's path, such as acme/claims/42.");
export const partition = text.optional().describe("A partition's name.");

export const paging = {
  after: text.optional().describe("The `next` of the page before."),
  limit: z.number().optional().describe("From 1 to 1,000."),
};

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: text.optional().describe("Absent on the last page.") });

export const authorship = { createdBy: text, createdAt: text, modifiedBy: text, modifiedAt: text };

export const node = z.object({
  path,
  id: text,
  namespace: text,
  nodeType: text,
  name: text.optional(),
  state: z.enum(["Transient", "Active", "Rejected"]),
  content: json,
  revision: count,
  ...authorship,
});

export const job = z.object({
  jobType: text,
  queue: text,
  status: z.enum(JOB_STATUSES),
  failure: z.object({ message: text, code: text.optional() }).optional(),
  isWithheld: flag.optional().describe("The caller cannot read all that it has read, and is shown no more of it."),
});

export const approval = z.object({
  path,
  status: text,
  requester: text,
  hash: text.describe("What a signer signs."),
  approvers: texts,
  candidates: texts,
});

export const requestOptions = { approvers: texts.optional(), id: text.optional() };

/** Any other reference would reach into the host's files, or into its own settings. */
export const sharedSecret = text.regex(
  /^env:HEDDLE_SECRET_\w+$/,
  "From afar, a secret is env:HEDDLE_SECRET_NAME, and never a file or the secret itself.",
);
