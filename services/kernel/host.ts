import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Origin } from "../../domain/kernel/envelope.ts";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Instance } from "../../domain/kernel/instance/instance.ts";
import { Kinds } from "../../domain/kernel/node/kinds.ts";
import { KERNEL_PROJECTIONS, READ_MODEL_VERSION } from "../../projections/kernel/schema.ts";
import { Access } from "./access/access.ts";
import { byName } from "./by-name.ts";
import { Membership } from "./cluster/membership.ts";
import { Presence } from "./cluster/presence.ts";
import { DEFAULT_CAPACITY } from "./jobs/admission.ts";
import { JobContext } from "./jobs/context.ts";
import type { JobDefinition } from "./jobs/definition.ts";
import { Dispatcher } from "./jobs/dispatcher.ts";
import { Enqueuer } from "./jobs/enqueue.ts";
import { describeInstance, type Machine } from "./jobs/router.ts";
import type { Kernel } from "./kernel.ts";
import type { Mesh } from "./mesh.ts";
import { Api } from "./modules/api.ts";
import { inStartOrder, type Module, type Started, type Timing, withServices } from "./modules/module.ts";
import { call } from "./modules/operation.ts";
import type { HostOptions } from "./modules/options.ts";
import { NodeTypes } from "./nodes/node-types.ts";
import type { Clock } from "./ports/clock.ts";
import type { Database } from "./ports/database.ts";
import type { EventLog } from "./ports/event-log.ts";
import type { ReadSecret } from "./ports/secrets.ts";
import type { Warn } from "./ports/warn.ts";
import { startProcess } from "./process-definitions/start.ts";
import { Processes } from "./processes/processes.ts";
import { Transitions } from "./processes/transitions.ts";
import { SchemaScans } from "./queries/schema-scans.ts";
import { ReadModels } from "./read-models/read-models.ts";
import { Credentials } from "./sign-in/credentials.ts";
import { LiveFeed } from "./streams/live-feed.ts";
import { Streams } from "./streams/streams.ts";
import { triggerProcesses } from "./triggers/node-triggers.ts";
import { Scheduler } from "./triggers/scheduler.ts";

export type Ports = Pick<Kernel, "data" | "cores" | "isSoleHost"> &
  Readonly<{
    log: EventLog;
    database: Database;
    readSecret: ReadSecret;
    clock: Clock;
    warn: Warn;
    machine: Machine;
    /** The id decides which jobs a host takes first, so a simulation must set it. Default: a random id. */
    hostId?: string;
  }>;

const STOP_GRACE_MS = 20_000;

export function kindsOf(modules: readonly Module[], options: HostOptions = {}): Kinds {
  const aggregates = [...modules, options].flatMap((one) => one.aggregates ?? []);
  return new Kinds(
    modules.flatMap(({ kinds = [] }) => kinds),
    [...byName("aggregates", aggregates).values()],
  );
}

/** One running Heddle: the kernel and some modules, over one set of ports. It leaves the ports open. */
export class Host implements Kernel {
  readonly id: string;
  readonly data: string;
  readonly cores: number;
  readonly isSoleHost: boolean;
  readonly instance: Instance;
  readonly clock: Clock;
  readonly warn: Warn;
  readonly readSecret: ReadSecret;
  readonly kinds: Kinds;
  readonly nodeTypes: NodeTypes;
  readonly jobTypes = new Map<string, JobDefinition>();
  readonly log: EventLog;
  readonly streams: Streams;
  readonly past: Transitions;
  readonly feed: LiveFeed;
  readonly access: Access;
  readonly readModels: ReadModels;
  readonly enqueuer = new Enqueuer(this);
  readonly credentials = new Credentials(this);
  readonly schemaScans = new SchemaScans(this);
  readonly derivedNodes: Kernel["derivedNodes"] = new Map();
  readonly presence = new Presence(this);
  readonly membership: Membership | undefined;
  readonly api = new Api();
  readonly modules: readonly Module[];
  readonly meshFor = (origin: Origin): Mesh => this.api.meshFor(origin);
  readonly typesSeen: Kernel["typesSeen"] = async (origin, changes) =>
    (await Promise.all([...this.#started.values()].map((one) => one.typesSeen?.(origin, changes) ?? []))).flat();
  /** Resolves once every module has started, and the triggers and schedules are on record. */
  readonly ready: Promise<void>;
  dispatcher: Dispatcher | undefined;
  processes: Processes | undefined;

  readonly #started = new Map<Module, Started>();
  readonly #stopGraceMs: number;
  #scheduler: Scheduler | undefined;
  #drained: Promise<unknown> | undefined;

  constructor(ports: Ports, modules: readonly Module[], options: HostOptions) {
    const { runJobs = true, stopGraceMs = STOP_GRACE_MS } = options;
    if (!(Number.isFinite(stopGraceMs) && stopGraceMs >= 0)) {
      throw new HeddleError("InvalidArgument", "stopGraceMs must be a number of milliseconds, 0 or more.");
    }
    const { log, database, clock, warn, isSoleHost, hostId: id = randomUUID().slice(-12) } = ports;
    this.#stopGraceMs = stopGraceMs;
    this.modules = [...byName("modules", inStartOrder([...modules, ...(options.modules ?? [])])).values()];
    this.id = id;
    this.data = ports.data;
    this.cores = ports.cores;
    this.isSoleHost = isSoleHost;
    this.instance = describeInstance(ports.machine, options.instance);
    this.clock = clock;
    this.warn = warn;
    this.readSecret = ports.readSecret;
    const kinds = kindsOf(this.modules, options);
    this.kinds = kinds;
    this.nodeTypes = new NodeTypes(kinds);
    this.log = log;
    this.streams = new Streams(log, clock, warn);
    this.past = new Transitions(log);
    this.access = new Access(log, this.streams, kinds);
    const keepUp = this.access.keepUpWith.bind(this.access);
    this.feed = new LiveFeed(log, kinds.prefixes, this.streams, keepUp);
    const projections = [...KERNEL_PROJECTIONS, ...this.modules.flatMap(({ readModels = [] }) => readModels)];
    const projecting = { kinds, projections, version: READ_MODEL_VERSION };
    this.readModels = new ReadModels(
      { id, isSoleHost, log, database, clock, warn, ...projecting, beforeProjecting: keepUp },
      this.streams,
    );
    this.membership = runJobs && !isSoleHost ? new Membership(this) : undefined;
    this.ready = this.#start(options);
    this.ready.catch(() => {}); // Whoever opens the host reports it.
  }

  get timings(): readonly Timing[] {
    return [...this.#started.values()].flatMap(({ timings = [] }) => timings);
  }

  /** Replays the log into the read models, and then into whatever the modules derive from it. */
  async rebuild(): Promise<void> {
    await this.readModels.rebuild();
    for (const module of this.#started.values()) await module.rebuild?.();
  }

  /** Tells the modules that a person has signed in. */
  signedIn(origin: Origin): void {
    for (const module of this.#started.values()) module.signedIn?.(origin);
  }

  /** Returns the kernel as a module sees it, extended with the services of that module and of its dependencies. */
  hostOf<Provides>(module: Module<Provides>): Kernel & Provides {
    const provided = [...(module.needs ?? []), module].map((one) => this.#started.get(one as Module)?.provides);
    return withServices(this, Object.assign({}, ...provided));
  }

  /** Stops starting jobs, steps and deliveries. Resolves once the running ones finish or the grace period ends. */
  drain(): Promise<unknown> {
    // If the log was replaced, no step's result could be recorded, so there is no reason to wait.
    const graceMs = this.log.replaced?.aborted ? 0 : this.#stopGraceMs;
    this.#drained ??= Promise.all([this.dispatcher, ...this.#started.values()].map((one) => one?.drain?.(graceMs)));
    return this.#drained;
  }

  async close(): Promise<void> {
    const drained = this.drain();
    const started = [...this.#started.values()].reverse();
    for (const module of started) await module.stop?.();
    await this.#scheduler?.stop();
    await this.processes?.stop();
    await Promise.all([this.membership?.leave(), drained]);
    await this.dispatcher?.stop();
    await this.membership?.stop();
    this.presence.stop();
    await this.streams.settled();
    for (const module of started) await module.close?.();
    this.feed.close();
    this.access.close();
    await this.readModels.close();
  }

  async #start(options: HostOptions): Promise<void> {
    const signatures = call("GET /operations", {
      summary: "List this host's operations, from which the remote SDK builds its methods",
      output: z.record(z.string(), z.object({ kind: z.string() })),
      run: async () => this.api.signatures,
    });
    this.api.add(this, "api", { signatures });
    const Context = class extends JobContext {};
    const declared = [...this.modules, options];
    const projections = [...new Set(declared.flatMap((one) => one.projections ?? []))];
    for (const module of this.modules) {
      const starting = module.start?.(this.hostOf(module) as never, { ...options, projections }) ?? {};
      // If every module starts synchronously, the host is usable as soon as it is constructed.
      this.#started.set(module, starting instanceof Promise ? await starting : starting);
      const host = this.hostOf(module);
      for (const [subject, entries] of Object.entries(module.operations ?? {})) this.api.add(host, subject, entries);
      for (const [name, method] of Object.entries(module.jobMethods ?? {})) Context.offer(name, host, method);
    }
    const started = [...this.#started.values()];
    const [placeRights, rival] = started.flatMap((one) => one.placeRights ?? []);
    if (rival) throw new HeddleError("InvalidArgument", "Only one module can provide placeRights.");
    if (placeRights) this.access.places = placeRights;
    const { runJobs = true, onlyJobType, capacity } = options;
    const defined = byName(
      "processes",
      declared.flatMap((one) => one.processes ?? []),
    );
    const ofUsers = Array.from(defined.values(), (process) => startProcess(this, process));
    const jobs = [...new Set([...started, ...declared, ...ofUsers].flatMap((one) => one.jobs ?? []))];
    for (const { trigger } of jobs.flatMap(({ triggers }) => triggers)) this.kinds.checkFollowable(trigger.type);
    this.nodeTypes.add([...started, ...declared].flatMap((one) => one.types ?? []));
    for (const [name, job] of byName("job types", jobs))
      if (name === (onlyJobType ?? name)) this.jobTypes.set(name, job);

    const runsAll = runJobs && !onlyJobType;
    const own = [...started, ...ofUsers].flatMap((one) => one.processes ?? []);
    const processes = new Processes(this, own, runsAll, () => triggerProcesses(this, jobs));
    this.processes = processes;
    this.streams.holdWritesUntil(processes.registered);
    this.#scheduler = new Scheduler(this, runsAll ? jobs : []);
    this.dispatcher = runJobs ? new Dispatcher(this, { ...DEFAULT_CAPACITY, ...capacity }, Context) : undefined;
    await processes.registered;
    const duties = [...processes.names, ...this.#scheduler.names];
    this.membership?.join({ id: this.id, instance: this.instance, jobTypes: [...this.jobTypes.keys()], duties });
    await this.#scheduler.checked;
    for (const module of started) await module.ready?.();
  }
}
