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

/** Markdown whose foreign parts are quoted. GitHub gets it once for its key. */
export type Post = Readonly<{ key: string; text: string }>;

/** One repository. GitHub has no idempotency keys, so each action first looks whether it has been done. None merges. */
export interface GitHub {
  remote(): Promise<Remote>;
  /** Of the default branch. */
  head(): Promise<Head>;
  /** Null if there is none, or no longer. */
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

  /** Runs the failed jobs of that attempt again. Gives false if GitHub will not. */
  rerun(run: number, attempt: number): Promise<boolean>;
  comment(number: number, post: Post, thread?: number): Promise<void>;
  /** Gives its address. */
  openIssue(title: string, post: Post): Promise<string>;
  openDraft(draft: Readonly<{ branch: string; base: string; title: string; text: string }>): Promise<number>;
  /** Only if its head is still that commit. Tells whether it is ready now. */
  undraft(pull: number, sha: string): Promise<boolean>;
  /** Says why, unless it is closed already. */
  close(pull: number, why: Post): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
}

export type OpenGitHub = (connection: Connection) => Promise<GitHub>;
