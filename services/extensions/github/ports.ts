import type { Connection } from "../../../domain/extensions/github/connection.ts";
import type { Discussion } from "../../../domain/extensions/github/discussion.ts";
import type { Checks, Head, Issue, Pull } from "../../../domain/extensions/github/facts.ts";
import type { Subject } from "../../../domain/extensions/github/notice.ts";
import { HeddleError } from "../../kernel/public.ts";

export class RateLimit extends HeddleError {
  readonly resetsInMs: number;

  constructor(resetsInMs: number) {
    super("RateLimited", `GitHub's rate limit resets in ${Math.ceil(resetsInMs / 1_000)} s.`);
    this.resetsInMs = resetsInMs;
  }
}

/** Where git fetches and pushes. An app's token may expire while an agent works, so it is asked for at each use. */
export type Remote = Readonly<{ url: string; token(): Promise<string> }>;

/** Markdown in which untrusted text is already quoted. It is posted once per key. */
export type Post = Readonly<{ key: string; text: string }>;

/**
 * One repository. GitHub has no idempotency keys, so each action first checks whether it has already been done. There
 * is deliberately no way to merge.
 */
export interface GitHub {
  remote(): Promise<Remote>;
  /** The head of the default branch. */
  head(): Promise<Head>;
  /** Returns null if the issue does not exist or was deleted. */
  issue(number: number): Promise<Issue | null>;
  pull(number: number): Promise<Pull | null>;
  openPullsAt(sha: string): Promise<readonly number[]>;
  changedSince(time: string): Promise<readonly Subject[]>;
  pullFrom(branch: string): Promise<number | undefined>;
  checks(sha: string): Promise<Checks>;
  redCheckNames(branch: string): Promise<readonly string[]>;
  discussion(pull: number): Promise<Discussion>;
  /** The id of the event that last put the label on. */
  labelling(number: number, label: string): Promise<number | undefined>;
  isTrusted(login: string): Promise<boolean>;

  /** Runs the failed jobs of that attempt again. Returns false if GitHub refuses. */
  rerun(run: number, attempt: number): Promise<boolean>;
  comment(number: number, post: Post, thread?: number): Promise<void>;
  /** Returns the issue's URL. */
  openIssue(title: string, post: Post): Promise<string>;
  openDraft(draft: Readonly<{ branch: string; base: string; title: string; text: string }>): Promise<number>;
  /** Marks a draft as ready for review if its head is still `sha`. Returns whether it is now ready. */
  undraft(pull: number, sha: string): Promise<boolean>;
  /** Closes a pull request with a comment, unless it is already closed. */
  close(pull: number, why: Post): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
}

export type OpenGitHub = (connection: Connection) => Promise<GitHub>;
