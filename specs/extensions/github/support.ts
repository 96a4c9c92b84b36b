import { createRequire } from "node:module";
import { join } from "node:path";
import { pino } from "pino";
import { sandboxObstacle } from "../../../adapters/extensions/bug-fix/sandbox.ts";
import { GitHubDouble } from "../../../adapters/extensions/spec-kit/github/double.ts";
import { ManualClock } from "../../../adapters/kernel/manual-clock.ts";
import { workerFile } from "../../../adapters/kernel/package-files.ts";
import { connectRepository } from "../../../adapters/sdk/index.ts";
import { all, install } from "../../support/installation.ts";
import { afterwards, scratchFolder, until, writeFiles } from "../../support/scratch.ts";

/** Payloads that GitHub has really sent, by event. */
export const examples: Record<string, any[]> = Object.fromEntries(
  createRequire(import.meta.url)("@octokit/webhooks-examples").map(({ name, examples }) => [name, examples]),
);

export const hasSandbox = (await sandboxObstacle()) === undefined;

/** One serving host for a whole file. Each test connects a repository of its own. */
export async function openHost(options = {}) {
  const heddle = await install();
  const clock = new ManualClock();
  const mesh = await heddle.open({ clock, ...options });
  const { url } = await mesh.serve({ port: 0, log: pino({ enabled: false }) });
  // A job may still wake after its test, so the doubles last as long as the host.
  const [root, doubles] = [scratchFolder(), []];
  afterwards(() => Promise.all(doubles.map((double) => double.stop())));

  const jobs = (filter = {}) => all((after) => mesh.jobs.list({ partition: "Triage", after, ...filter }));

  async function repository(settings: (double: GitHubDouble) => object = () => ({})) {
    const folder = join(root, `${doubles.length}`);
    const github = await new GitHubDouble(`acme/site-${doubles.length}`, join(folder, "git")).start();
    doubles.push(Object.assign(github, { folder }));
    github.payloads = Object.fromEntries(Object.entries(examples).map(([event, [first]]) => [event, first]));
    github.commit("main", { "README.md": "A site\n" });
    writeFiles(folder, { token: github.token, secret: github.hooks.secret });
    const connection = {
      repository: github.name,
      apiUrl: github.url,
      auth: { token: `file:${folder}/token` },
      webhookSecret: `file:${folder}/secret`,
      ...settings(github),
    };
    await connectRepository(mesh, connection);
    afterwards(() => github.hooks.sent);
    github.hooks.url = `${url}/webhooks/github`;
    return Object.assign(github, { connection });
  }

  /** Resolves when triage has finished handling every delivery so far. */
  const rest = (github: GitHubDouble) =>
    until(async () => {
      const { sent } = github.hooks;
      await sent;
      const busy = await jobs({ statuses: ["queued", "running"] });
      const failing = busy.find(({ failure }) => failure);
      if (failing) throw new Error(`${failing.jobType}: ${failing.failure.message}`);
      return busy.length === 0 && sent === github.hooks.sent;
    });

  const inboxItem = (words: string, person = "owner") =>
    until(async () => (await mesh.as(person).inbox.list()).items.find((item) => JSON.stringify(item).includes(words)));

  const fixesOf = async ({ name }) =>
    (await mesh.query("namespace:Triage/Fixes")).items
      .map(({ content }: any) => content)
      .filter(({ repository }) => repository === name);

  const fixWhere = (github, holds) =>
    until(async () => {
      await rest(github);
      return (await fixesOf(github)).find(holds);
    });
  const fixThatIs = (github, wanted: string) => fixWhere(github, ({ status }) => status === wanted);

  return { heddle, clock, mesh, url, jobs, repository, rest, inboxItem, fixesOf, fixWhere, fixThatIs };
}

export const approves = (model) => ({ model, when: "You review", says: { approved: true, reasons: "Fine." } });
export const rejects = (model) => ({ model, when: "You review", says: { approved: false, reasons: "Wrong." } });
export const writes = (model, files, when = "") => ({ model, when, says: { summary: "Done, @ana.", files } });
export const shell = (script: string, ...args: string[]) => ({ agent: ["sh", "-c", script, "sh", ...args] });
export const askForFix = (github, issue = {}) => github.label(github.openIssue(issue), "heddle:fix");

export const fixingBy = (github: GitHubDouble, more = {}, ladder = ["small", "large"]) => ({
  fixing: {
    agent: [process.execPath, workerFile("extensions/spec-kit/github/scripted-agent.js")],
    confinement: hasSandbox ? "bubblewrap" : "own",
    ladder: ladder.map((model) => ({ model, url: `${github.url}/v1`, inputPrice: 1_000, outputPrice: 1_000 })),
    ...more,
  },
});
