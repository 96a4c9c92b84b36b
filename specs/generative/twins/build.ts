import { join } from "node:path";
import { all, install } from "../../support/installation.ts";
import { scratchFolder, until, writeFiles } from "../../support/scratch.ts";
import { copyEntries, Diary } from "./diary.ts";
import { collectionOf, PARTITIONS, type Plan } from "./plan.ts";
import { documentAt, echo, HELD, Note, onAmount, publish, relay } from "./relay.ts";
import { GROUP, USER } from "./rights.ts";
import { tally } from "./tally.ts";

export const ADMIN = "ana";

async function addNodes(admin, { nodes }: Plan, twin: number) {
  for (const { path, twins } of nodes) {
    const content = twins[twin];
    if (!content) continue;
    const node = admin.node(Note, path);
    // Only a node that both twins have fires the trigger, because anyone may learn that a job exists.
    await node.create({ ...content, amount: twins[1] && path.endsWith("note") ? 0 : 10 }, { name: content.text });
    await node.mergePatch({ amount: content.amount });
    await admin.durableStream(path, "feed").append(content.text);
    await admin.aggregate(Diary, path, "diary").send({ type: "Write", text: content.text }, { key: "first" });
  }
}

async function addFiles(mesh, store: string, { files }: Plan, twin: number) {
  for (const partition of PARTITIONS) {
    const root = `${collectionOf(partition)}/`;
    const present = files.filter(({ path, twins }) => path.startsWith(root) && twins[twin]);
    const contents = present.map(({ path, twins }) => [path.slice(root.length), twins[twin]]);
    writeFiles(join(store, partition), Object.fromEntries(contents));
    const name = `${partition}-files`;
    await mesh.storage.attach({ name, store: "share", container: partition, partition });
    await mesh.storage.initialize(name, { approver: "owner" });
    const { path: approval, hash } = await until(async () =>
      (await mesh.inbox.list()).items.find(({ offers }) => offers.includes("sign")),
    );
    await mesh.approvals.sign(approval, hash);
    await until(async () => (await mesh.approvals.get(approval)).status === "completed");
    await mesh.storage.ingest(name);
    for (const { path } of present.filter((file) => /letter|DOC/.test(file.path))) {
      const { node, text } = await documentAt(mesh.as(ADMIN), path);
      await mesh.as(ADMIN).labels.note(node, text);
    }
  }
}

/** Merges a person of a plain letter with one of a secret letter, in the twin whose secrets hold the canary. */
async function addMerges(admin, { files }: Plan) {
  for (const partition of PARTITIONS) {
    const idIn = async (name: string, surname: string) => {
      const { path } = files.find(({ path }) => path.startsWith(`${partition}/`) && path.endsWith(name));
      const { node } = await documentAt(admin, path);
      const { items } = await admin.persons.list({ document: node });
      const { mentions } = await admin.persons.get(items.find(({ name }) => name.includes(surname)).id);
      return mentions.find((mention) => mention.node === node).id;
    };
    await admin.persons.merge(await idIn("letter.txt", "Quillfeather"), await idIn("DOC-2027-0001.txt", "Okafor"));
  }
}

async function addJobs(admin, { jobs }: Plan) {
  for (const partition of PARTITIONS) await admin.queues.pause({ name: HELD, partition });
  for (const { id, partition, input } of jobs) {
    const job = await admin.jobs.enqueue(relay, input, { id, partition });
    if (input.from === "child") await until(async () => (await job.get()).status === "parked");
  }
  for (const partition of PARTITIONS) await admin.queues.resume({ name: HELD, partition });
}

/** Waits until no job can make progress, every failure has its flag, and every log is sealed. */
const untilIdle = (admin) =>
  until(async () => {
    const jobs = await all<any>((after) => admin.jobs.list({ after }));
    const isFlagged = async ({ path, parent }) => admin.node(`${parent ?? path}/_Flag`).get();
    const isIdle = async (job) =>
      job.status === "succeeded" ||
      (job.status === "failed" && (await isFlagged(job))) ||
      (job.status === "parked" && /_Question|_Approval/.test(JSON.stringify(job.waits)));
    if (!(await Promise.all(jobs.map(isIdle))).every(Boolean)) return false;
    return (await admin.query("nodeType:JobLog -isSealed:true")).items.length === 0;
  });

/** Builds one of a plan's two systems. The user has no rights in it yet. */
export async function buildTwin(plan: Plan, twin: number, moreJobs: any[] = []) {
  const store = scratchFolder();
  const mesh = await (await install()).open({
    types: [Note],
    aggregates: [Diary],
    processes: [copyEntries],
    projections: [tally],
    jobs: [relay, echo, onAmount, ...moreJobs],
    governedActivities: [publish],
    stores: { share: { kind: "folder", path: store } },
  });
  const admin = mesh.as(ADMIN);
  for (const id of [ADMIN, USER]) await mesh.access.createUser(id);
  for (const partition of PARTITIONS) {
    await mesh.access.createPartition(partition);
    await mesh.access.grant(partition, ADMIN, "Admin");
    // The user needs read access for now, in order to be picked as an approver.
    await admin.access.grant(partition, USER, "Viewer");
  }
  await admin.access.addMember(await admin.access.createGroup("acme", GROUP.split("/").at(-1)), USER);
  await addNodes(admin, plan, twin);
  await addFiles(mesh, store, plan, twin);
  if (twin === 0) await addMerges(admin, plan);
  await addJobs(admin, plan);
  await untilIdle(admin);
  for (const partition of PARTITIONS) await admin.access.revoke(partition, USER, "Viewer");
  return { mesh, admin, store };
}

export type Twin = Awaited<ReturnType<typeof buildTwin>>;
