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
  /** Only a job of GitHub Actions has one, and only that can be run again. */
  run?: Readonly<{ id: number; attempt: number; steps: number }> | undefined;
  /** A stranger may have caused it, and chosen what its log says. */
  isForeign?: boolean;
}>;

/** A red check is listed once its workflow run has ended, since GitHub runs nothing again before that. */
export type Checks = Readonly<{ isGreen: boolean; passed: readonly string[]; red: readonly RedCheck[] }>;

/** What a reviewer said last, with no answer yet. One in a `thread` is answered there. */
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

/** The latest fix that was begun for a subject, unless it has ended, with the names of the checks that it mends. */
export type FixUnderWay = Readonly<{ id: string; checks: readonly string[] }>;

type Mended = Readonly<{ fixUnderWay?: FixUnderWay | undefined }>;

export type MainFacts = Mended & Readonly<{ kind: "main"; head: Head; checks: Checks }>;

export type IssueFacts = Mended &
  Issue &
  Readonly<{
    kind: "issue";
    isTrusted: boolean;
    /** The id of the event that asked for a fix, and the commit from which one would start. */
    request?: Readonly<{ id: number; base: Head }> | undefined;
    owner?: Owner | undefined;
  }>;

export type Owner = Readonly<{ job: string; status: JobStatus; retries: number }>;

export type PullFacts = Mended &
  Pull &
  Readonly<{
    kind: "pull";
    isTrusted: boolean;
    checks: Checks;
    redOnBase: readonly string[];
    /** Of trusted reviewers alone. */
    findings: readonly ReviewFinding[];
    /** When someone last reviewed or answered. */
    discussedAt?: string | undefined;
    /** The id of the event that asked for a decision. */
    decision?: number | undefined;
    owner?: Owner | undefined;
    /** Set if it is Heddle's own. `pushed` is the commit that passed review last. */
    fix?: Readonly<{ pushed?: string | undefined; isForIssue: boolean }> | undefined;
  }>;

export type Facts = MainFacts | IssueFacts | PullFacts;
