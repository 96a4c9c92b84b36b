import { defineJob, FinalError, z } from "../../../adapters/sdk/index.ts";
import { install } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";
import { firstInInbox, inboxOf, parked, team } from "../../workflow/flows/support.ts";

const doomed = defineJob("doomed")
  .input(z.number())
  .run(async (job, number) => {
    if (number < 0) await job.waitForAny("go", [{ signal: "go" }]);
    throw new FinalError("No luck.");
  });

const PLANS = {
  async counts(job) {
    await job.spawnAll("many", doomed, range(20));
    await job.awaitChildren("all");
    await (await job.spawn("one", doomed, 0)).result().catch(() => {});
  },
  async lingers(job) {
    await job.spawnAll("many", doomed, range(20));
    await job.waitForAny("go", [{ signal: "go" }]);
  },
  leaves: async (job) => (await job.spawn("late", doomed, -1)).path,
  usurps: (job) => job.spawn("child", doomed, 0, { id: "_mine" }).catch(({ code }) => code),
};
const parent = defineJob("parent")
  .input(z.string())
  .run((job, plan) => PLANS[plan](job));

let mesh;
beforeAll(async () => {
  mesh = await (await install()).open({ jobs: [doomed, parent] });
});

async function launch(plan) {
  const { partition, ana } = await team(mesh, { ana: "Editor" });
  return { partition, ana, job: await ana.jobs.enqueue(parent, plan, { partition }) };
}

const unheard = ({ path }) => ({ path, trouble: "unheard", message: expect.stringContaining("No luck.") });

test("a child's failure raises no flag if its parent sees it", async () => {
  const { partition, ana, job } = await launch("counts");
  await job.result();
  const later = await ana.jobs.enqueue(doomed, 0, { partition });
  await firstInInbox(ana);
  expect(await inboxOf(ana)).toMatchObject([{ path: later.path }]);
});

test("a parent that succeeds without awaiting its failed children gets one flag", async () => {
  const { partition, ana, job } = await launch("lingers");
  await parked(job);
  await until(async () => (await ana.jobs.list({ partition, statuses: ["failed"] })).items.length === 20);
  await job.signal("go");
  await firstInInbox(ana);
  expect(await inboxOf(ana)).toMatchObject([unheard(job)]);
});

test("a child that fails after its parent has succeeded raises a flag on the parent", async () => {
  const { ana, job } = await launch("leaves");
  await ana.jobs.at(await job.result()).signal("go");
  expect(await firstInInbox(ana)).toMatchObject(unheard(job));
});

test("a child cannot be given an id that is reserved for Heddle", async () => {
  expect(await (await launch("usurps")).job.result()).toBe("InvalidArgument");
});
