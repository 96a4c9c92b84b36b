import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { type Check, type Item, type World, WRITER } from "./world.ts";

/** Records an action after it has taken effect. It never resolves if a lost response is being simulated. */
export type Acted = (action: string) => Promise<void>;

type Route = { Params: Record<string, string>; Querystring: Record<string, string | undefined> };
type Request = FastifyRequest<Route>;

export const CALLER = "heddle[bot]";

export const refusal = (statusCode: number, message: string) => Object.assign(new Error(message), { statusCode });

const withBody = z.object({ body: z.string().max(65_536) });
const newIssue = withBody.extend({ title: z.string().max(256) });
const newPull = newIssue.extend({ head: z.string(), base: z.string(), draft: z.boolean().default(false) });

/** The part of GitHub's REST API that triage uses. */
export function restRoutes(app: FastifyInstance, world: World, acted: Acted): void {
  const root = `/repos/${world.name}`;
  const route = (spec: string, answer: (request: Request, reply: FastifyReply) => unknown) => {
    const [method = "", path = ""] = spec.split(" ");
    app.route<Route>({
      method,
      url: root + path,
      handler: async (request, reply) => answer(request, reply.code(method === "POST" ? 201 : 200)),
    });
  };
  const origin = () => app.listeningOrigin;
  const itemOf = ({ params }: Request) => world.item(Number(params.number));

  function page<Entry>({ query, url }: Request, reply: FastifyReply, all: readonly Entry[]): Entry[] {
    const [size, nth] = [Math.min(Number(query.per_page ?? 30), 100), Number(query.page ?? 1)];
    const next = new URL(url, origin());
    next.searchParams.set("page", `${nth + 1}`);
    if (all.length > size * nth) reply.header("link", `<${next}>; rel="next"`);
    return all.slice(size * (nth - 1), size * nth);
  }

  const listed = ({ query: { state = "open" } }: Request) =>
    [...world.items.values()].filter((item) => state === "all" || item.state === state).toReversed();

  function asIssue({ events, comments, threads, reviews, pull, ...own }: Item) {
    const where = { repository_url: origin() + root, html_url: `${origin()}/${world.name}/issues/${own.number}` };
    return { ...own, ...where, ...(pull && { pull_request: {} }) };
  }

  function asPull(item: Item) {
    if (!item.pull) throw refusal(404, "Not Found");
    const { branch, base, draft, merged, isFork } = item.pull;
    const head = { ref: branch, sha: world.shaOf(branch), repo: { id: isFork ? 2 : 1 } };
    return {
      ...asIssue(item),
      node_id: `PR_${item.number}`,
      draft,
      merged,
      head,
      base: { ref: base, repo: { id: 1 } },
    };
  }

  function checkWhere(holds: (check: Check) => boolean): Check {
    const check = world.checks.findLast(holds);
    if (!check) throw refusal(404, "Not Found");
    return check;
  }
  const jobOf = ({ params }: Request) => checkWhere(({ id }) => `${id}` === params.id);
  const runOf = ({ params }: Request) => checkWhere(({ run }) => `${run}` === params.id);
  const statusOf = ({ conclusion }: Check) => (conclusion === null ? "queued" : "completed");

  route("GET", () => ({ full_name: world.name, default_branch: "main", clone_url: `${origin()}/${world.name}.git` }));
  route("GET /branches/:branch", ({ params: { branch = "" } }) => ({ commit: { sha: world.shaOf(branch) } }));
  route("GET /collaborators/:login/permission", ({ params: { login } }) => ({
    permission: login === WRITER ? "write" : "read",
  }));

  route("GET /issues", (request, reply) => page(request, reply, listed(request).map(asIssue)));
  route("GET /issues/:number", (request) => asIssue(itemOf(request)));
  route("GET /issues/:number/events", (request, reply) => page(request, reply, itemOf(request).events));
  route("GET /issues/:number/comments", (request, reply) => page(request, reply, itemOf(request).comments));
  route("POST /issues", async ({ body }) => {
    const number = world.openIssue({ ...newIssue.parse(body), author: CALLER });
    await acted(`open issue #${number}`);
    return asIssue(world.item(number));
  });
  route("POST /issues/:number/comments", async (request) => {
    const comment = world.newComment(withBody.parse(request.body).body, CALLER);
    itemOf(request).comments.push(comment);
    await acted(`comment #${request.params.number}`);
    return comment;
  });
  route("DELETE /issues/:number/labels/:name", async (request) => {
    const item = itemOf(request);
    const others = item.labels.filter(({ name }) => name !== request.params.name);
    if (others.length === item.labels.length) throw refusal(404, "Label does not exist");
    world.changed(Object.assign(item, { labels: others }), "unlabeled");
    await acted(`unlabel #${item.number}`);
    return others;
  });

  route("GET /pulls", (request, reply) => {
    const branch = request.query.head?.split(":")[1];
    const pulls = listed(request).filter(({ pull }) => pull && (!branch || (pull.branch === branch && !pull.isFork)));
    return page(request, reply, pulls.map(asPull));
  });
  route("GET /pulls/:number", (request) => asPull(itemOf(request)));
  route("GET /pulls/:number/reviews", (request, reply) => page(request, reply, itemOf(request).reviews));
  route("GET /pulls/:number/comments", (request, reply) =>
    page(
      request,
      reply,
      itemOf(request).threads.flatMap(({ comments }) => comments),
    ),
  );
  route("POST /pulls", async (request) => {
    const { head: branch, ...rest } = newPull.parse(request.body);
    const isTaken = listed(request).some(({ pull }) => pull?.branch === branch);
    if (isTaken || !world.heads.has(branch) || !world.heads.has(rest.base)) throw refusal(422, "Validation Failed");
    const number = world.openPull({ ...rest, branch, author: CALLER });
    await acted(`open draft #${number}`);
    return asPull(world.item(number));
  });
  route("PATCH /pulls/:number", async (request) => {
    z.object({ state: z.literal("closed") }).parse(request.body);
    world.close(itemOf(request).number);
    await acted(`close #${request.params.number}`);
    return asPull(itemOf(request));
  });
  route("POST /pulls/:number/comments/:id/replies", async (request) => {
    const { number } = itemOf(request);
    const id = world.remark(number, withBody.parse(request.body).body, CALLER, Number(request.params.id));
    await acted(`reply #${number}`);
    return { id };
  });

  route("GET /commits/:ref/check-runs", (request, reply) => {
    const { ref = "" } = request.params;
    const sha = ref.startsWith("heads/") ? world.shaOf(ref.slice("heads/".length)) : ref;
    const latest = new Map(world.checks.filter((check) => check.sha === sha).map((check) => [check.run, check]));
    const runs = [...latest.values()].map((check) => {
      const { id, name, conclusion, startedAt } = check;
      return {
        id,
        name,
        conclusion,
        status: statusOf(check),
        started_at: startedAt,
        head_sha: sha,
        check_suite: { id: check.run },
        app: { slug: "github-actions" },
        output: {},
      };
    });
    return { total_count: runs.length, check_runs: page(request, reply, runs) };
  });
  route("GET /actions/jobs/:id", (request) => {
    const { run, attempt, steps } = jobOf(request);
    return {
      run_id: run,
      run_attempt: attempt,
      steps: Array.from({ length: steps }, (_, index) => ({ number: index + 1 })),
    };
  });
  route("GET /actions/jobs/:id/logs", (request, reply) => {
    if (jobOf(request).log === null) throw refusal(404, "Not Found");
    return reply.redirect(`${origin()}${root}/downloads/${request.params.id}`, 302);
  });
  route("GET /downloads/:id", (request) => jobOf(request).log?.replace(/^/gm, `${jobOf(request).startedAt} `));
  route("GET /actions/runs", (request, reply) => {
    const checks = world.checks.filter(({ sha }) => sha === request.query.head_sha);
    const runs = [
      ...new Map(checks.map(({ run, workflow = 1 }) => [run, { check_suite_id: run, workflow_id: workflow }])).values(),
    ];
    return { total_count: runs.length, workflow_runs: page(request, reply, runs) };
  });
  route("GET /actions/runs/:id", (request) => {
    const run = runOf(request);
    const isFork = [...world.items.values()].some(({ pull }) => pull?.isFork && world.shaOf(pull.branch) === run.sha);
    const repositories = { repository: { id: 1 }, head_repository: { id: isFork ? 2 : 1 } };
    return { status: statusOf(run), run_attempt: run.attempt, event: run.event ?? "push", ...repositories };
  });
  route("POST /actions/runs/:id/rerun-failed-jobs", async (request) => {
    const check = runOf(request);
    if (check.conclusion === null) throw refusal(403, "This workflow is already running");
    world.beginCheck({ ...check, attempt: check.attempt + 1 });
    await acted(`rerun ${check.name}`);
    return {};
  });
}
