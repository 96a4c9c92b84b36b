import { z } from "zod";
import { isStorableText } from "../../kernel/json.ts";
import { wordsOf } from "../document/words.ts";
import { CONDITION_RULE, conditionOf, isPeriod } from "../fields/conditions.ts";

const text = z.string().min(1).max(1_000).refine(isStorableText, "It holds NUL or broken Unicode");

const period = z.string().refine(isPeriod, "Give a day, month or year, such as 2027-03-31, 2027-03 or 2027");

export const filtersSchema = z
  .object({
    /** Only documents that name this person. Give some or all of the words of the name, in any order. */
    person: text
      .refine((name) => wordsOf(name).length > 0, "A name must contain a letter or a digit")
      .describe("Only documents that name this person."),
    /** With `person`, that person must have this role. Without it, anyone in the document may have it. */
    role: text.describe(
      "Only documents in which someone has this role. If a person is given, that person must have it.",
    ),
    messageType: text.describe("Only documents of this message type."),
    /** Only documents dated in or after this day, month or year, such as 2027-03-31, 2027-03 or 2027. */
    since: period.describe(
      "Only documents dated in or after this day, month or year, such as 2027-03-31, 2027-03 or 2027.",
    ),
    /** Only documents dated in or before this day, month or year. */
    until: period.describe("Only documents dated in or before this day, month or year."),
    /** A prefix of a file's path, or a glob. The attachments of a matching file match too. */
    path: text.describe("Only documents whose path matches this prefix or glob, and their attachments."),
    /** Conditions on fields, such as `iban`, `number=R-17`, `date>=2027-03` or `total<99.50 EUR`. All must hold. */
    field: z
      .array(
        text.refine((filter) => conditionOf(filter) !== undefined, {
          error: ({ input }) => `"${input}" is not a condition. ${CONDITION_RULE}`,
        }),
      )
      .max(20)
      .readonly()
      .describe(
        "Only documents whose fields meet these conditions, such as number=R-17, date>=2027-03 or total<99.50.",
      ),
  })
  .partial();

/** Filters for searching and listing documents. A document must pass every filter that is given. */
export type DocumentFilters = Readonly<z.infer<typeof filtersSchema>>;

const WILDCARDS: Readonly<Record<string, string>> = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/**
 * A regular expression for the paths that a filter matches. A glob without a slash matches file names in any folder.
 */
export function pathPattern(filter: string): string {
  const path = filter.replace(/^\.\//, "").normalize();
  const pattern = path.replace(/\*\*\/?|[*?.+^$|\\(){}[\]]/g, (special) => WILDCARDS[special] ?? `\\${special}`);
  if (!/[*?]/.test(path)) return `^${pattern}`;
  return path.includes("/") ? `^${pattern}$` : `(^|/)${pattern}$`;
}
