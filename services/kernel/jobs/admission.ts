import type { JobSummary, Placement } from "../../../domain/kernel/job/job.ts";
import { type Suspicion, suspicionOf } from "../../../domain/kernel/job/suspicion.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { type Queue, queuePath } from "../../../domain/kernel/queue/queue.ts";
import { TIERS } from "../../../domain/kernel/queue/tiers.ts";
import type { JobDefinition } from "./definition.ts";
import { PriorityFifo } from "./fifo.ts";
import type { Quarantine } from "./quarantine.ts";

export type Capacity = Readonly<{
  /** How many jobs a host runs at once. */
  slots: number;
  /** Further slots that only express jobs may use. */
  expressSlots: number;
}>;

export const DEFAULT_CAPACITY: Capacity = { slots: 128, expressSlots: 16 };

/**
 * The waiting jobs that share a queue, a job type and a suspicion level. Each admission scans every lane, so priorities
 * are kept within a lane and do not add more lanes.
 */
type Lane = {
  readonly key: string;
  readonly partition: string;
  readonly queue: string;
  readonly definition: JobDefinition;
  readonly suspicion: Suspicion;
  readonly paths: PriorityFifo<string>;
  lastServed: number;
};

/** A slot, held for one job. */
export type Ticket = Readonly<{ path: string; partition: string; definition: JobDefinition; isExpress: boolean }>;

function count(counts: Map<string, number>, key: string, change: number): void {
  const total = (counts.get(key) ?? 0) + change;
  if (total === 0) counts.delete(key);
  else counts.set(key, total);
}

/** Chooses which ready job gets a slot: by tier, then by the partition with the fewest slots, then by priority. */
export class Admission {
  readonly #capacity: Capacity;
  readonly #definitions: ReadonlyMap<string, JobDefinition>;
  readonly #queueAt: (path: string) => Queue;
  readonly #quarantine: Quarantine;
  readonly #lanes = new Map<string, Lane>();
  readonly #places = new Map<string, Readonly<{ lane: Lane; priority: number }>>();
  readonly #heldByPartition = new Map<string, number>();
  readonly #heldByType = new Map<string, number>();
  readonly #servedByPartition = new Map<string, number>();
  #held = 0;
  #heldByExpress = 0;
  #served = 0;

  constructor(
    capacity: Capacity,
    definitions: ReadonlyMap<string, JobDefinition>,
    queueAt: (path: string) => Queue,
    quarantine: Quarantine,
  ) {
    this.#quarantine = quarantine;
    this.#capacity = capacity;
    this.#definitions = definitions;
    this.#queueAt = queueAt;
  }

  /** Adds a ready job. If this host has not loaded the job's type, the job is left to other hosts. */
  add(path: string, job: JobSummary): void {
    const { jobType, queue, priority = 0 } = job;
    const definition = this.#definitions.get(jobType);
    if (!definition) return;
    const partition = partitionOf(path);
    const suspicion = suspicionOf(job);
    const key = `${partition}/${queue}/${jobType}/${suspicion}`;
    if (this.#places.get(path)?.lane.key !== key) this.remove(path);
    let lane = this.#lanes.get(key);
    if (!lane) {
      lane = {
        key,
        partition,
        queue: queuePath(partition, queue),
        definition,
        suspicion,
        paths: new PriorityFifo(),
        lastServed: 0,
      };
      this.#lanes.set(key, lane);
    }
    lane.paths.add(path, priority);
    this.#places.set(path, { lane, priority });
  }

  remove(path: string): void {
    const place = this.#places.get(path);
    if (!place) return;
    const { lane, priority } = place;
    this.#places.delete(path);
    lane.paths.delete(path, priority);
    if (lane.paths.first === undefined) this.#lanes.delete(lane.key);
  }

  /** Removes the next job that may start, and takes a slot for it. */
  next(): Ticket | undefined {
    const open = this.#openLanes();
    if (open.length === 0) return undefined;
    const { partition } = open.reduce((a, b) => (this.#comparePartitions(a, b) <= 0 ? a : b));
    const lane = open
      .filter((lane) => lane.partition === partition)
      .reduce((a, b) => (this.#compare(a, b) <= 0 ? a : b));
    const path = lane.paths.first;
    if (path === undefined) return undefined;
    lane.lastServed = ++this.#served;
    this.remove(path);
    this.#quarantine.hold(path, lane.suspicion);
    return this.#takeSlot(path, partition, lane.queue, lane.definition);
  }

  /**
   * Takes a slot for a job that is not queued yet. This overtakes no waiting job, because any that could use the free
   * slot would already have taken it.
   */
  reserve(path: string, { jobType, queue: name }: Placement): Ticket | undefined {
    const definition = this.#definitions.get(jobType);
    const partition = partitionOf(path);
    const queue = queuePath(partition, name);
    const mayStart = definition && this.#hasRoom(queue, definition) && this.#quarantine.admits("none");
    return mayStart ? this.#takeSlot(path, partition, queue, definition) : undefined;
  }

  release(ticket: Ticket): void {
    this.#count(ticket, -1);
    this.#quarantine.release(ticket.path);
  }

  #openLanes(): readonly Lane[] {
    const quarantine = this.#quarantine;
    const withRoom = [...this.#lanes.values()].filter(({ queue, definition }) => this.#hasRoom(queue, definition));
    const prime = withRoom.filter(({ suspicion }) => suspicion === "prime" && quarantine.admits(suspicion));
    if (prime.length > 0) return quarantine.makeRoom(this.#held === 0) ? prime : [];
    quarantine.stopMakingRoom();
    return withRoom.filter(({ suspicion }) => quarantine.admits(suspicion));
  }

  #tier({ queue }: Lane): number {
    return TIERS.indexOf(this.#queueAt(queue).tier);
  }

  #comparePartitions(a: Lane, b: Lane): number {
    const held = ({ partition }: Lane) => this.#heldByPartition.get(partition) ?? 0;
    return this.#tier(a) - this.#tier(b) || held(a) - held(b) || this.#lastServed(a) - this.#lastServed(b);
  }

  #lastServed({ partition }: Lane): number {
    return this.#servedByPartition.get(partition) ?? 0;
  }

  #compare(a: Lane, b: Lane): number {
    return this.#tier(a) - this.#tier(b) || b.paths.priority - a.paths.priority || a.lastServed - b.lastServed;
  }

  #hasRoom(queue: string, { name, concurrency }: JobDefinition): boolean {
    const { slots, expressSlots } = this.#capacity;
    const { tier, paused } = this.#queueAt(queue);
    if (paused || this.#held >= slots + expressSlots || (this.#heldByType.get(name) ?? 0) >= concurrency) return false;
    return tier === "express" || this.#held - this.#heldByExpress < slots;
  }

  #takeSlot(path: string, partition: string, queue: string, definition: JobDefinition): Ticket {
    const ticket = { path, partition, definition, isExpress: this.#queueAt(queue).tier === "express" };
    this.#servedByPartition.set(partition, ++this.#served);
    this.#count(ticket, 1);
    return ticket;
  }

  #count({ partition, definition, isExpress }: Ticket, change: number): void {
    this.#held += change;
    if (isExpress) this.#heldByExpress += change;
    count(this.#heldByPartition, partition, change);
    count(this.#heldByType, definition.name, change);
  }
}
