import type { Discussion, Remark, Thread } from "../../../domain/extensions/github/discussion.ts";
import type { Repository } from "./checks.ts";
import type { Client } from "./client.ts";

/** Only the GraphQL API reports whether a thread is resolved. */
const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull) {
      reviewThreads(first: 50, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved path line
          opening: comments(first: 1) { nodes { fullDatabaseId } }
          comments(last: 50) { nodes { fullDatabaseId body publishedAt author { __typename login } } }
        }
      }
    }
  }
}`;

type Comment = {
  fullDatabaseId: string;
  body: string;
  publishedAt: string | null;
  author: { __typename: string; login: string } | null;
};
type Comments = { nodes: Comment[] };
type Page = {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: { isResolved: boolean; path: string; line: number | null; opening: Comments; comments: Comments }[];
};
type Answer = { repository: { pullRequest: { reviewThreads: Page } } };

/** What GitHub calls a deleted account. */
export const GHOST = "ghost";

/** Bots get the `[bot]` suffix, as in the REST API, so that a user with the same name is not mistaken for one. */
const remarksIn = ({ fullDatabaseId, body, publishedAt: at, author }: Comment): Remark[] => {
  const login = `${author?.login ?? GHOST}${author?.__typename === "Bot" ? "[bot]" : ""}`;
  return at === null ? [] : [{ id: Number(fullDatabaseId), author: login, text: body, at }];
};

async function threadsOf(client: Client, at: Repository, pull: number, after: string | null): Promise<Thread[]> {
  const { repository } = await client.graphql<Answer>(THREADS, { ...at, pull, after });
  const { nodes, pageInfo } = repository.pullRequest.reviewThreads;
  const threads = nodes.map(({ isResolved, path, line, opening, comments }) => ({
    id: Number(opening.nodes[0]?.fullDatabaseId),
    place: line === null ? path : `${path}:${line}`,
    isResolved,
    remarks: comments.nodes.flatMap(remarksIn),
  }));
  return pageInfo.hasNextPage ? [...threads, ...(await threadsOf(client, at, pull, pageInfo.endCursor))] : threads;
}

export async function discussionOf(client: Client, at: Repository, pull: number): Promise<Discussion> {
  const all = await client.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", {
    ...at,
    pull_number: pull,
    per_page: 100,
  });
  const reviews = all.flatMap(({ id, user, body: text, submitted_at, state, commit_id: sha }) =>
    submitted_at ? [{ id: Number(id), author: user?.login ?? GHOST, text, at: submitted_at, state, sha }] : [],
  );
  return { reviews, threads: await threadsOf(client, at, pull, null) };
}
