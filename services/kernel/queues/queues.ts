import pLimit from "p-limit";
import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type Instance, instance as instanceKind, instancePath } from "../../../domain/kernel/instance/instance.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { type QueueCommand, queue as queueKind, queuePath } from "../../../domain/kernel/queue/queue.ts";
import { TIERS, type Tier } from "../../../domain/kernel/queue/tiers.ts";
import { type ListedQueue, listInstances, listQueues } from "../../../projections/kernel/jobs.ts";
import { everyItem, PAGE_ITEMS_MAX, type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import type { Kernel } from "../kernel.ts";

/** Default partition: `default`. */
export type QueueName = Readonly<{ name: string; partition?: string | undefined }>;

const pathOf = ({ name, partition = DEFAULT_PARTITION }: QueueName): string =>
  queuePath(parseSegment(partition, "partition"), parseSegment(name, "queue name"));

/** `mesh.queues`: the queues, and the instances that serve them. */
export class Queues {
  readonly #host: Kernel;
  readonly #origin: Origin;

  constructor(host: Kernel, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** With the number of their unfinished and failed jobs. */
  async list(request: PageRequest = {}): Promise<Page<ListedQueue>> {
    const visibility = await this.#host.access.visibility(this.#origin);
    return this.#host.readModels.query((sql) => pageOf(request, (window) => listQueues(sql, visibility, window)));
  }

  /** Running jobs go on, and no other starts. */
  pause(queue: QueueName): Promise<void> {
    return this.#command(queue, { type: "Pause" });
  }

  resume(queue: QueueName): Promise<void> {
    return this.#command(queue, { type: "Resume" });
  }

  /** For global admins, since a higher tier goes ahead of every other partition. They need no right in this one. */
  async setTier(queue: QueueName, tier: Tier): Promise<void> {
    const { access } = this.#host;
    const command = { type: "SetTier", tier: parseArgument(z.enum(TIERS), tier, "The tier") } as const;
    const path = pathOf(queue);
    await access.require(this.#origin, "All", ADMIN_PARTITION);
    if (!(await access.rules()).partition(partitionOf(path))) {
      throw new HeddleError("NodeNotFound", `There is no partition ${partitionOf(path)}.`);
    }
    await this.#send(path, command);
  }

  /** Cancels the queue's unfinished jobs, and tells how many there were. */
  async cancel(queue: QueueName): Promise<number> {
    await this.#host.access.require(this.#origin, "Update", pathOf(queue));
    const { jobs } = this.#host.meshFor(this.#origin);
    const filter = {
      partition: queue.partition ?? DEFAULT_PARTITION,
      queue: queue.name,
      statuses: ["queued", "running", "parked"],
    } as const;
    const paths: string[] = [];
    for await (const { path } of everyItem((after) => jobs.list({ ...filter, after, limit: PAGE_ITEMS_MAX })))
      paths.push(path);
    await pLimit(PAGE_ITEMS_MAX).map(paths, (path) => jobs.at(path).cancel());
    return paths.length;
  }

  /** Those that hosts have registered by taking a name. */
  async instances(): Promise<readonly Instance[]> {
    const visibility = await this.#host.access.visibility(this.#origin);
    return this.#host.readModels.query((sql) => listInstances(sql, visibility));
  }

  /** For one that will not come back: jobs that only it would fit are parked, and say what they lack. */
  async retireInstance(name: string): Promise<void> {
    await this.#host.access.require(this.#origin, "All", ADMIN_PARTITION);
    await this.#host.streams.execute(
      instanceKind,
      instancePath(parseSegment(name, "instance name")),
      { type: "Retire" },
      this.#origin,
    );
  }

  async #command(queue: QueueName, command: QueueCommand): Promise<void> {
    const path = pathOf(queue);
    await this.#host.access.require(this.#origin, "Update", path);
    await this.#send(path, command);
  }

  async #send(path: string, command: QueueCommand): Promise<void> {
    await this.#host.streams.execute(queueKind, path, command, this.#origin);
    await this.#host.dispatcher?.caughtUp();
  }
}
