import { BlockedError, defineJob, defineNodeType, type JobContext, z } from "../../sdk/index.ts";

// The jobs that the complex-flows scenario tests. They use only the public API.

const Light = defineNodeType("Light", z.object({ status: z.enum(["red", "green"]) }));

/** The log shows how often the step has really run. */
const work = (job: JobContext, name: string) => job.step(name, () => job.log(name));

const isGreen = async (job: JobContext, light: string) =>
  (await job.mesh.node(Light, light).get())?.content.status === "green";

const payInvoice = defineJob("pay-invoice").run(async (job) => {
  await work(job, "read");
  const account = await job.ask("account", { to: "ana", question: "Which account?", answer: z.string().min(8) });
  await work(job, "pay");
  return `paid to ${account}`;
});

const exportReport = defineJob("export-report").run(async (job) => {
  if (!(await isGreen(job, "default/lights/disk"))) throw new Error("The disk is full.");
  await work(job, "export");
  return "exported";
});

const publishSite = defineJob("publish-site").run(async (job) => {
  await work(job, "build");
  const node = "default/lights/main";
  if (!(await isGreen(job, node))) throw new BlockedError({ kind: "dependency", node, green: { status: "green" } });
  await work(job, "publish");
  return "published";
});

const readLedger = defineJob("read-ledger").run(async (job) => {
  await work(job, "prepare");
  const isBalanced = await isGreen(job, "finance/ledger");
  await work(job, "report");
  return isBalanced;
});

const shepherd = defineJob("shepherd")
  .input(z.object({ pull: z.string(), firstRun: z.enum(["works", "hangs", "fails"]) }))
  .retries({ attemptsMax: 2, firstDelayMs: 0 })
  .run(async (job, { pull, firstRun }) => {
    await work(job, "open");
    await job.own(pull, { thread: `default/threads/${job.path.split("/").at(-1)}` });
    if (firstRun === "hangs" && job.epoch === 1) await new Promise(() => {});
    if (firstRun === "fails" && job.epoch <= 2) throw new Error("The implementer has crashed.");
    const finding = await job.nextEvent("finding", pull);
    await work(job, `fix ${finding.id}`);
    return finding.data;
  });

/** There is only one slot, so a job that keeps its slot while waiting would block all the others. */
export default {
  types: [Light],
  jobs: [payInvoice, exportReport, publishSite, readLedger, shepherd],
  capacity: { slots: 1 },
};
