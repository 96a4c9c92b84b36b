import fc from "fast-check";
import { startingRung, withOutcome } from "../../../domain/extensions/bug-fix/ladder.ts";
import { assessmentIn } from "../../../domain/extensions/bug-fix/prompts.ts";
import { unanswered } from "../../../domain/extensions/github/discussion.ts";
import { asTitle, isMarked, markerOf, quoted } from "../../../domain/extensions/github/text.ts";
import { triage } from "../../../domain/extensions/github/verdicts.ts";

const policy = { gates: ["review"], infrastructure: [], platform: { signs: ["sdk is broken"] } };
const NETWORK = "fatal: Could not resolve host: github.com";
const head = { branch: "topic", sha: "abc" };
const pending = { isGreen: false, passed: [], red: [] };
const green = { isGreen: true, passed: ["test"], red: [] };
const fixUnderWay = { id: "f1", checks: ["test"] };

const check = (log, { attempt = 1, run = 7, steps = 3, name = "test" } = {}) => ({
  id: run * 10 + attempt,
  name,
  startedAt: "2030-01-01T10:00:00Z",
  log,
  run: { id: run, attempt, steps },
});
const red = (...checks) => ({ isGreen: false, passed: [], red: checks });
const pull = (facts = {}) => ({
  ...{ kind: "pull", number: 5, state: "open", isDraft: false, isFromFork: false, isTrusted: true, author: "ana" },
  ...{ text: "", labels: [], head, base: "main", checks: pending, redOnBase: [], findings: [] },
  ...facts,
});
const main = (facts) => ({ kind: "main", head: { branch: "main", sha: "abc" }, ...facts });
const issue = (facts = {}) => ({
  ...{ kind: "issue", number: 9, isOpen: true, isTrusted: true, author: "ana", title: "Slow", text: "It is slow." },
  ...{ labels: ["heddle:fix", "search"], updatedAt: "1", request: { id: 3, base: head } },
  ...facts,
});
const ownedBy = (status) => ({ owner: { job: "default/_Job/feature", status } });

const described = (verdict) =>
  [verdict.type, verdict.why ?? verdict.lane ?? verdict.event?.type].filter(Boolean).join(": ");

/** Takes earlier states, whose verdicts were carried out, then the current state and the verdicts expected for it. */
function given(...earlier) {
  const taken = [];
  for (const facts of earlier) taken.push(...triage(facts, taken, policy).map(({ key }) => key));
  return { when: (facts) => triage(facts, taken, policy).map(described) };
}

describe("a failed check", () => {
  test("that the infrastructure caused is run again, once", () => {
    const first = pull({ checks: red(check(NETWORK)) });
    expect(given().when(first)).toEqual(["rerun: infrastructure"]);
    expect(given(first).when(first)).toEqual([]);
  });

  test("that the infrastructure causes a second time is routed as a platform break", () => {
    const [first, second] = [1, 2].map((attempt) => pull({ checks: red(check(NETWORK, { attempt })) }));
    expect(given(first).when(second)).toEqual(["route platform break"]);
  });

  test("whose log matches a platform pattern is routed to the platform at once", () => {
    expect(given().when(pull({ checks: red(check("The SDK is broken")) }))).toEqual(["route platform break"]);
  });

  test("with no steps and no log is a lost runner, which does not use up the one re-run", () => {
    const lost = (attempt) => pull({ checks: red(check(null, { attempt, steps: 0 })) });
    expect(given().when(lost(1))).toEqual(["rerun: lost runner"]);
    expect(given(lost(1)).when(lost(2))).toEqual(["rerun: lost runner"]);
    expect(given(lost(1)).when(pull({ checks: red(check(NETWORK, { attempt: 2 })) }))).toEqual([
      "rerun: infrastructure",
    ]);
    expect(given(lost(1), lost(2), lost(3)).when(lost(4))).toEqual(["route platform break"]);
  });

  test("of a gate that is older than the discussion is run again before anything else is judged", () => {
    const checks = red(check("1 !== 2"), check("unanswered", { run: 8, name: "Review answered" }));
    expect(given().when(pull({ checks, discussedAt: "2030-01-01T11:00:00Z" }))).toEqual(["rerun: stale gate"]);
  });

  test("of an up-to-date gate is left to the reviewers, and a check named preview is not a gate", () => {
    const at = (name) => pull({ checks: red(check("no", { name })), discussedAt: "2030-01-01T09:00:00Z" });
    expect(given().when(at("review"))).toEqual([]);
    expect(given().when(at("preview"))).toEqual(["fix: babysitter", "tell owner: red"]);
  });

  test("waits while its workflow run is run again for another check", () => {
    expect(given().when(main({ checks: red(check("1 !== 2"), check(NETWORK, { name: "lint" })) }))).toEqual([
      "rerun: infrastructure",
    ]);
  });

  test("on main is fixed in the express lane, by one fix at a time", () => {
    const checks = red(check("1 !== 2"));
    expect(given().when(main({ checks }))).toEqual(["fix: express"]);
    expect(given().when(main({ checks, fixUnderWay }))).toEqual([]);
  });

  test("on a pull request enqueues a fix with the log, on that branch", () => {
    const [{ task }] = triage(pull({ checks: red(check("1 !== 2")) }), [], policy);
    expect(task).toEqual({
      title: "test on topic",
      text: expect.stringContaining("1 !== 2"),
      area: "check test",
      base: head,
    });
  });

  test.each([
    ["a stranger's", { isTrusted: false }],
    ["a fork's, whoever opened it", { isFromFork: true }],
    ["a draft", { isDraft: true }],
    ["one that a live job owns", ownedBy("parked")],
  ])("starts no fix on a pull request that is %s", (_, facts) => {
    expect(
      given()
        .when(pull({ checks: red(check("1 !== 2")), ...facts }))
        .filter((one) => one !== "watch owner"),
    ).toEqual(["tell owner: red"]);
  });

  test("that also fails on the base branch is fixed there", () => {
    const inherited = { checks: red(check("1 !== 2")), redOnBase: ["test"] };
    expect(given().when(pull(inherited))).toEqual([]);
    expect(given().when(pull({ ...inherited, fix: { isForIssue: false } }))).toEqual(["tell owner: red"]);
  });
});

describe("an issue", () => {
  test("with the label starts one fix, if its author is trusted", () => {
    expect(given().when(issue())).toEqual(["tell owner: issue", "fix: babysitter"]);
    expect(given(issue()).when(issue({ updatedAt: "2" }))).toEqual(["tell owner: issue"]);
    expect(given().when(issue({ isTrusted: false }))).toEqual(["tell owner: issue"]);
    expect(given().when(issue({ request: undefined }))).toEqual(["tell owner: issue"]);
  });
});

describe("superseded work", () => {
  test("is closed when a trusted author's pull request that says so is merged", () => {
    const text = "Faster.\n\nSupersedes #3";
    expect(given().when(pull({ text, state: "merged" }))).toEqual(["close as superseded", "tell owner: merged"]);
    expect(given().when(pull({ text, state: "merged", isTrusted: false }))).toEqual(["tell owner: merged"]);
    expect(given().when(pull({ text, state: "closed" }))).toEqual(["tell owner: closed"]);
    expect(given().when(pull({ text }))).toEqual([]);
    for (const example of [`<!-- Such as:${text}\n-->`, `\`\`\`${text}\n\`\`\``])
      expect(given().when(pull({ text: example, state: "merged" }))).toEqual(["tell owner: merged"]);
  });

  test.each([main({ checks: green }), issue({ isOpen: false }), pull({ state: "closed" }), pull({ checks: green })])(
    "includes a fix that its $kind no longer needs",
    (facts) => {
      expect(given().when({ ...facts, fixUnderWay })).toContain("withdraw fix");
      expect(given().when(facts)).not.toContain("withdraw fix");
    },
  );

  test("includes a fix whose own check has passed, even if others fail", () => {
    expect(given().when(main({ checks: { ...green, passed: ["spelling"] }, fixUnderWay }))).toEqual([]);
    const checks = { ...red(check("1 !== 2", { name: "lint" })), passed: ["test"] };
    expect(given().when(main({ checks, fixUnderWay }))).toEqual(["withdraw fix", "fix: express"]);
  });
});

describe("a draft", () => {
  const draft = (facts) => pull({ isDraft: true, checks: green, ...facts });
  const finding = { id: "comment-1", author: "ben", text: "Why?" };

  test("whose owner has finished is marked ready, once", () => {
    const finished = draft(ownedBy("succeeded"));
    expect(given().when(finished)).toEqual(["undraft"]);
    expect(given(finished).when(finished)).toEqual([]);
  });

  test.each([
    ["has no owner", {}],
    ["is still worked on", ownedBy("running")],
    ["is not green", { ...ownedBy("succeeded"), checks: pending }],
    ["has an unanswered finding", { ...ownedBy("succeeded"), findings: [finding] }],
    ["is a fix whose head has not passed review", { ...ownedBy("parked"), fix: { pushed: "older" } }],
  ])("stays a draft while it %s", (_, facts) => {
    expect(given().when(draft(facts))).not.toContain("undraft");
  });

  test("whose owner has failed is adopted once, and one that a person cancelled is not", () => {
    const orphaned = draft(ownedBy("failed"));
    expect(given().when(orphaned)).toEqual(["adopt"]);
    expect(given(orphaned).when(orphaned)).toEqual([]);
    expect(given().when(draft(ownedBy("cancelled")))).toEqual([]);
  });

  test("that needs a decision goes to the maintainer once per request", () => {
    const waiting = (decision) => draft({ ...ownedBy("succeeded"), decision });
    expect(given().when(waiting(1))).toEqual(["ask for a decision"]);
    expect(given(waiting(1)).when(waiting(1))).toEqual([]);
    expect(given(waiting(1)).when(waiting(2))).toEqual(["ask for a decision"]);
  });

  test("has each unanswered finding published once to its artifact, even if its owner has ended", () => {
    const reviewed = draft({ ...ownedBy("succeeded"), findings: [finding] });
    expect(given().when(reviewed)).toEqual(["tell owner: finding"]);
    expect(given(reviewed).when(reviewed)).toEqual([]);
  });
});

test("a finding is unanswered while the last comment is from a trusted reviewer", () => {
  const asked = { sha: "abc", author: "ana", trusted: new Set(["ben", "cleo"]) };
  const thread = (isResolved, ...said) => ({
    threads: [
      { id: 1, place: "a.ts:1", isResolved, remarks: said.map(([author, text = "…"], id) => ({ id, author, text })) },
    ],
    reviews: [],
  });
  const ids = (discussion) => unanswered(discussion, asked).map(({ id }) => id);
  expect(ids(thread(false, ["ben"], ["stranger", markerOf("1")]))).toEqual(["comment-0"]);
  expect(ids(thread(false, ["ben"], ["ana"], ["ben"]))).toEqual(["comment-2"]);
  for (const settled of [thread(true, ["ben"]), thread(false, ["ben"], ["ana"]), thread(false, ["stranger"])]) {
    expect(ids(settled)).toEqual([]);
  }
  const review = (id, author, state, sha = "abc") => ({ id, author, state, sha, text: "No." });
  const reviews = [
    review(1, "ben", "CHANGES_REQUESTED"),
    review(2, "ben", "COMMENTED"),
    review(3, "cleo", "CHANGES_REQUESTED"),
    review(4, "cleo", "APPROVED"),
    review(5, "stranger", "CHANGES_REQUESTED"),
  ];
  expect(ids({ threads: [], reviews })).toEqual(["review-1"]);
  expect(ids({ threads: [], reviews: [review(1, "ben", "CHANGES_REQUESTED", "older")] })).toEqual([]);
});

test("outcomes and feedback move the starting rung up or down, within the ladder", () => {
  const startAfter = (...outcomes) =>
    startingRung(
      outcomes.reduce(
        (kept, [began, reached, ending = "merged", findings = 0], fix) =>
          withOutcome(kept, { fix, began, reached, ending, findings }),
        [],
      ),
      3,
    );
  expect(startAfter()).toBe(0);
  expect(startAfter([0, 1])).toBe(1);
  expect(startAfter([0, 0, "closed"])).toBe(1);
  expect(startAfter([0, 2, "exhausted"])).toBe(2);
  expect(startAfter([0, 1], [1, 1, "merged", 2], [1, 1, "merged", 1])).toBe(1);
  expect(startAfter([0, 1], [1, 1], [1, 1])).toBe(0);
  expect(startAfter([0, 0], [0, 0], [0, 2, "exhausted"])).toBe(0);
});

test("a review counts as an approval only if it can be parsed as one", () => {
  expect(assessmentIn('Here:\n```json\n{"approved": true, "reasons": "Fine."}\n```').isApproved).toBe(true);
  for (const answer of ["", "Approved!", '{"approved": "true", "reasons": ""}'])
    expect(assessmentIn(answer).isApproved).toBe(false);
});

test("untrusted text cannot escape its quote, mention anyone, close an issue or imitate a marker", () => {
  const piece = fc.constantFrom("@ana", "fixes #1", "\n", "\r", "```", markerOf("1"), "/deploy", " ", "\ud83d");
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const [quote, title] = [quoted(pieces.join("")), asTitle(pieces.join(""))];
      expect(quote.split(/\r|\n/).filter((line) => line && !line.startsWith("    "))).toEqual([]);
      expect(quote + title).not.toMatch(/@\w|#\d|<!--/);
      expect(isMarked(quote.trimEnd())).toBe(false);
    }),
    { seed: 1 },
  );
});
