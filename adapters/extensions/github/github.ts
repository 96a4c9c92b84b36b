import type { Connection } from "../../../domain/extensions/github/connection.ts";
import type { Issue, Pull } from "../../../domain/extensions/github/facts.ts";
import { subjectOf } from "../../../domain/extensions/github/notice.ts";
import { markerOf } from "../../../domain/extensions/github/text.ts";
import type { GitHub, Post } from "../../../services/extensions/github/ports.ts";
import { derivedId } from "../../kernel/public.ts";
import { checksAt, redNamesAt, workflowRun } from "./checks.ts";
import { clientFor, nullOn, tokenOf } from "./client.ts";
import { discussionOf, GHOST } from "./discussion.ts";

const TEXT_LENGTH_MAX = 20_000;
const DAY_MS = 86_400_000;
/** How far back to search for an issue that a crashed attempt already opened. */
const ISSUES_SEARCHED_MS = 30 * DAY_MS;

const UNDRAFT = `mutation ($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
}`;

const namesOf = (labels: readonly (string | { name?: string })[]): string[] =>
  labels.map((label) => (typeof label === "string" ? label : (label.name ?? "")));

export async function openGitHub(connection: Connection): Promise<GitHub> {
  const client = await clientFor(connection);
  const [owner = "", repo = ""] = connection.repository.split("/");
  const at = { owner, repo };
  const paged = { ...at, per_page: 100 };

  const repository = async () => (await client.request("GET /repos/{owner}/{repo}", at)).data;
  const pullAt = async (number: number) =>
    (
      await client
        .request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number: number })
        .catch(nullOn(404))
    )?.data;

  function marked({ key, text }: Post, ...where: readonly number[]) {
    const marker = markerOf(derivedId(connection.salt, key, ...where));
    return {
      body: `${text.trimEnd()}\n\n${marker}`,
      hasMarker: ({ body }: { body?: string | null }) => body?.includes(marker),
    };
  }

  const github: GitHub = {
    remote: async () => ({ url: (await repository()).clone_url, token: () => tokenOf(client) }),

    async head() {
      const branch = (await repository()).default_branch;
      const { data } = await client.request("GET /repos/{owner}/{repo}/branches/{branch}", { ...at, branch });
      return { branch, sha: data.commit.sha };
    },

    async issue(number): Promise<Issue | null> {
      const found = await client
        .request("GET /repos/{owner}/{repo}/issues/{issue_number}", { ...at, issue_number: number })
        .catch(nullOn(404, 410));
      // A transferred issue redirects to another repository, where it has another number.
      if (!found?.data.repository_url.toLowerCase().endsWith(`/${connection.repository}`)) return null;
      const { state, user, title, body, labels, updated_at: updatedAt } = found.data;
      const text = (body ?? "").slice(0, TEXT_LENGTH_MAX);
      return {
        number,
        isOpen: state === "open",
        author: user?.login ?? GHOST,
        title,
        text,
        labels: namesOf(labels),
        updatedAt,
      };
    },

    async pull(number): Promise<Pull | null> {
      const pull = await pullAt(number);
      if (!pull) return null;
      const { head, base } = pull;
      return {
        number,
        state: pull.merged ? "merged" : pull.state,
        isDraft: pull.draft === true,
        // A deleted fork leaves no repository.
        isFromFork: head.repo?.id !== base.repo.id,
        author: pull.user?.login ?? GHOST,
        text: (pull.body ?? "").slice(0, TEXT_LENGTH_MAX),
        labels: namesOf(pull.labels),
        head: { branch: head.ref, sha: head.sha },
        base: base.ref,
      };
    },

    openPullsAt: (sha) =>
      client.paginate("GET /repos/{owner}/{repo}/pulls", { ...paged, state: "open" }, ({ data }) =>
        data.filter(({ head }) => head.sha === sha).map(({ number }) => number),
      ),

    changedSince: (since) =>
      client.paginate("GET /repos/{owner}/{repo}/issues", { ...paged, state: "all", since }, ({ data }) =>
        data.map(subjectOf),
      ),

    async pullFrom(branch) {
      const { data } = await client.request("GET /repos/{owner}/{repo}/pulls", {
        ...at,
        head: `${owner}:${branch}`,
        state: "all",
      });
      return data[0]?.number;
    },

    checks: (sha) => checksAt(client, at, sha),
    redCheckNames: (branch) => redNamesAt(client, at, branch),
    discussion: (pull) => discussionOf(client, at, pull),

    async labelling(number, label) {
      const events = await client.paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/events", {
        ...paged,
        issue_number: number,
      });
      return events.findLast((one) => one.event === "labeled" && "label" in one && one.label.name === label)?.id;
    },

    // A payload's author_association is not used, because it is MEMBER even for someone with read-only access.
    async isTrusted(username) {
      if (connection.trusted.some((login) => login.toLowerCase() === username.toLowerCase())) return true;
      const found = await client
        .request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { ...at, username })
        .catch(nullOn(404));
      return ["admin", "write"].includes(found?.data.permission ?? "");
    },

    async rerun(run, attempt) {
      const hasBegun = async () => {
        const { status, run_attempt: latest = 1 } = await workflowRun(client, at, run);
        return latest > attempt || status !== "completed";
      };
      if (await hasBegun()) return true;
      const accepted = await client
        .request("POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs", { ...at, run_id: run })
        .catch(nullOn(403));
      return accepted !== null || hasBegun();
    },

    async comment(number, post, thread) {
      const { body, hasMarker } = marked(post, number);
      if (thread === undefined) {
        const issue = { ...at, issue_number: number };
        const comments = await client.paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", {
          ...paged,
          ...issue,
        });
        if (!comments.some(hasMarker))
          await client.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", { ...issue, body });
        return;
      }
      const pull = { ...at, pull_number: number };
      const comments = await client.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", {
        ...paged,
        ...pull,
      });
      if (comments.some(hasMarker)) return;
      await client
        .request("POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies", {
          ...pull,
          comment_id: thread,
          body,
        })
        .catch(nullOn(404)); // The thread has been deleted meanwhile.
    },

    // Lists the issues instead of searching, because GitHub's search lags behind writes.
    async openIssue(title, post) {
      const { body, hasMarker } = marked(post);
      const since = new Date(Date.now() - ISSUES_SEARCHED_MS).toISOString();
      for await (const { data } of client.paginate.iterator("GET /repos/{owner}/{repo}/issues", {
        ...paged,
        state: "all",
        since,
      })) {
        const found = data.find(hasMarker);
        if (found) return found.html_url;
      }
      return (await client.request("POST /repos/{owner}/{repo}/issues", { ...at, title, body })).data.html_url;
    },

    openDraft: async ({ branch, base, title, text: body }) =>
      (await github.pullFrom(branch)) ??
      (
        await client.request("POST /repos/{owner}/{repo}/pulls", {
          ...at,
          head: branch,
          base,
          title,
          body,
          draft: true,
        })
      ).data.number,

    async undraft(number, sha) {
      const pull = await pullAt(number);
      if (!pull?.draft) return true;
      if (pull.state !== "open" || pull.head.sha !== sha) return false;
      await client.graphql(UNDRAFT, { id: pull.node_id });
      return true;
    },

    async close(number, why) {
      if ((await pullAt(number))?.state !== "open") return;
      await github.comment(number, why);
      await client.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", {
        ...at,
        pull_number: number,
        state: "closed",
      });
    },

    async removeLabel(number, name) {
      await client
        .request("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}", {
          ...at,
          issue_number: number,
          name,
        })
        .catch(nullOn(404));
    },
  };
  return github;
}
