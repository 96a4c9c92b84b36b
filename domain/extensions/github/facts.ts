import type { JobStatus } from "../../kernel/public.ts";

export const FIX_LABEL = "heddle:fix";
export const DECISION_LABEL = "needs-decision";

export type Head = Readonly<{ branch: string; sha: string }>;

export type RedCheck = Readonly<{
  id: number;
  name: string;
  startedAt: string;
  /** The end of its log. Null if GitHub has none. */
  log: string | null;
  /** Set only for GitHub Actions jobs, which are the only checks that can be re-run. */
  run?: Readonly<{ id: number; attempt: number; steps: number }> | undefined;
  /** True if an untrusted user may have triggered the check and controlled its log. */
  isForeign?: boolean;
}>;

/** A failed check is listed only after its workflow run has ended, because GitHub cannot re-run it before then. */
export type Checks = Readonly<{ isGreen: boolean; passed: readonly string[]; red: readonly RedCheck[] }>;

/** A reviewer's latest unanswered comment. If it has a `thread`, the reply goes there. */
export type ReviewFinding = Readonly<{ id: string; author: string; text: string; place?: string; thread?: number }>;

export type Pull = Readonly<{
  number: number;
  state: "open" | "merged" | "closed";
  isDraft: boolean;
  isFromFork: boolean;
  author: string;
  text: string;
  labels: readonly string[];
  head: Head;
  base: string;
}>;

export type Issue = Readonly<{
  number: number;
  isOpen: boolean;
  author: string;
  title: string;
  text: string;
  labels: readonly string[];
  updatedAt: string;
}>;

/** The subject's latest fix, if it is still running, with the names of the checks that it should fix. */
export type FixUnderWay = Readonly<{ id: string; checks: readonly string[] }>;

type WithFix = Readonly<{ fixUnderWay?: FixUnderWay | undefined }>;

export type MainFacts = WithFix & Readonly<{ kind: "main"; head: Head; checks: Checks }>;

export type IssueFacts = WithFix &
  Issue &
  Readonly<{
    kind: "issue";
    isTrusted: boolean;
    /** The id of the event that asked for a fix, and the commit from which one would start. */
    request?: Readonly<{ id: number; base: Head }> | undefined;
    owner?: Owner | undefined;
  }>;

export type Owner = Readonly<{ job: string; status: JobStatus; retries: number }>;

export type PullFacts = WithFix &
  Pull &
  Readonly<{
    kind: "pull";
    isTrusted: boolean;
    checks: Checks;
    redOnBase: readonly string[];
    /** Only those of trusted reviewers. */
    findings: readonly ReviewFinding[];
    /** When someone last reviewed or answered. */
    discussedAt?: string | undefined;
    /** The id of the event that asked for a decision. */
    decision?: number | undefined;
    owner?: Owner | undefined;
    /** Set if Heddle opened the pull request. `pushed` is the last commit that passed review. */
    fix?: Readonly<{ pushed?: string | undefined; isForIssue: boolean }> | undefined;
  }>;

export type Facts = MainFacts | IssueFacts | PullFacts;
