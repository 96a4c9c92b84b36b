import { z } from "zod";
import type { Acted } from "./rest.ts";
import type { Comment, World } from "./world.ts";

const requestSchema = z.object({
  query: z.string(),
  variables: z.object({ id: z.string().optional(), pull: z.int().optional(), after: z.string().nullish() }),
});

const asNode = ({ id, body, created_at, user: { login } }: Comment) => ({
  fullDatabaseId: `${id}`,
  body,
  publishedAt: created_at,
  author: { __typename: login.endsWith("[bot]") ? "Bot" : "User", login: login.replace("[bot]", "") },
});

/** The one query and the one mutation that triage sends. A failure has the status 200, as on GitHub. */
export async function answerGraphql(world: World, acted: Acted, body: unknown): Promise<object> {
  const { query, variables } = requestSchema.parse(body);
  const item = world.items.get(variables.pull ?? Number(variables.id?.replace("PR_", "")));
  if (!item?.pull)
    return { data: null, errors: [{ type: "NOT_FOUND", message: "Could not resolve to a PullRequest." }] };
  if (query.includes("markPullRequestReadyForReview")) {
    item.pull.draft = false;
    world.changed(item, "ready_for_review");
    await acted(`undraft #${item.number}`);
    return { data: { markPullRequestReadyForReview: { pullRequest: { isDraft: false } } } };
  }
  const start = Number(variables.after ?? 0);
  const end = start + Number(/reviewThreads\(first: (\d+)/.exec(query)?.[1]);
  const nodes = item.threads.slice(start, end).map(({ isResolved, comments }) => ({
    isResolved,
    path: "README.md",
    line: 1,
    opening: { nodes: comments.slice(0, 1).map(asNode) },
    comments: { nodes: comments.map(asNode) },
  }));
  const pageInfo = { hasNextPage: item.threads.length > end, endCursor: `${end}` };
  return { data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } } };
}
