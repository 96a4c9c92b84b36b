import { waitNameOf } from "../../../domain/kernel/job/blocker.ts";
import { job } from "../../../domain/kernel/job/decider.ts";
import { DEFAULT_RETRY_POLICY as policy } from "../../../domain/kernel/job/retry-policy.ts";
import { correlation } from "../../../domain/workflow/correlation/decider.ts";
import { delivery } from "../../../domain/workflow/correlation/delivery.ts";
import { flag } from "../../../domain/workflow/flag/flag.ts";
import { retryThenFlag } from "../../../domain/workflow/flag/flagging.ts";
import { question } from "../../../domain/workflow/question/question.ts";
import { triageUnblock } from "../../../domain/workflow/triage/triage.ts";
import { NOW_MS, specOf } from "../../support/given.ts";
import { reactionsOf } from "./support.ts";

const JOB = "acme/_Job/1";
const placement = { jobType: "export", queue: "default" };
const running = [
  { type: "JobEnqueued", placement },
  { type: "JobStarted", epoch: 1, host: "h" },
];
const failure = { message: "The disk is full." };
const blockedBy = (blocker, attempt = 1, epoch = 1) => ({
  type: "JobBlocked",
  failure: { ...failure, blocker },
  epoch,
  attempt,
});
const red = { kind: "dependency", node: "acme/_Job/0" };

describe("retry-then-flag", () => {
  const given = reactionsOf(retryThenFlag(new Set()), job, JOB);
  const notice = { person: "ana", trouble: "failed", ...failure };

  test("a failed attempt that will be retried raises no flag", () => {
    expect(given(...running).when({ type: "JobRetryScheduled", failure, dueMs: 1 })).toEqual([]);
  });

  test("the final failure raises a flag for the launcher, and a retry clears it", () => {
    const failed = { type: "JobFailed", failure };
    expect(given(...running).when(failed)).toEqual([{ type: "Raise", subject: JOB, notice, asOf: 2 }]);
    expect(given(...running, failed).when({ type: "JobRetried", placement, epoch: 1, retries: 1 })).toEqual([
      { type: "Clear", subject: JOB, asOf: 3 },
    ]);
  });

  test.each([
    [{ actor: "service:ingest", onBehalfOf: "ben" }, "ben"],
    [{ actor: "service:ingest" }, "owner"],
  ])("for a job of %j, the flag goes to %s", (created, person) => {
    const [raise] = reactionsOf(
      retryThenFlag(new Set()),
      job,
      JOB,
      created,
    )(...running).when({ type: "JobFailed", failure });
    expect(raise.notice.person).toBe(person);
  });

  test("a blocked job is flagged until its own wait ends", () => {
    const ended = (name) => ({ type: "JobWaitEnded", name, outcome: { index: 0 } });
    expect(given(...running).when(blockedBy(red))).toMatchObject([{ notice: { trouble: "blocked" } }]);
    expect(given(...running).when(ended("nap"))).toEqual([]);
    expect(given(...running, blockedBy(red)).when(ended(waitNameOf(red)))).toEqual([
      { type: "Clear", subject: JOB, asOf: 3 },
    ]);
  });

  test("a redelivered failure does not raise a flag again after it was cleared or dismissed", () => {
    const raised = { type: "FlagRaised", notice, asOf: 2 };
    const flagged = specOf(flag, `${JOB}/_Flag`);
    expect(flagged(raised, { type: "FlagCleared", asOf: 3 }).when({ type: "Raise", notice, asOf: 2 })).toEqual([]);
    expect(flagged(raised, { type: "FlagDismissed" }).when({ type: "Raise", notice, asOf: 2 })).toEqual([]);
    expect(flagged({ ...raised, asOf: 9 }).when({ type: "Clear", asOf: 3 })).toEqual([]);
  });
});

describe("triage-unblock", () => {
  const given = reactionsOf(triageUnblock, job, JOB);
  const decided = specOf(job, JOB);
  const wait = { name: waitNameOf(red), any: [] };
  const settled = ["completed", "failed", "rejected", "refused"];

  test.each([
    [
      { kind: "permission", actor: "ana", permission: "Read", path: "hr" },
      [{ actor: "ana", holds: "Read", path: "hr" }],
    ],
    [{ kind: "content-table", table: "acme/tables/docs" }, [{ node: "acme/tables/docs", matches: {} }]],
    [red, [{ node: red.node, matches: { status: "succeeded" } }]],
    [
      { kind: "approval", approval: "acme/_Approval/1" },
      settled.map((status) => ({ node: "acme/_Approval/1", matches: { status } })),
    ],
  ])("a job that is blocked by %j waits only for that blocker", (blocker, any) => {
    expect(given(...running).when(blockedBy(blocker))).toEqual([
      { type: "ParkOn", job: JOB, epoch: 1, wait: { name: waitNameOf(blocker), any } },
    ]);
  });

  test("a job that needs a later platform is handed to routing", () => {
    expect(given(...running).when(blockedBy({ kind: "platform-version", atLeast: "9.1" }))).toEqual([
      { type: "RequirePlatform", job: JOB, epoch: 1, atLeast: "9.1" },
    ]);
  });

  test("a verdict counts once, and only for the run that was blocked", () => {
    const parkOn = { type: "ParkOn", epoch: 1, wait };
    const parked = { type: "JobParked", waits: [wait] };
    expect(decided(...running, blockedBy(red)).when(parkOn)).toEqual([parked]);
    expect(decided(...running, blockedBy(red), parked).when(parkOn)).toEqual([]);
    expect(decided(...running, blockedBy(red), { type: "JobCancelled" }).when(parkOn)).toEqual([]);
    expect(decided(...running, { type: "JobStarted", epoch: 2 }, blockedBy(red, 1, 2)).when(parkOn)).toEqual([]);
  });

  test("reporting a blocker uses up an attempt only if that blocker was already resolved", () => {
    const fail = (epoch, attemptsMax = 5) => ({
      type: "Fail",
      epoch,
      failure: { ...failure, blocker: red },
      policy: { ...policy, attemptsMax },
    });
    const again = decided(
      ...running,
      blockedBy(red),
      { type: "JobWaitEnded", name: wait.name, outcome: { index: 0 } },
      { type: "JobStarted", epoch: 2 },
    );
    expect(decided(...running).when(fail(1, 1))).toEqual([blockedBy(red)]);
    expect(again.when(fail(2))).toEqual([blockedBy(red, 2, 2)]);
    expect(again.when(fail(2, 1))).toMatchObject([{ type: "JobFailed" }]);
  });
});

describe("correlation", () => {
  const LINK = "acme/_Correlation/1";
  const given = reactionsOf(delivery, correlation, LINK);
  const decided = specOf(correlation, LINK);
  const owner = { job: JOB, queue: "default", party: "ana" };
  const owned = { type: "ArtifactOwned", artifact: "pr", owner };
  const recorded = (id) => ({ type: "ArtifactEventRecorded", artifact: "pr", event: { id, type: "finding" } });
  const death = { job: JOB, retries: 0 };
  const adopt = (status, retries = 0) => ({
    type: "Adopt",
    death: { ...death, retries },
    status,
    successorJob: "acme/_Job/2",
  });
  const watch = (revision, job = JOB) => ({ type: "Watch", link: LINK, owner: job, revision });

  test("an owner is watched once there is both an owner and an event, in either order", () => {
    expect([given().when(owned), given().when(recorded("a"))]).toEqual([[], []]);
    expect([given(owned).when(recorded("a")), given(recorded("a")).when(owned)]).toEqual([[watch(1)], [watch(1)]]);
  });

  test("an event goes to one step of its owner, and to nobody else", () => {
    const taken = { type: "ArtifactEventTaken", job: JOB, step: "first", hasPending: true };
    const waiting = [owned, recorded("a"), recorded("b")];
    expect(decided(...waiting).when({ type: "Take", job: JOB, step: "first" })).toEqual([taken]);
    expect(decided(...waiting, taken).when({ type: "Take", job: JOB, step: "first" })).toEqual([]);
    expect(decided(...waiting).when({ type: "Take", job: "acme/_Job/9", step: "first" })).toBe("Conflict");
    expect(decided(...waiting, taken).when({ ...recorded("a"), type: "Record" })).toEqual([]);
  });

  test("a failed owner is resumed once, and the responsible person is notified if that does not help", () => {
    const resumed = { type: "OwnerResumed", death };
    expect(decided(owned, recorded("a")).when(adopt("failed"))).toEqual([resumed]);
    expect(given(owned, recorded("a")).when(resumed)).toEqual([{ type: "Resume", death }, watch(2)]);
    expect(decided(owned, recorded("a"), resumed, recorded("b")).when(adopt("failed"))).toEqual([]);
    expect(decided(owned, recorded("a"), resumed).when(adopt("failed", 1))).toMatchObject([
      { type: "ArtifactAbandoned", party: "ana" },
    ]);
  });

  test("an owner that has failed again is resumed by the next event", () => {
    const abandoned = { type: "ArtifactAbandoned", death: { ...death, retries: 1 }, party: "ana", reason: "" };
    const past = [owned, recorded("a"), { type: "OwnerResumed", death }, abandoned];
    expect(decided(...past).when(adopt("failed", 1))).toEqual([]);
    expect(decided(...past, recorded("b")).when(adopt("failed", 1))).toEqual([
      { type: "OwnerResumed", death: abandoned.death },
    ]);
  });

  test("an owner that is done is followed by one successor", () => {
    const past = [{ ...owned, owner: { ...owner, successor: "follow-up" } }, recorded("a")];
    const successor = { ...owner, successor: "follow-up", job: "acme/_Job/2" };
    const succeeded = { type: "OwnerSucceeded", death, owner: successor };
    expect(decided(...past).when(adopt("succeeded"))).toEqual([succeeded]);
    expect(decided(...past, succeeded).when(adopt("succeeded"))).toEqual([]);
    expect(given(...past).when(succeeded)).toEqual([
      { type: "StartSuccessor", predecessor: JOB, owner: successor, jobType: "follow-up", artifact: "pr" },
      watch(2, successor.job),
    ]);
  });
});

describe("a question", () => {
  const given = specOf(question, "ana/_Question/1");
  const asked = (deadlineMs) => ({
    type: "QuestionAsked",
    asked: { job: JOB, to: "ana", question: "?", schema: { type: "number" }, deadlineMs },
  });
  const answered = { type: "QuestionAnswered", answer: 1 };

  test("accepts one valid answer, from its addressee", () => {
    expect(given(asked()).when({ type: "Answer", answer: 1 })).toEqual([answered]);
    expect(given(asked()).when({ type: "Answer", answer: 1 }, "ben")).toBe("AccessDenied");
    expect(given(asked()).when({ type: "Answer", answer: "1" })).toBe("ValidationFailed");
    expect(given(asked(), answered).when({ type: "Answer", answer: 1 })).toEqual([]);
    expect(given(asked(), answered).when({ type: "Answer", answer: 2 })).toBe("Conflict");
  });

  test("either expires or is answered, never both", () => {
    expect(given(asked(NOW_MS)).when({ type: "Answer", answer: 1 })).toBe("Conflict");
    expect(given(asked(NOW_MS), answered).when({ type: "Expire" })).toEqual([]);
    expect(given(asked(NOW_MS + 1)).when({ type: "Expire" })).toEqual([]);
    expect(given(asked(NOW_MS)).when({ type: "Expire" })).toEqual([{ type: "QuestionExpired" }]);
  });
});

test("a child's failure is held for its parent, unless its job type is set to get its own flag", () => {
  const failing = (jobType) =>
    reactionsOf(
      retryThenFlag(new Set(["heddle.discover"])),
      job,
      "acme/_Job/child",
    )({ type: "JobEnqueued", placement: { jobType, queue: "default", parent: "acme/_Job/parent" } }).when({
      type: "JobFailed",
      failure: { message: "No luck." },
    });
  expect(failing("pack")).toMatchObject([{ type: "Hold", subject: "acme/_Job/parent" }]);
  expect(failing("heddle.discover")).toMatchObject([{ type: "Raise", subject: "acme/_Job/child" }]);
});
