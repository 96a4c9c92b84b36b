import { z } from "zod";
import { JOB_STATUSES } from "../../../domain/kernel/job/job.ts";

// An input schema checks only types. The method checks the finer rules, so that local and remote callers get the same
// errors. An output schema lists the fields that a program can rely on, and a response may have more.

/** The schema of a string field. */
export const text = z.string();
export const texts = z.array(text).readonly();
export const flag = z.boolean();
/** The schema of a whole number. */
export const count = z.int();
/** The schema of a field that accepts any value. */
export const json = z.unknown();

/** The schema of a field that holds a node's path. */
export const path = text.describe("The node's path, such as acme/claims/42.");
export const partition = text.optional().describe("The partition. Default: default.");
export const partitionFilter = text.optional().describe("Only this partition. Default: all that you can read.");

/** The options `after` and `limit`, for an operation that returns pages. */
export const paging = {
  after: text.optional().describe("The `next` value of the previous page."),
  limit: z.number().optional().describe("The maximum number of items, from 1 to 1,000."),
};

/** Returns the schema of one page of these items. */
export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({
    items: z.array(item),
    next: text.optional().describe("Pass this as `after` to get the next page. The last page has none."),
  });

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
  isWithheld: flag
    .optional()
    .describe("True if the job's content is hidden, because the caller cannot read everything that the job has read."),
});

export const approval = z.object({
  path,
  status: text,
  requester: text,
  hash: text.describe("The hash of the request, which an approver passes when signing."),
  approvers: texts,
  candidates: texts,
});

export const requestOptions = {
  approvers: texts.optional().describe("The users to ask for approval."),
  id: text.optional(),
};

/** A secret reference that remote callers may use. Any other could read the host's files or its own settings. */
export const sharedSecret = text.regex(
  /^env:HEDDLE_SECRET_\w+$/,
  "A remote caller must give a secret as env:HEDDLE_SECRET_NAME, never as a file or as the secret itself.",
);
