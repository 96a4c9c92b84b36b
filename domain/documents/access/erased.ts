import { executorType } from "../../workflow/approval/approval.ts";

// What a job has read of a document outlasts the erasure of that document in the log, so the job is shown to nobody.

/**
 * Heddle's own jobs keep no text of a document, unless they run a user's responder or governed activity. An approval
 * goes by the type of its executor. SQL reads this pattern too.
 */
export const KEEPS_NO_TEXT =
  "^heddle[.](?!round[.]|activity:(?!heddle[.]|documents[.]erase$|storage[.]provision-content-table$))";

const keepingNoText = new RegExp(KEEPS_NO_TEXT);

/** Of a job, an approval or a question. */
export const keepsNoText = ({ jobType, activity }: Readonly<{ jobType?: string; activity?: string }>): boolean =>
  keepingNoText.test(jobType ?? executorType(activity ?? ""));
