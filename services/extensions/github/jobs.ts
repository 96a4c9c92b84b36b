import { TRIAGE_PARTITION, TRIAGE_SERVICE } from "../../../domain/extensions/github/connection.ts";
import type { Subject } from "../../../domain/extensions/github/notice.ts";
import { asTitle, quoted } from "../../../domain/extensions/github/text.ts";
import { Case, triage } from "../../../domain/extensions/github/verdicts.ts";
import type { Mesh } from "../../kernel/public.ts";
import { FixProcess } from "../bug-fix/fix-process.ts";
import type { OpenFixRunner } from "../bug-fix/ports.ts";
import { findingJob } from "../finding/findings.ts";
import { act } from "./act.ts";
import { connectionIn } from "./connections.ts";
import { decision, decisionJob } from "./decision.ts";
import { observe } from "./observe.ts";
import type { OpenGitHub } from "./ports.ts";
import { type StepsOn, stepsThrough } from "./steps.ts";
import { delivery, fixing, lookAt, triaging, watching } from "./triage-jobs.ts";

const VERDICTS_KEPT = 500;

const caseOf = (mesh: Mesh, repository: string, subject: Subject) =>
  mesh.node(Case, `${TRIAGE_PARTITION}/Cases/${repository}/${subject.kind === "main" ? "main" : subject.number}`);

const deliveryJob = (stepsOn: StepsOn) =>
  delivery.run((job, { repository, notice: { subjects, commit, since } }) =>
    stepsOn(job, repository)("hand out", async ({ github, mesh }) => {
      const look = (subject: Subject) => lookAt(mesh, repository, subject, job.path);
      for (const subject of subjects) await look(subject);
      for (const number of commit ? await github.openPullsAt(commit) : []) await look({ kind: "pull", number });
      for (const subject of since ? await github.changedSince(since) : []) await look(subject);
    }),
  );

const triageJob = (stepsOn: StepsOn) =>
  triaging.run(async (job, { repository, subject }) => {
    const step = stepsOn(job, repository);
    const memory = caseOf(job.mesh, repository, subject);
    const { verdicts, partition } = await step("judge", async (tools) => {
      const { taken = [], fix } = (await memory.get())?.content ?? {};
      const seen = await observe(tools, subject, fix);
      const keys = taken.map(({ key }) => key);
      return { verdicts: seen ? triage(seen.facts, keys, tools.connection) : [], partition: seen?.partition ?? "" };
    });
    for (const verdict of verdicts) {
      const { key, type } = verdict;
      await step(`${type}: ${key}`, async (tools) => {
        const { isOpen, fix } = (await act(tools, subject, partition, verdict)) ?? {};
        if (isOpen) return;
        await memory.createIfAbsent({ taken: [] });
        await memory.update((content) => {
          content.taken = [...content.taken.filter((one) => one.key !== key), { key, type }].slice(-VERDICTS_KEPT);
          if (fix) content.fix = fix;
        });
      });
    }
    return verdicts.map(({ type }) => type);
  });

const watchJob = (stepsOn: StepsOn) =>
  watching.run(async (job, { repository, subject, owner }) => {
    // An owner that fails is adopted, and may then finish.
    for (const ending of ["failed", "succeeded"]) {
      const statuses = [...new Set(["cancelled", "succeeded", ending])];
      await job.waitForAny(
        ending,
        statuses.map((status) => ({ node: owner, matches: { status } })),
      );
      await stepsOn(job, repository)(`look ${ending}`, ({ mesh, stepKey }) =>
        lookAt(mesh, repository, subject, stepKey),
      );
    }
  });

const findingsAsIssues = (stepsOn: StepsOn, triageMesh: () => Mesh) =>
  findingJob(async (job, { key, title, text, repository }) => {
    if (
      !repository ||
      !(await job.step("is connected", async () => !!(await connectionIn(triageMesh(), repository))))
    ) {
      return undefined;
    }
    const post = { key, text: `Heddle has found this:${quoted(text)}` };
    return stepsOn(job, repository, triageMesh())("open issue", ({ github }) => github.openIssue(asTitle(title), post));
  });

/** The jobs for triage, findings and bug fixes. No adapter is loaded until a repository is connected. */
export function triageJobs(as: (identity: string) => Mesh, openGitHub: OpenGitHub, openFixRunner: OpenFixRunner) {
  const stepsOn = stepsThrough(openGitHub);
  const fixJobs = (["express", "babysitter"] as const).map((lane) =>
    fixing(lane).run((job, input) => new FixProcess(job, stepsOn(job, input.repository), openFixRunner, input).run()),
  );
  return {
    governedActivities: [decision],
    jobs: [
      ...[deliveryJob, triageJob, watchJob, decisionJob].map((define) => define(stepsOn)),
      findingsAsIssues(stepsOn, () => as(TRIAGE_SERVICE)),
      ...fixJobs,
    ],
  };
}
