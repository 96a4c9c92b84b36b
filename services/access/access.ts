import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { concatMap, ignoreElements, type MonoTypeOperatorFunction, type Observable, takeUntil } from "rxjs";
import { partition as partitionKind } from "../../domain/access/kinds.ts";
import { AccessDeniedError, includes, type Right } from "../../domain/access/permissions.ts";
import type { Rules } from "../../domain/access/rules.ts";
import { isService } from "../../domain/access/subjects.ts";
import type { Decider, DomainEvent } from "../../domain/decider.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import { ADMIN_PARTITION, partitionOf } from "../../domain/path.ts";
import { permissionToCreate } from "../../domain/satellite.ts";
import { type Visibility, visibilityOf } from "../../projections/visibility.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import { streamOf } from "../streams/records.ts";
import type { Streams } from "../streams/streams.ts";
import { ACCESS_PREFIX, RulesFollower } from "./rules-follower.ts";

/** The one place that says who may do what. Reads, queries, search, history and live streams all ask it. */
export class Access {
  readonly #log: EventLog;
  readonly #streams: Streams;
  readonly #follower: RulesFollower;
  readonly #visibilities = new LRUCache<string, Visibility>({ max: 1_000 });

  /** Emits when any verdict may have changed. */
  readonly changes$: Observable<void>;

  /** Runs changes one at a time, so that each is judged by the rules that the one before it left. */
  readonly inTurn = pLimit(1);

  constructor(log: EventLog, streams: Streams) {
    this.#log = log;
    this.#streams = streams;
    this.#follower = new RulesFollower(log);
    this.changes$ = this.#follower.changes$;
    this.changes$.subscribe(() => this.#visibilities.clear());
  }

  /** They include every change made through this host, and those of other hosts a moment later. */
  async rules(): Promise<Rules> {
    await this.#follower.reached();
    return this.#follower.rules;
  }

  async allows(origin: Origin, right: Right, path: string): Promise<boolean> {
    await this.#follower.reached();
    return this.#holds(origin, right, path);
  }

  /**
   * Throws `AccessDenied`. A partition that does not exist is open to global admins: they read it as empty, and
   * the first to put something there creates it, and becomes its owner. So check a read after making it.
   */
  async require(origin: Origin, right: Right, path: string): Promise<void> {
    await this.#follower.reached();
    const { actor } = origin;
    if (this.#holds(origin, right, path)) return;
    const partition = partitionOf(path);
    if (!this.#follower.rules.partition(partition) && this.#holds(origin, "All", ADMIN_PARTITION)) {
      if (right === "Create" || right === "Execute" || right === "All") await this.#claim(origin, partition);
      else if (await this.#isAbsent(partition)) {
        if (right === "Read") return;
        throw new HeddleError("NodeNotFound", `There is no node at ${path}.`);
      }
      if (this.#holds(origin, right, path)) return;
    }
    throw new AccessDeniedError(actor, right === "Create" ? permissionToCreate(path) : right, path);
  }

  /** Whether the identity exists and is enabled, for what needs no right beyond that. */
  async isActive({ actor }: Origin): Promise<boolean> {
    return (await this.rules()).identity(actor)?.disabled === false;
  }

  /** The users who hold a right at a path. */
  async holders(right: Right, path: string): Promise<readonly string[]> {
    const rules = await this.rules();
    return rules.identityIds().filter((id) => !isService(id) && this.#holds({ actor: id }, right, path));
  }

  async visibility(origin: Origin): Promise<Visibility> {
    const rules = await this.rules();
    const key = `${origin.token ? "token" : "person"} ${origin.actor}`;
    const visibility =
      this.#visibilities.get(key) ?? visibilityOf(rules.scopes(), (path) => this.#holds(origin, "Read", path));
    this.#visibilities.set(key, visibility);
    return visibility;
  }

  /** Passes a live stream on while the caller may read the path, and ends it with `AccessDenied` when that stops. */
  guard<Value>(origin: Origin, path: string): MonoTypeOperatorFunction<Value> {
    const check = () => this.require(origin, "Read", path);
    const refusal$ = this.changes$.pipe(concatMap(check), ignoreElements());
    return (source) =>
      source.pipe(
        concatMap((value) => check().then(() => value)),
        takeUntil(refusal$),
      );
  }

  /** A live feed calls this before it delivers a batch, so that nothing written after a revocation outruns it. */
  async keepUpWith(records: readonly StoredRecord[]): Promise<void> {
    const change = records.findLast(({ stream }) => stream.startsWith(ACCESS_PREFIX));
    if (change) await this.#follower.reached(change.position);
  }

  /** Commands an access node, unchecked, and resolves once the change is in force on this host. */
  async change<State, Command, Event extends DomainEvent>(
    kind: Decider<State, Command, Event>,
    path: string,
    command: Command,
    origin: Origin,
  ): Promise<void> {
    try {
      await this.#streams.execute(kind, path, command, origin);
    } finally {
      await this.#catchUpOn(path);
    }
  }

  close(): void {
    this.#follower.close();
  }

  #holds(origin: Origin, right: Right, path: string): boolean {
    return includes(
      this.#follower.rules.permissionsOf(origin, path),
      right === "Create" ? permissionToCreate(path) : right,
    );
  }

  async #claim(origin: Origin, partition: string): Promise<void> {
    await this.change(partitionKind, partition, { type: "Create", owner: origin.actor }, origin).catch((error) => {
      if (!hasCode(error, "NodeAlreadyExists")) throw error;
    });
  }

  /** Asks the log itself, since another host may have created the partition a moment ago. */
  async #isAbsent(partition: string): Promise<boolean> {
    await this.#catchUpOn(partition);
    return !this.#follower.rules.partition(partition);
  }

  async #catchUpOn(path: string): Promise<void> {
    await this.#follower.reached((await this.#log.readLast(streamOf(partitionKind.category, path)))?.position);
  }
}
