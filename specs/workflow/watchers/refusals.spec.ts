import {
  defineJob,
  defineNodeType,
  requestedStatus,
  watchControlPlane,
  watchSubmission,
  z,
} from "../../../adapters/sdk/index.ts";
import { install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Claim = defineNodeType("Claim", z.object({ requestedStatus }));
const BuiltIn = defineNodeType("Job", z.object({}));
const dispatch = () => {};
const submission = { name: "w", type: Claim, fingerprint: () => 1, needsDispatch: () => true, dispatch };
const controlling = (schema) => watchControlPlane({ name: "w", type: defineNodeType("Order", schema), dispatch });

test.each([
  ["a trigger that was not called", () => defineJob("j").on(Claim.created, () => undefined), /A trigger is/],
  ["a trigger without a predicate", () => Claim.changed(), /must be a function/],
  ["an async predicate", () => Claim.changed(async () => true), /not async/],
  ["an async input function", () => defineJob("j").on(Claim.created(), async () => undefined), /not async/],
  ["an async fingerprint", () => watchSubmission({ ...submission, fingerprint: async () => 1 }), /not async/],
  ["a control plane whose type holds no request", () => controlling(z.strictObject({})), /cannot take requests/],
  [
    "a control plane whose request cannot be cleared",
    () => controlling(z.object({ requestedStatus: requestedStatus.default("Running") })),
    /cannot take requests/,
  ],
])("%s is refused at its declaration", (_, declare, message) => {
  expect(declare).toThrow(message);
});

test("a host refuses a trigger or a watcher on a type with a built-in type's name", async () => {
  const heddle = await install({ database: "unused" });
  const job = defineJob("j").on(BuiltIn.created(), () => undefined);
  await expect(heddle.open({ jobs: [job.run(dispatch)] })).rejects.toThrow(/built-in/);
  const watcher = watchSubmission({ ...submission, type: BuiltIn });
  await expect(heddle.open({ watchers: [watcher] })).rejects.toThrow(/built-in/);
});

test("a host refuses two control planes for one type, and a new schedule whose only time is past", async () => {
  const heddle = await install({ database: "unused" });
  const watchers = ["one", "two"].map((name) => watchControlPlane({ name, type: Claim, dispatch }));
  await expect(heddle.open({ watchers })).rejects.toThrow(/Two control planes/);
  const past = defineJob("j").cron("2020-01-01T00:00:00").run(dispatch);
  await expect(heddle.open({ jobs: [past] })).rejects.toThrow(/never fires/);
});

test("a predicate that returns a promise is published as a failure on its node", async () => {
  const job = defineJob("j")
    .on(
      Claim.changed(() => Promise.resolve(false)),
      () => undefined,
    )
    .run(dispatch);
  const mesh = await (await install({ database: "unused" })).open({ jobs: [job] });
  await mesh.node(Claim, "default/1").create({});
  const work = await until(async () => (await mesh.node("default/1").get()).work);
  expect(work.j).toMatchObject({ status: "Failed", failure: { message: expect.stringContaining("not async") } });
});
