import { job } from "../../../domain/kernel/job/decider.ts";
import { DEFAULT_RETRY_POLICY as policy } from "../../../domain/kernel/job/retry-policy.ts";
import { NOW_MS, specOf } from "../../support/given.ts";
import { range } from "../../support/scratch.ts";

const given = specOf(job, "acme/_Job/1");
const placement = { jobType: "work", queue: "default" };
const routing = { name: "local" };
const enqueued = { type: "JobEnqueued", placement, input: 1 } as const;
const started = (epoch: number) => ({ type: "JobStarted", epoch, host: "a", routing }) as const;
const failure = { message: "no" };
const failedOnce = (epoch: number) => [started(epoch), { type: "JobRetryScheduled", failure, dueMs: 0 }] as const;
const start = { type: "Start", jobType: "work", host: "b", routing } as const;
const wait = { name: "go", any: [{ signal: "stop" }, { signal: "go" }] };

test("a second enqueue under the same id adds nothing, and is refused for another job type", () => {
  expect(given(enqueued).when({ type: "Enqueue", placement, input: 2 })).toEqual([]);
  expect(given(enqueued).when({ type: "Enqueue", placement: { ...placement, jobType: "x" }, input: 1 })).toBe(
    "NodeAlreadyExists",
  );
});

test("only a queued job that is due starts, and it gets a higher epoch", () => {
  expect(given(enqueued, ...failedOnce(1)).when(start)).toEqual([{ type: "JobStarted", epoch: 2, host: "b", routing }]);
  expect(given(enqueued, started(1)).when(start)).toEqual([]);
  expect(given({ ...enqueued, dueMs: NOW_MS + 1 }).when(start)).toEqual([]);
});

test("a host that has not yet seen a retry cannot start the job, because the retry changed its place in line", () => {
  const retried = given(enqueued, { type: "JobCancelled" }, { type: "JobRetried", placement, epoch: 0, retries: 1 });
  expect(retried.when({ ...start, retries: 0 })).toEqual([]);
  expect(retried.when({ ...start, retries: 1 })).toEqual([{ type: "JobStarted", epoch: 1, host: "b", routing }]);
});

test("a run with an earlier epoch has lost its lease, and cannot write", () => {
  const adopted = given(enqueued, started(1), { type: "JobOrphaned", failure }, started(2));
  expect(adopted.when({ type: "CompleteStep", epoch: 1, name: "pay", result: 1 })).toBe("StaleLease");
  expect(adopted.when({ type: "Succeed", epoch: 1, result: 1 })).toBe("StaleLease");
});

test("a step and a success are each recorded once", () => {
  const stepped = given(enqueued, started(1), { type: "JobStepCompleted", name: "pay", result: 1 });
  expect(stepped.when({ type: "CompleteStep", epoch: 1, name: "pay", result: 2 })).toEqual([]);
  const succeeded = given(enqueued, started(1), { type: "JobSucceeded", result: 1 });
  expect(succeeded.when({ type: "Succeed", epoch: 1, result: 2 })).toEqual([]);
});

test("by default a job has five attempts, at growing intervals", () => {
  const outcomes = range(5).map((failures) =>
    given(enqueued, ...range(failures).flatMap((n) => failedOnce(n + 1)), started(failures + 1)).when({
      type: "Fail",
      epoch: failures + 1,
      failure,
      policy,
    }),
  );
  expect(outcomes).toEqual([
    ...[1, 2, 4, 8].map((seconds) => [{ type: "JobRetryScheduled", failure, dueMs: NOW_MS + seconds * 1000 }]),
    [{ type: "JobFailed", failure }],
  ]);
});

test("a job is orphaned once for each lost host, and fails when that has used up its attempts", () => {
  const lost = expect.objectContaining({ code: "HostLost" });
  const orphan = { type: "Orphan", epoch: 1, policy } as const;
  expect(given(enqueued, started(1)).when(orphan)).toEqual([{ type: "JobOrphaned", failure: lost }]);
  expect(given(enqueued, started(1), { type: "JobOrphaned", failure }, started(2)).when(orphan)).toEqual([]);
  expect(given(enqueued, started(1)).when({ ...orphan, policy: { ...policy, attemptsMax: 1 } })).toEqual([
    { type: "JobFailed", failure: lost },
  ]);
});

test("a signal ends a wait whether it comes before or after the park, and another signal does not", () => {
  const signal = { name: "go", value: 7 };
  const ended = { type: "JobWaitEnded", name: "go", outcome: { index: 1, value: 7 }, signal: "go" };
  const parked = { type: "JobParked", waits: [wait] } as const;
  const signalled = { type: "JobSignalled", signal } as const;
  expect(given(enqueued, started(1), signalled).when({ type: "Park", epoch: 1, waits: [wait] })).toEqual([
    parked,
    ended,
  ]);
  expect(given(enqueued, started(1), parked).when({ type: "Signal", signal })).toEqual([signalled, ended]);
  expect(given(enqueued, started(1), parked).when({ type: "Signal", signal: { name: "other" } })).toEqual([
    { type: "JobSignalled", signal: { name: "other" } },
  ]);
});

test("a wait keeps its first deadline when the job parks on it again", () => {
  const nap = { name: "nap", any: [], deadlineMs: 5 };
  const resumed = given(
    enqueued,
    started(1),
    { type: "JobParked", waits: [nap, wait] },
    { type: "JobWaitEnded", name: "go", outcome: { index: 0 } },
    started(2),
  );
  expect(resumed.when({ type: "Park", epoch: 2, waits: [{ ...nap, deadlineMs: 99 }] })).toEqual([
    { type: "JobParked", waits: [nap] },
  ]);
});

test("a retry keeps the job and its epoch, and is refused after a success", () => {
  expect(given(enqueued, started(1), { type: "JobFailed", failure }).when({ type: "Retry" })).toEqual([
    { type: "JobRetried", placement, epoch: 1, retries: 1 },
  ]);
  expect(given(enqueued, started(1), { type: "JobSucceeded", result: 1 }).when({ type: "Retry" })).toBe("Conflict");
});

test("a signal that is resent under its id counts once, even after it has ended a wait and the job", () => {
  const signal = { name: "go", id: "payment 1" };
  const done = given(
    enqueued,
    started(1),
    { type: "JobSignalled", signal },
    { type: "JobWaitEnded", name: "go", outcome: { index: 1 }, signal: "go" },
    { type: "JobSucceeded", result: 1 },
  );
  expect(done.when({ type: "Signal", signal })).toEqual([]);
  expect(done.when({ type: "Signal", signal: { ...signal, id: "payment 2" } })).toBe("Conflict");
});

test("unconsumed signals are limited, but an awaited signal is still accepted at the limit", () => {
  const pile = Array(10_000).fill({ type: "JobSignalled", signal: { name: "noise" } });
  const parked = given(
    enqueued,
    started(1),
    { type: "JobParked", waits: [{ name: "go", any: [{ signal: "go" }] }] },
    ...pile,
  );
  expect(parked.when({ type: "Signal", signal: { name: "noise" } })).toBe("TooLarge");
  expect(parked.when({ type: "Signal", signal: { name: "go" } })).toHaveLength(2);
});
