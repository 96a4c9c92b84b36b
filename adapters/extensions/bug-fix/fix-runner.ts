import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { NOTHING, spentOn } from "../../../domain/extensions/bug-fix/budget.ts";
import { agentPrompt, assessmentIn, reviewMessages } from "../../../domain/extensions/bug-fix/prompts.ts";
import type { Assignment, FixRunner, Work } from "../../../services/extensions/bug-fix/ports.ts";
import { streamChat, withoutThoughts } from "../../documents/public.ts";
import { messageOf } from "../../kernel/public.ts";
import { runAgent } from "./agent.ts";
import { changeIn, legibleDiff } from "./change.ts";
import { cleanRepository, fetchInto, git, gitLine } from "./git.ts";
import { MODEL_MS_MAX, openMeter } from "./meter.ts";
import { runConfined } from "./sandbox.ts";
import { inWorkspace } from "./workspace.ts";

async function implementIn(workspace: string, assignment: Assignment, data: string): Promise<Work> {
  const { brief, parent, remote, model, agent, secretFiles, charge, signal } = assignment;
  const [worktree, home] = [join(workspace, "worktree"), join(workspace, "home")];
  await Promise.all([mkdir(worktree), mkdir(home)]);
  await fetchInto(worktree, remote, parent);
  await git(worktree, ["checkout", "--quiet", "-b", "fix", "FETCH_HEAD"]);

  const meter = await openMeter(model, charge);
  const { PATH, LANG } = process.env;
  const env = {
    PATH,
    LANG,
    HOME: home,
    TMPDIR: home,
    OPENAI_BASE_URL: meter.url,
    OPENAI_API_KEY: meter.key,
    OPENAI_MODEL: model.model,
  };
  const timeout = AbortSignal.timeout(agent.agentTimeoutMs);
  const stop = AbortSignal.any([signal, meter.stopped, timeout]);
  const run = { folder: worktree, env, prompt: agentPrompt(brief), signal: stop };
  const sandbox = { worktree, home, port: meter.port, shown: agent.agentPaths ?? [], hidden: [data, ...secretFiles] };
  const ran =
    agent.confinement === "own"
      ? runAgent({ ...run, command: agent.agent })
      : runConfined(agent.agent, sandbox, run, meter.accept);
  await Promise.allSettled([ran]);
  const { outage } = await meter.close();
  const { exitCode, stdout: summary, stderr } = await ran;
  signal.throwIfAborted();
  // An outage does not show that the model is too weak, so retry the round instead of escalating.
  if (outage) throw outage;
  // If git rejects a file, reject the round. A retry would only produce the same file.
  const unread = (error: unknown) => ({ fault: `The change cannot be read: ${messageOf(error)}` });
  if (exitCode === 0) return { summary, ...(await changeIn(worktree, assignment).catch(unread)) };
  return {
    summary,
    fault: timeout.aborted ? "The agent ran out of time." : `The agent ended with ${exitCode}: ${stderr}`,
  };
}

/** `data` is the host's data folder. */
export const createFixRunner = (data: string): FixRunner => ({
  implement: (assignment) => inWorkspace(assignment.key, (workspace) => implementIn(workspace, assignment, data)),

  async review(model, brief, change, signal) {
    const diff = legibleDiff(change);
    // An older job's steps may hold a patch in git's binary format, which cannot be reviewed.
    if (diff.includes("\nGIT binary patch\n"))
      return { isApproved: false, reasons: "The change cannot be read.", spent: NOTHING };
    const messages = reviewMessages(brief, diff);
    const pieces: string[] = [];
    const endpoint = { ...model, timeoutMs: MODEL_MS_MAX };
    const usage = await streamChat(endpoint, { model: model.model, messages }, (text) => pieces.push(text), signal);
    const answer = pieces.join("");
    const spent = spentOn(model, {
      ...usage,
      inputLength: JSON.stringify(messages).length,
      outputLength: answer.length,
    });
    return { ...assessmentIn(withoutThoughts(answer)), spent };
  },

  push: ({ key, remote, branch, change: { parent, patch, madeAt }, message }) =>
    inWorkspace(key, async (workspace) => {
      const folder = await cleanRepository(workspace, remote, parent);
      await git(folder, ["apply", "--cached", "--whitespace=nowarn"], { input: Buffer.from(patch, "base64") });
      const env = Object.fromEntries(
        ["GIT_AUTHOR", "GIT_COMMITTER"].flatMap((who) => [
          [`${who}_NAME`, "Heddle"],
          [`${who}_EMAIL`, "heddle@localhost"],
          [`${who}_DATE`, madeAt],
        ]),
      );
      const tree = await gitLine(folder, ["write-tree"]);
      const commit = await gitLine(folder, ["commit-tree", "-p", "FETCH_HEAD", tree], { input: `${message}\n`, env });
      const ref = `refs/heads/${branch}`;
      const [present] = (await gitLine(folder, ["ls-remote", "--", remote.url, ref], { remote })).split("\t");
      if (present === commit) return commit;
      if (present && present !== parent) return null;
      await git(folder, ["push", "--quiet", "--", remote.url, `${commit}:${ref}`], { remote });
      return commit;
    }),
});
