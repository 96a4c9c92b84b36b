import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";
import type { ArtifactEvent } from "../../workflow/public.ts";
import type { Task } from "../bug-fix/fix.ts";
import { type Fault, faultOf, type Policy } from "./checks.ts";
import {
  type Facts,
  FIX_LABEL,
  type Head,
  type IssueFacts,
  type MainFacts,
  type Owner,
  type PullFacts,
  type RedCheck,
} from "./facts.ts";

export type Action =
  | {
      type: "rerun";
      why: "stale gate" | "lost runner" | "infrastructure";
      run: number;
      attempt: number;
      check: RedCheck;
    }
  | { type: "route platform break"; check: RedCheck }
  | { type: "fix"; lane: "express" | "babysitter"; task: Task; checks: readonly string[] }
  | { type: "close as superseded"; pull: number; by: number }
  | { type: "withdraw fix"; fix: string }
  | { type: "undraft"; pull: number; sha: string }
  | { type: "ask for a decision"; pull: number }
  /** Triages again when the owner job ends, because no webhook reports that. */
  | { type: "watch owner"; job: string }
  | { type: "adopt"; owner: Owner }
  | { type: "tell owner"; event: ArtifactEvent };

/** A verdict is carried out once for its key. */
export type Verdict = Readonly<Action & { key: string }>;

/** What triage remembers of one subject. */
export const Case = defineNodeType(
  "heddle.Case",
  z.object({ taken: z.array(z.object({ key: z.string(), type: z.string() })), fix: z.string().optional() }),
);

/** A runner that is lost this many times is treated as a platform problem. */
const RUN_ATTEMPTS_MAX = 4;
const FAILURES_REPORTED_MAX = 5;
const SUPERSEDED_MAX = 10;
/** Matches HTML comments and fenced code, where GitHub ignores its own keywords too. */
const COMMENTS_AND_CODE = /<!--.*?(?:-->|$)|```.*?(?:```|$)/gs;

type Given = Readonly<{ policy: Policy; taken: ReadonlySet<string> }>;

const when = (holds: unknown, verdict: Verdict): Verdict[] => (holds ? [verdict] : []);

const tell = (event: ArtifactEvent): Verdict => ({ type: "tell owner", key: event.id, event });

function rerunOf(check: RedCheck, fault: Fault, { taken }: Given, discussedAt = ""): Verdict[] {
  if (!check.run) return [];
  const { id: run, attempt } = check.run;
  const rerun = { type: "rerun", run, attempt, check } as const;
  if (fault === "gate")
    return when(check.startedAt < discussedAt, { ...rerun, why: "stale gate", key: `gate ${run}.${attempt}` });
  if (fault === "lost runner")
    return when(attempt < RUN_ATTEMPTS_MAX, { ...rerun, why: fault, key: `lost ${run}.${attempt}` });
  const key = `infrastructure ${run}.${attempt}`;
  const wasRunAgain = [...taken].some((one) => one !== key && one.startsWith(`infrastructure ${run}.`));
  return when(fault === "infrastructure" && !wasRunAgain, { ...rerun, why: "infrastructure", key });
}

/** `broken` are the checks that only a change to the code can fix. */
function judge(red: readonly RedCheck[], given: Given, discussedAt?: string) {
  const judged = red.map((check) => {
    const fault = faultOf(check, given.policy);
    return { check, fault, reruns: rerunOf(check, fault, given, discussedAt) };
  });
  const gates = judged.flatMap(({ fault, reruns }) => (fault === "gate" ? reruns : []));
  if (gates.length > 0) return { verdicts: gates, broken: [] };
  // A re-run repeats all that failed in its workflow run, so the rest of that run is judged afterwards.
  const again = new Map(judged.flatMap(({ check, reruns }) => reruns.map((one) => [check.run?.id, one] as const)));
  const settled = judged.filter(({ check, fault }) => fault !== "gate" && !again.has(check.run?.id));
  const breaks = settled.flatMap(({ check, fault }) =>
    when(fault !== "code" && !check.isForeign, { type: "route platform break", key: `platform ${check.id}`, check }),
  );
  const broken = settled.filter(({ fault }) => fault === "code").map(({ check }) => check);
  return { verdicts: [...again.values(), ...breaks], broken };
}

const reportOf = (broken: readonly RedCheck[]): string =>
  broken
    .slice(0, FAILURES_REPORTED_MAX)
    .map(({ name, log }) => `The check "${name}" has failed. Its log ends:\n${log ?? "(there is none)"}`)
    .join("\n\n");

function fixOf(red: readonly RedCheck[], base: Head, lane: "express" | "babysitter"): Verdict[] {
  const broken = red.filter(({ isForeign }) => !isForeign);
  const checks = broken.map(({ name }) => name).toSorted();
  const [first] = checks;
  if (first === undefined) return [];
  const task = { title: `${first} on ${base.branch}`, text: reportOf(broken), area: `check ${first}`, base };
  return [{ type: "fix", key: `fix ${base.sha}`, lane, task, checks }];
}

const withdrawal = ({ fixUnderWay: fix }: Facts): Verdict[] =>
  fix ? [{ type: "withdraw fix", key: `withdraw ${fix.id}`, fix: fix.id }] : [];

/** The failed checks must pass by name. A green commit is not enough, because a path filter may have skipped them. */
const isFixNeeded = ({ fixUnderWay, checks }: MainFacts | PullFacts): boolean =>
  fixUnderWay?.checks.some((name) => !checks.passed.includes(name)) ?? false;

function ofMain(facts: MainFacts, given: Given): Verdict[] {
  const { verdicts, broken } = judge(facts.checks.red, given);
  return isFixNeeded(facts) ? verdicts : [...verdicts, ...withdrawal(facts), ...fixOf(broken, facts.head, "express")];
}

const hasEnded = ({ owner }: IssueFacts | PullFacts): boolean =>
  owner !== undefined && ["succeeded", "failed", "cancelled"].includes(owner.status);

function ofIssue(facts: IssueFacts): Verdict[] {
  const { number, isOpen, isTrusted, author, title, text, labels, updatedAt, request } = facts;
  const data = { isOpen, isTrusted, author, title, labels: [...labels] };
  const news = when(!hasEnded(facts), tell({ id: `issue ${updatedAt} ${isOpen}`, type: "issue", data }));
  if (!isOpen) return [...news, ...withdrawal(facts)];
  if (!request || !isTrusted || facts.fixUnderWay) return news;
  const area = `issue ${labels.filter((label) => label !== FIX_LABEL).toSorted()}`;
  const task = { title, text, area, base: request.base, issue: number };
  return [...news, { type: "fix", key: `fix ${request.id}`, lane: "babysitter", task, checks: [] }];
}

function ofClosedPull(facts: PullFacts): Verdict[] {
  const { number: by, state, text, isTrusted, head } = facts;
  const said = text.replace(COMMENTS_AND_CODE, "\n");
  const named = state === "merged" && isTrusted ? [...said.matchAll(/^supersedes:? +#(\d{1,9})\b/gim)] : [];
  return [
    ...named
      .slice(0, SUPERSEDED_MAX)
      .map(([, pull]): Verdict => ({ type: "close as superseded", key: `supersede ${pull}`, pull: Number(pull), by })),
    ...withdrawal(facts),
    ...when(!hasEnded(facts), tell({ id: `${state} ${head.sha}`, type: state })),
  ];
}

function ofDraft({ number: pull, head: { sha }, checks, findings, decision, owner, fix }: PullFacts): Verdict[] {
  if (decision !== undefined) return [{ type: "ask for a decision", key: `decision ${decision}`, pull }];
  if (!owner || owner.status === "cancelled" || owner.status === "failed") return [];
  const isFinished = fix ? fix.pushed === sha : owner.status === "succeeded";
  return [
    ...when(owner.status !== "succeeded", { type: "watch owner", key: `watch ${owner.job}`, job: owner.job }),
    // This happens only once, so that a person can turn it back into a draft.
    ...when(isFinished && checks.isGreen && findings.length === 0, { type: "undraft", key: "undraft", pull, sha }),
  ];
}

function ofOpenPull(facts: PullFacts, given: Given): Verdict[] {
  const { head, checks, owner, fix } = facts;
  // Everything else is judged again once the owner is running and can receive events.
  if (facts.isDraft && owner?.status === "failed" && !given.taken.has("adopt"))
    return [{ type: "adopt", key: "adopt", owner }];
  const judged = judge(checks.red, given, facts.discussedAt);
  // A check that also fails on the base branch is fixed there, unless this pull request is that fix.
  const broken = judged.broken
    .filter(({ name }) => (fix && !fix.isForIssue) || !facts.redOnBase.includes(name))
    .filter(({ isForeign }) => !(fix && isForeign));
  const hasLiveOwner = fix !== undefined || (owner !== undefined && !hasEnded(facts));
  const mayFix = facts.isTrusted && !facts.isFromFork && !facts.isDraft && !hasLiveOwner && !isFixNeeded(facts);
  const red = { id: `red ${head.sha}`, type: "red", data: { sha: head.sha, text: reportOf(broken) } };
  return [
    ...judged.verdicts,
    ...(isFixNeeded(facts) ? [] : withdrawal(facts)),
    ...(mayFix ? fixOf(broken, head, "babysitter") : []),
    ...facts.findings.map((data) => tell({ id: data.id, type: "finding", data })),
    ...when(broken.length > 0 && (!hasEnded(facts) || !mayFix), tell(red)),
    ...when(
      checks.isGreen && !hasEnded(facts),
      tell({ id: `green ${head.sha}`, type: "green", data: { sha: head.sha } }),
    ),
    ...(facts.isDraft ? ofDraft(facts) : []),
  ];
}

function verdictsOn(facts: Facts, given: Given): Verdict[] {
  if (facts.kind === "main") return ofMain(facts, given);
  if (facts.kind === "issue") return ofIssue(facts);
  return facts.state === "open" ? ofOpenPull(facts, given) : ofClosedPull(facts);
}

/** Returns the actions that a subject needs now, in order, leaving out those already taken. */
export function triage(facts: Facts, takenKeys: readonly string[], policy: Policy): readonly Verdict[] {
  const taken = new Set(takenKeys);
  const byKey = new Map(verdictsOn(facts, { policy, taken }).map((verdict) => [verdict.key, verdict]));
  return [...byKey.values()].filter(({ key }) => !taken.has(key));
}
