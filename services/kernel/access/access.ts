import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { concatMap, type MonoTypeOperatorFunction, Observable } from "rxjs";
import { below, contains, intersection, type Span } from "../../../domain/kernel/access/asked.ts";
import {
  type Assignment,
  grant,
  type Policy,
  partition as partitionKind,
  policy,
  type Standing,
} from "../../../domain/kernel/access/kinds.ts";
import { AccessDeniedError, includes, type Right } from "../../../domain/kernel/access/permissions.ts";
import {
  collectionAbove,
  collectionOfPlace,
  dependsOnPlaces,
  placeRulesOf,
} from "../../../domain/kernel/access/places.ts";
import { subtree } from "../../../domain/kernel/access/reads.ts";
import type { Rules } from "../../../domain/kernel/access/rules.ts";
import { ANONYMOUS, grantPath, INGEST_SERVICE, isService, policyPath } from "../../../domain/kernel/access/subjects.ts";
import type { Decider, DomainEvent } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { job } from "../../../domain/kernel/job/decider.ts";
import type { Job } from "../../../domain/kernel/job/job.ts";
import { withheld } from "../../../domain/kernel/job/withheld.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { ADMIN_PARTITION, namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { permissionToCreate } from "../../../domain/kernel/satellite.ts";
import type { Viewer } from "../../../projections/kernel/read-records.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";
import { spansIn, type Visibility, visibilityOf } from "../../../projections/kernel/visibility.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import type { Head } from "../streams/head.ts";
import { streamOf } from "../streams/records.ts";
import type { Streams } from "../streams/streams.ts";
import { closedPlaces, type PlaceRights } from "./place-rights.ts";
import { ReadRecords, WithheldError } from "./read-records.ts";
import { ACCESS_PREFIX, RulesFollower } from "./rules-follower.ts";

/** Callers with the same key have the same rights. */
export const keyOf = ({ actor, token }: Origin): string => `${token ? "token" : "person"} ${actor}`;

const neededFor = (right: Right, path: string): Right => (right === "Create" ? permissionToCreate(path) : right);

/** Makes every access decision. Reads, queries, search, history and live streams all use it. */
export class Access {
  readonly #log: EventLog;
  readonly #streams: Streams;
  readonly #follower: RulesFollower;
  readonly #visibilities = new LRUCache<string, Visibility>({ max: 1_000 });

  readonly #holes = new LRUCache<string, readonly string[]>({ max: 1_000 });
  readonly records: ReadRecords;
  /** The host replaces this with a module's implementation before it serves any call. */
  places: PlaceRights = closedPlaces(this);

  /** Emits whenever permissions may have changed. */
  readonly changes$: Observable<void>;

  /** Runs changes one at a time, so that each is checked against the result of the previous one. */
  readonly inTurn = pLimit(1);

  constructor(log: EventLog, streams: Streams, kinds: Kinds) {
    this.#log = log;
    this.#streams = streams;
    this.#follower = new RulesFollower(log);
    this.changes$ = this.#follower.changes$;
    this.changes$.subscribe(() => {
      this.#visibilities.clear();
      this.#holes.clear();
    });
    this.records = new ReadRecords(streams, kinds, {
      mayRead: (origin, path) =>
        dependsOnPlaces(path) ? this.places.allowsContent(origin, path) : this.allowsByRules(origin, "Read", path),
      holesOf: (origin) => this.#holesOf(origin),
      mayReadSpans: (origin, spans) => this.#mayReadSpans(origin, spans),
      quotesErased: (guardian, reads, begunAt) => this.places.quotesErased(guardian, reads, begunAt),
      everyone: async () => [ANONYMOUS, ...(await this.rules()).identityIds().filter((id) => id !== INGEST_SERVICE)],
    });
  }

  /**
   * Returns the current rules. They include every change made on this host, and other hosts' changes a moment later.
   */
  async rules(): Promise<Rules> {
    await this.#follower.reached();
    return this.#follower.rules;
  }

  async allows(origin: Origin, right: Right, path: string): Promise<boolean> {
    return (await this.allowsByRules(origin, right, path)) && (right !== "Read" || this.records.admits(origin, path));
  }

  /** Like `allows`, but ignores read records. */
  async allowsByRules(origin: Origin, right: Right, path: string): Promise<boolean> {
    if (dependsOnPlaces(path)) return this.places.allows(origin, neededFor(right, path), path);
    await this.#follower.reached();
    return this.#holds(origin, right, path);
  }

  /** Throws `AccessDenied` unless the caller has the right at the path. */
  require(origin: Origin, right: Right, path: string): Promise<void> {
    const allowed = this.requireByRules(origin, right, path);
    if (right !== "Read") return allowed;
    return allowed.then(async () => {
      if (!(await this.records.admits(origin, path))) throw new WithheldError(origin.actor, path);
    });
  }

  /** Like `require` for Read, except that a job whose content is withheld is returned with only its status. */
  async view<State>(origin: Origin, path: string, head: Head<State>): Promise<Head<State>> {
    if (!job.owns(path)) return this.require(origin, "Read", path).then(() => head);
    await this.requireByRules(origin, "Read", path);
    const { state, created } = head as Head<Job>;
    const isShown = !state || (await this.records.shows(origin, path, state, created));
    origin.reads?.add([path]);
    return isShown ? head : { ...head, state: withheld(state) as State };
  }

  /**
   * Like `require`, but ignores read records. A global admin can read a partition that does not exist, and finds it
   * empty. The first one to write there creates it and becomes its owner. Callers must therefore check a read after
   * making it.
   */
  async requireByRules(origin: Origin, right: Right, path: string): Promise<void> {
    await this.#follower.reached();
    const { actor } = origin;
    if (dependsOnPlaces(path) ? await this.allowsByRules(origin, right, path) : this.#holds(origin, right, path))
      return;
    const partition = partitionOf(path);
    if (!this.#follower.rules.partition(partition) && this.#holds(origin, "All", ADMIN_PARTITION)) {
      if (right === "Create" || right === "Execute" || right === "All") await this.#claim(origin, partition);
      else if (await this.#isAbsent(partition)) {
        if (right === "Read") return;
        throw new HeddleError("NodeNotFound", `There is no node at ${path}.`);
      }
      if (await this.allowsByRules(origin, right, path)) return;
    }
    throw new AccessDeniedError(actor, neededFor(right, path), path);
  }

  /** Whether the identity exists and is enabled. This is for operations that need no specific permission. */
  async isActive({ actor }: Origin): Promise<boolean> {
    return (await this.rules()).identity(actor)?.disabled === false;
  }

  /** The users who hold a right at a path. */
  async holders(right: Right, path: string): Promise<readonly string[]> {
    const rules = await this.rules();
    const users = rules.identityIds().filter((id) => !isService(id));
    const verdicts = await Promise.all(users.map((actor) => this.allowsByRules({ actor }, right, path)));
    return users.filter((_, index) => verdicts[index]);
  }

  /** The paths that the caller may read. It is based on paths alone, so it is valid only outside collections. */
  async visibility(origin: Origin): Promise<Visibility> {
    const rules = await this.rules();
    const key = keyOf(origin);
    const visibility =
      this.#visibilities.get(key) ?? visibilityOf(rules.scopes(), (path) => this.#holds(origin, "Read", path));
    this.#visibilities.set(key, visibility);
    return visibility;
  }

  /** Returns what SQL needs to decide which nodes the caller may read, and whose job content they may see. */
  async viewer(origin: Origin, sql: Sql): Promise<Viewer> {
    return { ...(await this.places.readability(origin, sql)), actor: origin.actor, holes: await this.#holesOf(origin) };
  }

  /** All paths at which the caller may be able to read something. */
  async reachOf(origin: Origin): Promise<readonly Span[]> {
    return [...(await this.places.unevenFor(origin)).map(below), ...spansIn(await this.visibility(origin))];
  }

  /** Forwards a live stream while the caller may read the path, and fails it with `AccessDenied` once they may not. */
  guard<Value>(origin: Origin, path: string): MonoTypeOperatorFunction<Value> {
    return this.#checking(origin, path, (value) => this.require(origin, "Read", path).then(() => value));
  }

  /** Like `guard`, but passes each head through `view`. */
  views<State>(origin: Origin, path: string): MonoTypeOperatorFunction<Head<State>> {
    return this.#checking(origin, path, (head) => this.view(origin, path, head));
  }

  /**
   * A live feed calls this before it delivers a batch, so that a revocation applies to every event written after it.
   */
  async keepUpWith(records: readonly StoredRecord[]): Promise<void> {
    const change = records.findLast(({ stream }) => stream.startsWith(ACCESS_PREFIX));
    if (change) await this.#follower.reached(change.position);
  }

  /** Sends a command to an access node without checking rights. Resolves once the change is in force on this host. */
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

  /** Grants, denies or revokes a role without checking the caller's rights. */
  assign(ruling: Assignment & Readonly<{ standing: Standing }>, origin: Origin): Promise<void> {
    const { scope, subject } = ruling;
    return this.#changeAt(scope, subject, (path) => this.change(grant, path, ruling, origin));
  }

  /** Sets a policy without checking the caller's rights. */
  setPolicy(scope: string, wanted: Policy, origin: Origin): Promise<void> {
    const stored = (path: string) => (path === policyPath(scope) ? wanted : { ...wanted, scope });
    return this.#changeAt(scope, undefined, (path) => this.change(policy, path, stored(path), origin));
  }

  close(): void {
    this.#follower.close();
  }

  /**
   * A place's rule is written to the nodes that already store it, or else to a new node whose path has no file name.
   */
  async #changeAt(scope: string, subject: string | undefined, change: (path: string) => Promise<void>): Promise<void> {
    const below = (root: string) => (subject === undefined ? policyPath(root) : grantPath(root, subject));
    const collection = collectionOfPlace(scope);
    if (!collection) return change(below(scope));
    const nodes = (await this.rules()).nodesAt(scope, subject);
    for (const path of nodes.length > 0 ? nodes : [below(`${placeRulesOf(collection)}/${randomUUID()}`)])
      await change(path);
  }

  #checking<Value>(
    origin: Origin,
    path: string,
    check: (value: Value) => Promise<Value>,
  ): MonoTypeOperatorFunction<Value> {
    const requireRead = () =>
      job.owns(path) ? this.requireByRules(origin, "Read", path) : this.require(origin, "Read", path);
    // Every wait for a job's result comes through here, and a chain of operators would allocate several times as much.
    return (source) =>
      new Observable((subscriber) => {
        const error = (cause: unknown) => subscriber.error(cause);
        const recheck = () => void requireRead().catch(error);
        // Checks at the start too. Otherwise silence would tell a denied caller that there is nothing to deliver.
        recheck();
        subscriber.add(this.changes$.subscribe({ next: recheck, error }));
        return source.pipe(concatMap(check)).subscribe(subscriber);
      });
  }

  /**
   * Returns the scopes that the caller cannot read although they can read the parent. One that ends in a slash may have
   * unreadable nodes anywhere inside it.
   */
  async #holesOf(origin: Origin): Promise<readonly string[]> {
    const rules = await this.rules();
    const mayRead = (path: string) => path !== "" && this.#holds(origin, "Read", path);
    const holes =
      this.#holes.get(keyOf(origin)) ??
      rules.scopes().filter((scope) => !collectionAbove(scope) && mayRead(namespaceOf(scope)) && !mayRead(scope));
    this.#holes.set(keyOf(origin), holes);
    return [...holes, ...(await this.places.unevenFor(origin)).map(subtree)];
  }

  async #mayReadSpans(origin: Origin, spans: readonly Span[]): Promise<boolean> {
    const readable = spansIn(await this.visibility(origin));
    const uneven = (await this.places.unevenFor(origin)).map(below);
    return (
      spans.every((span) => readable.some((one) => contains(one, span))) && intersection(spans, uneven).length === 0
    );
  }

  #holds(origin: Origin, right: Right, path: string): boolean {
    return includes(this.#follower.rules.permissionsOf(origin, path), neededFor(right, path));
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
