import type { ReviewFinding } from "./facts.ts";
import { isMarked } from "./text.ts";

export type Remark = Readonly<{ id: number; author: string; text: string; at: string }>;
export type Thread = Readonly<{ id: number; place: string; isResolved: boolean; remarks: readonly Remark[] }>;
export type Review = Remark & Readonly<{ state: string; sha: string | null }>;

/** Each list is oldest first. */
export type Discussion = Readonly<{ threads: readonly Thread[]; reviews: readonly Review[] }>;

const TEXT_LENGTH_MAX = 4_000;
const FINDINGS_MAX = 50;

export const remarksOf = ({ threads, reviews }: Discussion): readonly Remark[] => [
  ...threads.flatMap(({ remarks }) => remarks),
  ...reviews,
];

const asFinding = (kind: string, { id, author, text }: Remark) => ({
  id: `${kind}-${id}`,
  author,
  text: text.slice(0, TEXT_LENGTH_MAX),
});

/**
 * Finds open threads whose last comment is a reviewer's, and requests for changes to the current head. Comments by
 * untrusted users count neither as findings nor as answers. On Heddle's own pull request, only replies with its marker
 * count as answers, because with a personal token the `author` may also be a reviewer.
 */
export function unanswered(
  { threads, reviews }: Discussion,
  {
    sha,
    author,
    isOwn,
    trusted,
  }: Readonly<{ sha: string; author: string; isOwn: boolean; trusted: ReadonlySet<string> }>,
): readonly ReviewFinding[] {
  const isAnswer = (remark: Remark) => (remark.author === author && !isOwn) || isMarked(remark.text);
  const inThreads = threads.flatMap(({ id, place, isResolved, remarks }) => {
    const last = remarks.findLast((remark) => trusted.has(remark.author) || remark.author === author);
    return isResolved || !last || isAnswer(last) ? [] : [{ ...asFinding("comment", last), place, thread: id }];
  });
  const latestReviews = new Map(reviews.filter(({ state }) => state !== "COMMENTED").map((one) => [one.author, one]));
  const requests = [...latestReviews.values()]
    .filter((one) => one.state === "CHANGES_REQUESTED" && one.sha === sha && one.text && trusted.has(one.author))
    .map((one) => asFinding("review", one));
  return [...inThreads, ...requests].slice(0, FINDINGS_MAX);
}
