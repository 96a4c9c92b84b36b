import { FixNode, fixBranch, fixJobId, fixPath } from "../../../domain/extensions/bug-fix/fix.ts";
import type { Finding } from "../../../domain/extensions/finding/finding.ts";
import { TRIAGE_PARTITION } from "../../../domain/extensions/github/connection.ts";
import type { RedCheck } from "../../../domain/extensions/github/facts.ts";
import { artifactOf, type Subject } from "../../../domain/extensions/github/notice.ts";
import { storable } from "../../../domain/extensions/github/text.ts";
import type { Verdict } from "../../../domain/extensions/github/verdicts.ts";
import { derivedId, hasCode } from "../../kernel/public.ts";
import { fileFinding } from "../finding/findings.ts";
import type { Tools } from "./steps.ts";
import { deciding, fixing, lookAt, start, watching } from "./triage-jobs.ts";

export const SUPERSEDED = {
  key: "superseded",
  text: "Closed as superseded: the problem has been resolved in another way.",
};

/**
 * `isOpen` means that the action is not finished, and should be tried again. `fix` is the id of a fix that was started.
 */
type Acted = Readonly<{ isOpen?: boolean; fix?: string }> | undefined;

const TITLE_LENGTH_MAX = 200;
const TEXT_LENGTH_MAX = 20_000;

async function file({ mesh, connection }: Tools, { title, text, ...rest }: Finding): Promise<undefined> {
  const finding = {
    ...rest,
    title: storable(title.slice(0, TITLE_LENGTH_MAX)),
    text: storable(text.slice(0, TEXT_LENGTH_MAX)),
  };
  await fileFinding(mesh, finding, { partition: TRIAGE_PARTITION, person: connection.maintainer });
}

/** One platform failure breaks the same check on every pull request, so it is filed once per day. */
function routeBreak(tools: Tools, artifact: string, { name, log, startedAt }: RedCheck): Promise<undefined> {
  const { repository, platform } = tools.connection;
  return file(tools, {
    key: derivedId("platform", repository, name, startedAt.slice(0, "YYYY-MM-DD".length)),
    title: `The platform breaks ${name} in ${repository}`,
    text: `It was first seen on ${artifact}, and no change there can fix it.\n${log ?? "It has no log."}`,
    ...(platform.repository && { repository: platform.repository }),
  });
}

async function beginFix(
  tools: Tools,
  key: string,
  { lane, task, checks }: Extract<Verdict, { type: "fix" }>,
): Promise<Acted> {
  const { mesh, connection } = tools;
  const { repository } = connection;
  if (!connection.fixing)
    return file(tools, { key, title: `${repository} needs a fix: ${task.title}`, text: task.text });
  const id = key.slice(0, 12);
  const record = { repository, title: task.title, checks: [...checks], ...(task.issue && { issue: task.issue }) };
  await mesh
    .node(FixNode, fixPath(id))
    .createIfAbsent({ ...record, status: "working", rounds: [], tokens: 0, cost: 0 });
  await start(mesh, fixing(lane), { repository, id, task }, { id: fixJobId(id) });
  return { fix: id };
}

/** The fix job checks its record after opening a pull request, so either it or this function closes that. */
async function withdraw({ github, mesh }: Tools, fix: string): Promise<undefined> {
  await mesh.node(FixNode, fixPath(fix)).mergePatch({ isSuperseded: true });
  const pull = await github.pullFrom(fixBranch(fix));
  if (pull !== undefined) await github.close(pull, SUPERSEDED);
}

/** Each action is safe to repeat, as a crash may come before it is recorded. */
export async function act(tools: Tools, subject: Subject, partition: string, verdict: Verdict): Promise<Acted> {
  const { github, mesh, connection } = tools;
  const { repository } = connection;
  const artifact = artifactOf(repository, subject);
  const key = derivedId(connection.salt, artifact, verdict.key);
  switch (verdict.type) {
    case "rerun":
      if (await github.rerun(verdict.run, verdict.attempt)) return undefined;
      return routeBreak(tools, artifact, verdict.check);
    case "route platform break":
      return routeBreak(tools, artifact, verdict.check);
    case "fix":
      return beginFix(tools, key, verdict);
    case "withdraw fix":
      return withdraw(tools, verdict.fix);
    case "undraft":
      return { isOpen: !(await github.undraft(verdict.pull, verdict.sha)) };
    case "close as superseded":
      await github.close(verdict.pull, { key, text: `Closed as superseded by #${verdict.by}, which has been merged.` });
      return undefined;
    case "ask for a decision":
      await start(mesh, deciding, { repository, pull: verdict.pull, partition }, { id: `decision-${key}` });
      return undefined;
    case "watch owner":
      await start(mesh, watching, { repository, subject, owner: verdict.job }, { id: `watch-${key}` });
      return undefined;
    case "adopt": {
      const owner = mesh.jobs.at(verdict.owner.job);
      if ((await owner.get()).retries === verdict.owner.retries) await owner.retry();
      await lookAt(mesh, repository, subject, key);
      return undefined;
    }
    case "tell owner":
      // An artifact without an owner can reach its limit of pending events. That must not block the other actions.
      return mesh.correlations.publish(artifact, verdict.event, { partition }).then(
        () => undefined,
        (error) => (hasCode(error, "TooLarge") ? { isOpen: true } : Promise.reject(error)),
      );
  }
}
