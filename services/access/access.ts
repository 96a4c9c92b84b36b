import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { concatMap, ignoreElements, type MonoTypeOperatorFunction, type Observable, takeUntil } from "rxjs";
import { partition as partitionKind } from "../../domain/access/kinds.ts";
import { AccessDeniedError, includes, type Right } from "../../domain/access/permissions.ts";
import type { Rules } from "../../domain/access/rules.ts";
import { ANONYMOUS, INGEST_SERVICE, isService } from "../../domain/access/subjects.ts";
import type { Decider, DomainEvent } from "../../domain/decider.ts";
import type { Origin } from "../../domain/envelope.ts";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import { job } from "../../domain/job/decider.ts";
import type { Job } from "../../domain/job/job.ts";
import { withheld } from "../../domain/job/withheld.ts";
import { ADMIN_PARTITION, namespaceOf, partitionOf } from "../../domain/path.ts";
import { permissionToCreate } from "../../domain/satellite.ts";
import type { Viewer } from "../../projections/read-records.ts";
import { type Visibility, visibilityOf } from "../../projections/visibility.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import type { Head } from "../streams/head.ts";
import { streamOf } from "../streams/records.ts";
import type { Streams } from "../streams/streams.ts";
import { ReadRecords, WithheldError } from "./read-records.ts";
import { ACCESS_PREFIX, RulesFollower } from "./rules-follower.ts";

const keyOf = ({ actor, token }: Origin): string => `${token ? "token" : "person"} ${actor}`;

/** The one place that says who may do what. Reads, queries, search, history and live streams all ask it. */
export class Access {
  readonly #log: EventLog;
  readonly #streams: Streams;
  readonly #follower: RulesFollower;
  readonly #visibilities = new LRUCache<string, Visibility>({ max: 1_000 });

  readonly #holes = new LRUCache<string, readonly string[]>({ max: 1_000 });
  readonly records: ReadRecords;

  /** Emits when any verdict may have changed. */
  readonly changes$: Observable<void>;

  /** Runs changes one at a time, so that each is judged by the rules that the one before it left. */
  readonly inTurn = pLimit(1);

  constructor(log: EventLog, streams: Streams) {
    this.#log = log;
    this.#streams = streams;
    this.#follower = new RulesFollower(log);
    this.changes$ = this.#follower.changes$;
    this.changes$.subscribe(() => {
      this.#visibilities.clear();
      this.#holes.clear();
    });
    this.records = new ReadRecords(streams, {
      mayRead: (origin, path) => this.allowsByRules(origin, "Read", path),
      holesOf: (origin) => this.#holesOf(origin),
      everyone: async () => [ANONYMOUS, ...(await this.rules()).identityIds().filter((id) => id !== INGEST_SERVICE)],
    });
  }

  /** They include every change made through this host, and those of other hosts a moment later. */
  async rules(): Promise<Rules> {
    await this.#follower.reached();
    return this.#follower.rules;
  }

  async allows(origin: Origin, right: Right, path: string): Promise<boolean> {
    return (await this.allowsByRules(origin, right, path)) && (right !== "Read" || this.records.admits(origin, path));
  }

  /** Like `allows`, whatever a job has read. */
  async allowsByRules(origin: Origin, right: Right, path: string): Promise<boolean> {
    await this.#follower.reached();
    return this.#holds(origin, right, path);
  }

  /** Throws `AccessDenied`. */
  async require(origin: Origin, right: Right, path: string): Promise<void> {
    await this.requireByRules(origin, right, path);
    if (right === "Read" && !(await this.records.admits(origin, path))) throw new WithheldError(origin.actor, path);
  }

  /** Like `require` for Read, except that a job whose content is withheld still gives its status. */
  async view<State>(origin: Origin, path: string, head: Head<State>): Promise<Head<State>> {
    if (!job.owns(path)) return this.require(origin, "Read", path).then(() => head);
    await this.requireByRules(origin, "Read", path);
    const { state, created } = head as Head<Job>;
    const isShown = !state || (await this.records.shows(origin, path, state, created?.actor));
    origin.reads?.add([path]);
    return isShown ? head : { ...head, state: withheld(state) as State };
  }

  /**
   * Like `require`, whatever a job has read. A partition that does not exist is open to global admins: they read it as empty, and
   * the first to put something there creates it, and becomes its owner. So check a read after making it.
   */
  async requireByRules(origin: Origin, right: Right, path: string): Promise<void> {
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
    const key = keyOf(origin);
    const visibility =
      this.#visibilities.get(key) ?? visibilityOf(rules.scopes(), (path) => this.#holds(origin, "Read", path));
    this.#visibilities.set(key, visibility);
    return visibility;
  }

  /** With `visibility`, it tells SQL whose jobs, questions and approvals the caller is shown. */
  async viewer(origin: Origin): Promise<Viewer> {
    return { actor: origin.actor, holes: await this.#holesOf(origin) };
  }

  /** Passes a live stream on while the caller may read the path, and ends it with `AccessDenied` when that stops. */
  guard<Value>(origin: Origin, path: string): MonoTypeOperatorFunction<Value> {
    return this.#checking(origin, path, (value) => this.require(origin, "Read", path).then(() => value));
  }

  /** Like `guard`, with each head as `view` gives it. */
  views<State>(origin: Origin, path: string): MonoTypeOperatorFunction<Head<State>> {
    return this.#checking(origin, path, (head) => this.view(origin, path, head));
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

  #checking<Value>(
    origin: Origin,
    path: string,
    check: (value: Value) => Promise<Value>,
  ): MonoTypeOperatorFunction<Value> {
    const recheck = () =>
      job.owns(path) ? this.requireByRules(origin, "Read", path) : this.require(origin, "Read", path);
    const refusal$ = this.changes$.pipe(concatMap(recheck), ignoreElements());
    return (source) => source.pipe(concatMap(check), takeUntil(refusal$));
  }

  /** The scopes at which the caller's reading stops. */
  async #holesOf(origin: Origin): Promise<readonly string[]> {
    const rules = await this.rules();
    const mayRead = (path: string) => path !== "" && this.#holds(origin, "Read", path);
    const holes =
      this.#holes.get(keyOf(origin)) ??
      rules.scopes().filter((scope) => mayRead(namespaceOf(scope)) && !mayRead(scope));
    this.#holes.set(keyOf(origin), holes);
    return holes;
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
