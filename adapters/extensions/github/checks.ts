import { stripVTControlCharacters } from "node:util";
import { isForeignRun } from "../../../domain/extensions/github/checks.ts";
import type { Checks, RedCheck } from "../../../domain/extensions/github/facts.ts";
import { type Client, nullOn } from "./client.ts";

export type Repository = Readonly<{ owner: string; repo: string }>;

const RED = ["failure", "timed_out"];
const GREEN = ["success", "neutral", "skipped"];
const RED_READ_MAX = 20;
const LOG_LENGTH_MAX = 6_000;
/** A job prints clean-up output after it fails, so the error may be far from the end of the log. */
const LOG_LENGTH_SEARCHED = 200_000;

type CheckRun = Awaited<ReturnType<typeof checkRuns>>[number];

/** Maps each GitHub Actions check suite on a commit to its workflow. */
async function workflowsAt(client: Client, at: Repository, sha: string) {
  const runs = await client.paginate("GET /repos/{owner}/{repo}/actions/runs", { ...at, head_sha: sha, per_page: 100 });
  return new Map(runs.map(({ check_suite_id, workflow_id }) => [check_suite_id, workflow_id]));
}

/**
 * Returns the latest check run of each name in each workflow. A workflow that runs again for a new event leaves its
 * earlier check on the commit, and two workflows may have jobs with the same name.
 */
async function checkRuns(client: Client, at: Repository, ref: string) {
  const all = await client.paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", {
    ...at,
    ref,
    per_page: 100,
  });
  const duplicate = all.find((run, nth) => all.findIndex(({ name }) => name === run.name) < nth);
  const workflows = duplicate && (await workflowsAt(client, at, duplicate.head_sha));
  const keyed = all
    .toSorted((a, b) => Number(a.id) - Number(b.id))
    .map((run) => [`${run.app?.slug} ${workflows?.get(run.check_suite?.id)} ${run.name}`, run] as const);
  return [...new Map(keyed).values()];
}

const isRed = ({ conclusion }: CheckRun): boolean => RED.includes(conclusion ?? "");

/** Returns a job's log up to its last error, without timestamps or colours. Memory use is bounded. */
async function logOf(client: Client, at: Repository, job: number): Promise<string | null> {
  const response = await client
    .request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", {
      ...at,
      job_id: job,
      request: { parseSuccessResponseBody: false },
    })
    .catch(nullOn(404, 410));
  if (!response) return null;
  let tail = "";
  for await (const text of (response.data as ReadableStream).pipeThrough(new TextDecoderStream())) {
    tail = (tail + text).slice(-LOG_LENGTH_SEARCHED);
  }
  const lines = stripVTControlCharacters(tail)
    .replace(/^\d{4}-[\d-]+T[\d:.]+Z /gm, "")
    .split("\n");
  const end = lines.findLastIndex((line) => line.startsWith("##[error]")) + 1;
  return lines
    .slice(0, end || undefined)
    .join("\n")
    .slice(-LOG_LENGTH_MAX);
}

export const workflowRun = async (client: Client, at: Repository, id: number) =>
  (await client.request("GET /repos/{owner}/{repo}/actions/runs/{run_id}", { ...at, run_id: id })).data;

async function explain(client: Client, at: Repository, run: CheckRun): Promise<RedCheck[]> {
  const { name, started_at, app, output } = run;
  const id = Number(run.id);
  const check = { id, name, startedAt: started_at ?? "" };
  // An Actions job has the same id as its check run. A check that a job created through the API has no job.
  const job =
    app?.slug === "github-actions" &&
    (await client.request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}", { ...at, job_id: id }).catch(nullOn(404)))
      ?.data;
  if (!job) return [{ ...check, log: [output.title, output.summary, output.text].join("\n").slice(0, LOG_LENGTH_MAX) }];
  const { status, run_attempt: attempt = 1, ...origin } = await workflowRun(client, at, Number(job.run_id));
  if (status !== "completed" || attempt !== (job.run_attempt ?? attempt)) return [];
  return [
    {
      ...check,
      log: await logOf(client, at, id),
      run: { id: Number(job.run_id), attempt, steps: job.steps?.length ?? 0 },
      isForeign: isForeignRun(origin.event, origin.head_repository?.id !== origin.repository.id),
    },
  ];
}

export async function checksAt(client: Client, at: Repository, sha: string): Promise<Checks> {
  const runs = await checkRuns(client, at, sha);
  const red: RedCheck[] = [];
  // Fetch them one at a time, to stay within GitHub's secondary rate limits.
  for (const run of runs.filter(isRed).slice(0, RED_READ_MAX)) red.push(...(await explain(client, at, run)));
  const notGreen = runs.filter(({ conclusion }) => !GREEN.includes(conclusion ?? "")).map(({ name }) => name);
  const passed = runs.flatMap(({ name, conclusion }) =>
    conclusion === "success" && !notGreen.includes(name) ? name : [],
  );
  return { red, passed, isGreen: runs.length > 0 && notGreen.length === 0 };
}

export const redNamesAt = async (client: Client, at: Repository, branch: string): Promise<readonly string[]> =>
  (await checkRuns(client, at, `heads/${branch}`)).filter(isRed).map(({ name }) => name);
