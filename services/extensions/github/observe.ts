import { type Fix, FixNode, fixIdOf, fixJobId, fixPath } from "../../../domain/extensions/bug-fix/fix.ts";
import { TRIAGE_PARTITION } from "../../../domain/extensions/github/connection.ts";
import { remarksOf, unanswered } from "../../../domain/extensions/github/discussion.ts";
import {
  DECISION_LABEL,
  type Facts,
  FIX_LABEL,
  type FixUnderWay,
  type Owner,
  type Pull,
} from "../../../domain/extensions/github/facts.ts";
import { artifactOf, type Subject } from "../../../domain/extensions/github/notice.ts";
import type { Mesh } from "../../kernel/public.ts";
import { OPERATED } from "./connections.ts";
import type { Tools } from "./steps.ts";

/** The facts about a subject, and the partition whose correlation map holds it. */
export type Observation = Readonly<{ facts: Facts; partition: string }>;

async function ownerOf({ mesh, connection }: Tools, subject: Subject, partition: string): Promise<Owner | undefined> {
  const job = (await mesh.correlations.get(artifactOf(connection.repository, subject), { partition }))?.owner?.job;
  if (job === undefined) return undefined;
  const { status, retries } = await mesh.jobs.at(job).get();
  return { job, status, retries };
}

async function ifUnderWay(mesh: Mesh, id: string): Promise<FixUnderWay | undefined> {
  const { status } = await mesh.jobs.at(`${OPERATED}/${fixJobId(id)}`).get();
  const { isSuperseded, checks = [] } = (await mesh.node(FixNode, fixPath(id)).get())?.content ?? {};
  return ["queued", "running", "parked"].includes(status) && !isSuperseded ? { id, checks } : undefined;
}

async function fixBehind(mesh: Mesh, { head, isFromFork }: Pull): Promise<Fix | undefined> {
  const id = isFromFork ? undefined : fixIdOf(head.branch);
  return id === undefined ? undefined : (await mesh.node(FixNode, fixPath(id)).get())?.content;
}

async function stateOfWork({ github }: Tools, pull: Pull, isOwn: boolean) {
  if (pull.state !== "open") return { checks: { isGreen: false, passed: [], red: [] }, redOnBase: [], findings: [] };
  const checks = await github.checks(pull.head.sha);
  const discussion = await github.discussion(pull.number);
  const remarks = remarksOf(discussion);
  const trusted = new Set<string>();
  for (const login of new Set(remarks.map(({ author }) => author)))
    if (await github.isTrusted(login)) trusted.add(login);
  const awaitsDecision = pull.isDraft && pull.labels.includes(DECISION_LABEL);
  return {
    checks,
    redOnBase: checks.red.length > 0 ? await github.redCheckNames(pull.base) : [],
    findings: unanswered(discussion, { sha: pull.head.sha, author: pull.author, isOwn, trusted }),
    discussedAt: remarks
      .filter((remark) => trusted.has(remark.author) || remark.author === pull.author)
      .map(({ at }) => at)
      .toSorted()
      .at(-1),
    decision: awaitsDecision ? ((await github.labelling(pull.number, DECISION_LABEL)) ?? 0) : undefined,
  };
}

/** Returns undefined if the subject has been deleted. */
export async function observe(tools: Tools, subject: Subject, lastFix?: string): Promise<Observation | undefined> {
  const { github, mesh, connection } = tools;
  const fixUnderWay = lastFix ? await ifUnderWay(mesh, lastFix) : undefined;
  const teams = connection.partition ?? TRIAGE_PARTITION;
  if (subject.kind === "main") {
    const head = await github.head();
    return { partition: teams, facts: { kind: "main", head, checks: await github.checks(head.sha), fixUnderWay } };
  }
  if (subject.kind === "issue") {
    const issue = await github.issue(subject.number);
    if (!issue) return undefined;
    const id = issue.labels.includes(FIX_LABEL) ? await github.labelling(issue.number, FIX_LABEL) : undefined;
    const request = id === undefined ? undefined : { id, base: await github.head() };
    const [isTrusted, owner] = [await github.isTrusted(issue.author), await ownerOf(tools, subject, teams)];
    return { partition: teams, facts: { kind: "issue", ...issue, isTrusted, request, owner, fixUnderWay } };
  }
  const pull = await github.pull(subject.number);
  if (!pull) return undefined;
  const own = await fixBehind(mesh, pull);
  const partition = own ? TRIAGE_PARTITION : teams;
  const facts: Facts = {
    kind: "pull",
    ...pull,
    ...(await stateOfWork(tools, pull, own !== undefined)),
    isTrusted: await github.isTrusted(pull.author),
    owner: await ownerOf(tools, subject, partition),
    fix: own && { pushed: own.pushed, isForIssue: own.issue !== undefined },
    fixUnderWay,
  };
  return { partition, facts };
}
