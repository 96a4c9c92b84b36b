import pLimit from "p-limit";
import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type Instance, instance as instanceKind, instancePath } from "../../../domain/kernel/instance/instance.ts";
import { JOB_STATUSES } from "../../../domain/kernel/job/job.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { type QueueCommand, queue as queueKind, queuePath } from "../../../domain/kernel/queue/queue.ts";
import { TIERS, type Tier } from "../../../domain/kernel/queue/tiers.ts";
import { counted } from "../../../domain/kernel/wording.ts";
import { type ListedQueue, listInstances, listQueues } from "../../../projections/kernel/jobs.ts";
import { everyItem, PAGE_ITEMS_MAX, type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { type Caller, call } from "../modules/operation.ts";
import { count, pageOf as pageShape, paging, partition, path, text } from "../modules/shapes.ts";

/** Identifies a queue. The partition defaults to `default`. */
export type QueueName = Readonly<{ name: string; partition?: string | undefined }>;

const pathOf = ({ name, partition = DEFAULT_PARTITION }: QueueName): string =>
  queuePath(parseSegment(partition, "partition"), parseSegment(name, "queue name"));

const queueName = { name: text.describe("The queue's name."), partition };

async function send({ host, origin }: Caller, queue: QueueName, command: QueueCommand): Promise<void> {
  await host.streams.execute(queueKind, pathOf(queue), command, origin);
  await host.dispatcher?.caughtUp();
}

async function cancelJobsOf({ mesh: { jobs } }: Caller, queue: QueueName): Promise<number> {
  const { name, partition = DEFAULT_PARTITION } = queue;
  const filter = { partition, queue: name, statuses: ["queued", "running", "parked"], limit: PAGE_ITEMS_MAX } as const;
  const paths: string[] = [];
  for await (const { path } of everyItem((after) => jobs.list({ ...filter, after }))) paths.push(path);
  await pLimit(PAGE_ITEMS_MAX).map(paths, (path) => jobs.at(path).cancel());
  return paths.length;
}

function describeQueue({ path, tier, paused, jobs }: ListedQueue): string {
  const counts = Object.entries(jobs).map(([status, count]) => `${count} ${status}`);
  return `${path}  ${tier}${paused ? ", paused" : ""}  ${counts.join(", ")}`.trimEnd();
}

/** `mesh.queues`: the queues, and the instances that serve them. */
export const queues = {
  /** Lists queues, with the number of their unfinished and failed jobs. */
  list: call("GET /queues", {
    summary: "List queues, with the number of their unfinished and failed jobs",
    options: paging,
    output: pageShape(z.object({ path, tier: z.enum(TIERS), jobs: z.partialRecord(z.enum(JOB_STATUSES), count) })),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (request: PageRequest = {}): Promise<Page<ListedQueue>> => {
        const visibility = await host.access.visibility(origin);
        return host.readModels.query((sql) => pageOf(request, (window) => listQueues(sql, visibility, window)));
      },
    command: { usage: "queues list", print: describeQueue },
  }),

  /** Pauses a queue. Running jobs continue, and no others start. */
  pause: call("POST /queues/pause", {
    summary: "Pause a queue, so that no more of its jobs start",
    options: queueName,
    access: (queue) => ["Update", pathOf(queue)],
    method: (caller) => (queue: QueueName) => send(caller, queue, { type: "Pause" }),
    command: { usage: "queues pause <name>", print: (_, { name }) => `${name} is paused.` },
  }),

  /** Resumes a paused queue. */
  resume: call("POST /queues/resume", {
    summary: "Resume a paused queue",
    options: queueName,
    access: (queue) => ["Update", pathOf(queue)],
    method: (caller) => (queue: QueueName) => send(caller, queue, { type: "Resume" }),
    command: { usage: "queues resume <name>", print: (_, { name }) => `${name} is running.` },
  }),

  /**
   * Moves a queue to another tier. Only global admins may, because tiers apply across partitions. They need no rights
   * in the queue's partition.
   */
  setTier: call("POST /queues/tier", {
    summary: "Move a queue to another tier",
    args: { queue: z.strictObject(queueName), tier: z.enum(TIERS) },
    access: () => ["All", ADMIN_PARTITION],
    method:
      (caller) =>
      async (queue: QueueName, tier: Tier): Promise<void> => {
        const name = partitionOf(pathOf(queue));
        const rules = await caller.host.access.rules();
        if (!rules.partition(name)) throw new HeddleError("NodeNotFound", `There is no partition ${name}.`);
        await send(caller, queue, { type: "SetTier", tier });
      },
  }),

  /** Cancels the queue's unfinished jobs, and returns how many there were. */
  cancel: call("POST /queues/cancel", {
    summary: "Cancel a queue's unfinished jobs, and count them",
    options: queueName,
    output: count,
    access: (queue) => ["Update", pathOf(queue)],
    method: (caller) => (queue: QueueName) => cancelJobsOf(caller, queue),
    command: {
      usage: "queues cancel <name>",
      print: (cancelled) => `Cancelled ${counted(cancelled, "job")}.`,
      json: (cancelled) => ({ cancelled }),
    },
  }),

  /** Lists the instances that named hosts have registered. */
  instances: call("GET /instances", {
    summary: "List the instances that hosts have registered",
    output: z.array(z.object({ name: text.optional() })),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (): Promise<readonly Instance[]> => {
        const visibility = await host.access.visibility(origin);
        return host.readModels.query((sql) => listInstances(sql, visibility));
      },
    command: {
      usage: "queues instances",
      print: ({ name, ...has }) => `${name}  ${JSON.stringify(has)}`,
      whenEmpty: "No host has registered an instance name.",
    },
  }),

  /** Retires an instance that is permanently gone. Jobs that only it could run are parked, and show what is missing. */
  retireInstance: call("POST /instances/retire", {
    summary: "Retire an instance that is permanently gone",
    args: { name: text.describe("The instance's name.") },
    access: () => ["All", ADMIN_PARTITION],
    method:
      ({ host, origin }) =>
      async (name: string): Promise<void> => {
        const path = instancePath(parseSegment(name, "instance name"));
        await host.streams.execute(instanceKind, path, { type: "Retire" }, origin);
      },
    command: {
      usage: "queues retire <instance>",
      names: { name: "instance" },
      print: (_, { name }) => `${name} is retired.`,
    },
  }),
};
