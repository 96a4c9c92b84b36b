import { executorType } from "../../workflow/approval/approval.ts";

// What a job has read of a document stays in the log after the document is erased, so such a job is withheld from
// everyone.

/**
 * Matches the job types that keep no text of a document: Heddle's own, unless they run a user's responder or governed
 * activity. An approval is matched by the type of its executor. The pattern is also used in SQL.
 */
export const KEEPS_NO_TEXT =
  "^heddle[.](?!round[.]|activity:(?!heddle[.]|documents[.]erase$|storage[.]provision-content-table$))";

const keepingNoText = new RegExp(KEEPS_NO_TEXT);

/** Takes the content of a job, an approval or a question. */
export const keepsNoText = ({ jobType, activity }: Readonly<{ jobType?: string; activity?: string }>): boolean =>
  keepingNoText.test(jobType ?? executorType(activity ?? ""));
