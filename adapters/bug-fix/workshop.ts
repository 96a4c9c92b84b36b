import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { spentOn } from "../../domain/bug-fix/budget.ts";
import { agentPrompt, assessmentIn, reviewMessages } from "../../domain/bug-fix/prompts.ts";
import type { Assignment, Work, Workshop } from "../../services/bug-fix/ports.ts";
import { messageOf } from "../../services/public.ts";
import { streamChat, withoutThoughts } from "../remote-models/chat.ts";
import { runAgent } from "./agent.ts";
import { cleanRepository, fetchInto, git, gitLine } from "./git.ts";
import { MODEL_MS_MAX, openMeter } from "./meter.ts";

/** More than a reviewer can take in, and well under what a step can store. */
const PATCH_BYTES_MAX = 300_000;

const removeFolder = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** A private folder for one step. What a killed host has left is removed when that step runs again. */
async function onBench<Result>(key: string, work: (bench: string) => Promise<Result>): Promise<Result> {
  const place = join(tmpdir(), `heddle-fix-${key}`);
  await removeFolder(place);
  await mkdir(place, { mode: 0o700 });
  return work(await mkdtemp(join(place, "bench-"))).finally(() => removeFolder(place));
}

/** Git would look into a nested repository, and obey its configuration. */
async function removeRepositoriesIn(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.name.toLowerCase() === ".git") await removeFolder(join(folder, entry.name));
    else if (entry.isDirectory()) await removeRepositoriesIn(join(folder, entry.name));
  }
}

/** Only the files count. They are read into a clean repository, so nothing that the agent has left in its own can run. */
async function changeIn(worktree: string, { remote, parent }: Assignment): Promise<Pick<Work, "change" | "fault">> {
  await removeRepositoriesIn(worktree);
  const folder = await cleanRepository(dirname(worktree), remote, parent);
  await git(folder, ["add", "--all"], { env: { GIT_WORK_TREE: worktree } });
  const diff = (...more: string[]) => git(folder, ["diff-index", "--cached", ...more]);
  // A workflow on a branch of the repository itself runs with the repository's secrets.
  if ((await diff("--name-only", "FETCH_HEAD", "--", ":(icase).github")).length > 0)
    return { fault: "The change touches .github." };
  const patch = await diff("--binary", "FETCH_HEAD");
  if (patch.length > PATCH_BYTES_MAX) return { fault: `The change is larger than ${PATCH_BYTES_MAX} bytes.` };
  return patch.length === 0
    ? {}
    : { change: { parent, patch: patch.toString("base64"), madeAt: new Date().toISOString() } };
}

async function implementIn(bench: string, assignment: Assignment): Promise<Work> {
  const { brief, parent, remote, model, agent, charge, signal } = assignment;
  const [worktree, home] = [join(bench, "worktree"), join(bench, "home")];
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
  const ran = runAgent({ command: agent.agent, folder: worktree, env, prompt: agentPrompt(brief), signal: stop });
  await Promise.allSettled([ran]);
  const { outage } = await meter.close();
  const { exitCode, said: summary, complained } = await ran;
  signal.throwIfAborted();
  // A model that is down says nothing about its rung. So the round runs again.
  if (outage) throw outage;
  // Git refuses some files, and the agent would only leave the same ones again.
  const unread = (error: unknown) => ({ fault: `The change cannot be read: ${messageOf(error)}` });
  if (exitCode === 0) return { summary, ...(await changeIn(worktree, assignment).catch(unread)) };
  return {
    summary,
    fault: timeout.aborted ? "The agent ran out of time." : `The agent ended with ${exitCode}: ${complained}`,
  };
}

export const workshop: Workshop = {
  implement: (assignment) => onBench(assignment.key, (bench) => implementIn(bench, assignment)),

  async review(model, brief, { patch }, signal) {
    const messages = reviewMessages(brief, Buffer.from(patch, "base64").toString());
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
    onBench(key, async (bench) => {
      const folder = await cleanRepository(bench, remote, parent);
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
};
