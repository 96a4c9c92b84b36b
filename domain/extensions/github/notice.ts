import { z } from "zod";

/** What triage looks at. `main` is the default branch, whatever its name. */
export const subjectSchema = z.union([
  z.object({ kind: z.enum(["pull", "issue"]), number: z.int() }),
  z.object({ kind: z.literal("main") }),
]);
export type Subject = z.output<typeof subjectSchema>;

/** The subject's name as an artifact in the correlation map. */
export const artifactOf = (repository: string, subject: Subject): string =>
  subject.kind === "main" ? `${repository}@main` : `${repository}#${subject.number}`;

/**
 * The only part of a webhook delivery that is stored: what to look at. The current state is then read from GitHub, so
 * late, repeated or reordered payloads do no harm. `commit` selects the pull requests with that head, and `since`
 * selects everything that has changed since that time.
 */
export const noticeSchema = z.object({
  subjects: z.array(subjectSchema),
  commit: z.string().optional(),
  since: z.string().optional(),
});
export type Notice = z.output<typeof noticeSchema>;

const numbered = z.object({ number: z.int() });
const suite = z.object({ head_sha: z.string().max(64), head_branch: z.string().nullable() });

/** The few fields that are read from a webhook's payload. */
export const payloadSchema = z.object({
  action: z.string().optional(),
  repository: z.object({ full_name: z.string(), default_branch: z.string().optional() }).nullish(),
  issue: numbered.extend({ pull_request: z.unknown().optional() }).optional(),
  pull_request: numbered.optional(),
  check_run: z.object({ check_suite: suite.optional() }).nullish(),
  check_suite: suite.optional(),
  workflow_run: suite.nullish(),
});

/** To GitHub, a pull request is an issue too. */
export const subjectOf = ({ number, pull_request }: Readonly<{ number: number; pull_request?: unknown }>): Subject => ({
  kind: pull_request ? "pull" : "issue",
  number,
});

/** Uses only the signed payload, because the header that names the event is not signed. */
export function noticeOf(payload: z.output<typeof payloadSchema>): Notice | undefined {
  const { action, repository, issue, pull_request: pull } = payload;
  if (pull) return { subjects: [{ kind: "pull", number: pull.number }] };
  if (issue) return { subjects: [subjectOf(issue)] };
  const checked = payload.check_run?.check_suite ?? payload.check_suite ?? payload.workflow_run;
  if (!checked || action !== "completed") return undefined;
  // A payload lists no pull requests from forks, and a fork's branch may have the name of ours.
  return {
    subjects: checked.head_branch === repository?.default_branch ? [{ kind: "main" }] : [],
    commit: checked.head_sha,
  };
}
