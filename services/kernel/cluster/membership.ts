import { setMaxListeners } from "node:events";
import { Subject } from "rxjs";
import type { Instance } from "../../../domain/kernel/instance/instance.ts";
import type { Core } from "../core.ts";
import { persist, type Surroundings } from "../persist.ts";
import { APPEND_BYTES_MAX, type NewRecord, NO_STREAM, type StoredRecord, sizeOf } from "../ports/event-log.ts";
import { bareRecord, streamOf } from "../streams/records.ts";
import { PRESENCE_CATEGORY, type Presence } from "./presence.ts";

/** A host that runs jobs, and what it has loaded. */
export type Member = Readonly<{
  id: string;
  instance: Instance;
  jobTypes: readonly string[];
  /** The names of its process managers and schedules. The log stores them under this field. */
  duties: readonly string[];
}>;

type Change = (members: readonly Member[]) => readonly Member[];

export const MEMBERSHIP_STREAM = streamOf(PRESENCE_CATEGORY, "roster");
const RECORDS_KEPT = 16;

const without =
  (host: string): Change =>
  (members) =>
    members.filter(({ id }) => id !== host);

/**
 * A host that crashes at every start adds an entry each time. If the list is too large, the oldest entries are dropped,
 * and hosts that are alive rejoin.
 */
function recordOf(members: readonly Member[]): NewRecord {
  const record = bareRecord("RosterChanged", { members });
  return sizeOf(record) > APPEND_BYTES_MAX && members.length > 1 ? recordOf(members.slice(1)) : record;
}

/**
 * The hosts that share a log, oldest first. A dead host stays listed until another finds it silent while it has work. A
 * live host that is evicted rejoins. The list only decides which host tries first: safety comes from the log's expected
 * revisions.
 */
export class Membership {
  readonly id: string;
  readonly #presence: Presence;
  readonly #stop = new AbortController();
  readonly #surroundings: Surroundings;
  readonly #changes = new Subject<void>();
  readonly #suspected = new Set<string>();
  #members: readonly Member[] = [];
  #revision = NO_STREAM;
  #self: Member | undefined;
  #joined: Promise<unknown> | undefined;

  readonly changes$ = this.#changes.asObservable();

  constructor({ id, log, clock, warn, presence }: Core & Readonly<{ presence: Presence }>) {
    setMaxListeners(0, this.#stop.signal);
    this.id = id;
    this.#surroundings = { log, clock, warn, signal: this.#stop.signal };
    this.#presence = presence;
  }

  get members(): readonly Member[] {
    return this.#members;
  }

  async refresh(): Promise<void> {
    this.#learn(await this.#surroundings.log.readLast(MEMBERSHIP_STREAM));
  }

  join(self: Member): void {
    this.#self = self;
    void this.#addSelf().then(() => {
      // Every host responds to a membership change with a heartbeat, so a new host detects those that died while idle.
      for (const { id } of this.#members) this.suspect(id);
      return persist(this.#surroundings, "follow the membership list", () => this.#follow());
    });
  }

  /** Evicts a host that should be working, unless it sends a heartbeat soon. */
  suspect(host: string): void {
    if (host === this.id || this.#suspected.has(host) || this.#stop.signal.aborted) return;
    this.#suspected.add(host);
    void persist(this.#surroundings, "check another host's heartbeat", async () => {
      if (await this.#presence.staysSilent(host, this.#stop.signal)) await this.evict(host);
    }).then(() => this.#suspected.delete(host));
  }

  evict(host: string): Promise<void> {
    return this.#change(without(host));
  }

  /** Leaves the list, so that other hosts take over new work while this one finishes its running jobs. */
  async leave(): Promise<void> {
    this.#self = undefined;
    await this.evict(this.id).catch((error) => this.#surroundings.warn("This host could not leave the cluster", error));
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#joined;
  }

  #addSelf(): Promise<unknown> {
    const add: Change = (members) =>
      !this.#self || members.some(({ id }) => id === this.id) ? members : [...members, this.#self];
    this.#joined = persist(this.#surroundings, "join the other hosts", async () => {
      await this.#change(add);
      if (!this.#self) await this.evict(this.id); // It has left meanwhile.
    });
    return this.#joined;
  }

  async #follow(): Promise<void> {
    const { log, signal } = this.#surroundings;
    const last = await log.readLast(MEMBERSHIP_STREAM);
    await this.#heard(last);
    for await (const { records } of log.follow({
      prefixes: [MEMBERSHIP_STREAM],
      after: last?.position ?? "start",
      signal,
    })) {
      if (records.length > 0) await this.#heard(records.at(-1));
    }
  }

  async #heard(record: StoredRecord | undefined): Promise<void> {
    this.#learn(record);
    if (!this.#self) return;
    if (!this.#members.some(({ id }) => id === this.id)) await this.#addSelf();
    if (this.#members.length > 1) this.#presence.heartbeatWhile(() => false);
  }

  #learn(record: StoredRecord | undefined): void {
    if (!record || record.revision <= this.#revision) return;
    this.#revision = record.revision;
    this.#members = JSON.parse(record.data).members;
    this.#changes.next();
  }

  async #change(change: Change): Promise<void> {
    const { log } = this.#surroundings;
    for (;;) {
      await this.refresh();
      const [expected, after] = [this.#revision, change(this.#members)];
      if (after.length === this.#members.length) return;
      const record = recordOf(after);
      const result = await log.append(MEMBERSHIP_STREAM, expected, [record]);
      if (result.conflict) continue;
      this.#learn({ ...record, stream: MEMBERSHIP_STREAM, revision: expected + 1, position: result.position });
      if (expected > 0 && expected % RECORDS_KEPT === 0) await log.truncate(MEMBERSHIP_STREAM, expected + 1);
      return;
    }
  }
}
