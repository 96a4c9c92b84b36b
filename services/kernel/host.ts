import { randomUUID } from "node:crypto";
import type { ReadContent } from "../../domain/documents/document/content.ts";
import { OWNER_ID } from "../../domain/kernel/access/subjects.ts";
import type { Origin } from "../../domain/kernel/envelope.ts";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Instance } from "../../domain/kernel/instance/instance.ts";
import { checkNotBuiltIn } from "../../domain/kernel/node/kinds.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { parsePath } from "../../domain/kernel/path.ts";
import type { Fetch, Slice } from "../../domain/kernel/query/matches.ts";
import { READ_MODEL_VERSION } from "../../projections/kernel/schema.ts";
import { Ingestion } from "../documents/ingestion/ingestion.ts";
import { Learning } from "../documents/learning/learning.ts";
import { reEmbedding } from "../documents/models/re-embedding.ts";
import { ModelRouter } from "../documents/models/router.ts";
import type { Extractor } from "../documents/ports/extractor.ts";
import type { Storage } from "../documents/ports/storage.ts";
import { contentReader } from "../documents/reading/content.ts";
import { logProcesses } from "../documents/reading/logs.ts";
import { Sketches } from "../documents/reading/sketches.ts";
import type { ActivityType } from "../extensions/activities/definition.ts";
import type { Compiler } from "../extensions/dynamic-types/compiler.ts";
import { Releases } from "../extensions/dynamic-types/releases.ts";
import { Logons } from "../extensions/logon/logons.ts";
import type { Activity } from "../workflow/approvals/activity.ts";
import type { Governance } from "../workflow/approvals/approvals.ts";
import { Producers } from "../workflow/durable-streams/producers.ts";
import { Subscribers } from "../workflow/durable-streams/subscribers.ts";
import { flowJobs, flowProcesses } from "../workflow/flows.ts";
import { Access } from "./access/access.ts";
import { Roster } from "./cluster/membership.ts";
import { Presence } from "./cluster/presence.ts";
import type { HostOptions, Ports } from "./host-options.ts";
import { DEFAULT_CAPACITY } from "./jobs/admission.ts";
import type { JobDefinition } from "./jobs/definition.ts";
import { Dispatcher, STOP_GRACE_MS } from "./jobs/dispatcher.ts";
import { Enqueuer } from "./jobs/enqueue.ts";
import { describeInstance } from "./jobs/router.ts";
import { Mesh } from "./mesh.ts";
import type { Clock } from "./ports/clock.ts";
import type { EventLog } from "./ports/event-log.ts";
import type { ReadSecret } from "./ports/secrets.ts";
import type { Warn } from "./ports/warn.ts";
import { installFeatures } from "./processes/features.ts";
import type { Process } from "./processes/process.ts";
import { Processes } from "./processes/processes.ts";
import { Transitions } from "./processes/transitions.ts";
import { candidatesOf } from "./queries/answer.ts";
import { Surveys } from "./queries/surveys.ts";
import { ReadModels } from "./read-models/read-models.ts";
import { Credentials } from "./sign-in/credentials.ts";
import { LiveFeed } from "./streams/live-feed.ts";
import { Streams } from "./streams/streams.ts";
import { triggerProcesses } from "./triggers/node-triggers.ts";
import { Scheduler } from "./triggers/scheduler.ts";

function byName<Named extends { name: string }>(what: string, all: readonly Named[]): Map<string, Named> {
  const named = new Map(all.map((one) => [one.name, one]));
  const twin = all.find((one) => named.get(one.name) !== one);
  if (twin) throw new HeddleError("InvalidArgument", `Two ${what} are called ${twin.name}.`);
  return named;
}

/** One running Heddle: the services over one set of ports. It does not own the ports, and leaves them open. */
export class Host {
  /** Names this incarnation in leases. A restarted host is another host. */
  readonly id: string;
  readonly log: EventLog;
  readonly extractor: Extractor;
  readonly models: ModelRouter;
  readonly compiler: Compiler;
  readonly storage: Storage;
  readonly readSecret: ReadSecret;
  readonly clock: Clock;
  readonly warn: Warn;
  readonly cores: number;
  readonly isSoleHost: boolean;
  readonly embedsLogs: boolean;
  readonly instance: Instance;
  /** Those that it was opened with, and the dynamic ones in use. */
  readonly nodeTypes: Map<string, NodeType>;
  readonly releases = new Releases(this);
  readonly webhookTargets: readonly string[];
  readonly jobTypes: ReadonlyMap<string, JobDefinition>;
  readonly governedActivities: ReadonlyMap<string, Activity>;
  readonly activityTypes: ReadonlyMap<string, ActivityType>;
  readonly governance: Governance;
  readonly readContent: ReadContent;
  readonly streams: Streams;
  /** Earlier states of nodes, for auditors. */
  readonly past: Transitions;
  readonly access: Access;
  readonly feed: LiveFeed;
  readonly readModels: ReadModels;
  readonly surveys = new Surveys(this);
  readonly sketches = new Sketches();
  readonly enqueuer: Enqueuer;
  readonly ingestion: Ingestion;
  readonly learning = new Learning(this);
  readonly producers = new Producers(this);
  readonly credentials = new Credentials(this);
  readonly subscribers: Subscribers;
  readonly logons: Logons;
  readonly presence = new Presence(this);
  /** Absent where this host has the log to itself, or runs no jobs. */
  readonly roster: Roster | undefined;
  readonly processes: Processes;
  readonly scheduler: Scheduler;
  readonly dispatcher: Dispatcher | undefined;
  readonly #stopGraceMs: number;
  #drained: Promise<unknown> | undefined;

  constructor(
    ports: Ports,
    {
      types = [],
      jobs = [],
      governedActivities = [],
      governance,
      logonActions = [],
      runJobs = true,
      onlyJobType,
      embedLogs = false,
      instance,
      capacity,
      stopGraceMs = STOP_GRACE_MS,
      webhookTargets = [],
      ...featureOptions
    }: HostOptions,
  ) {
    if (!(Number.isFinite(stopGraceMs) && stopGraceMs >= 0)) {
      throw new HeddleError("InvalidArgument", "stopGraceMs must be a number of milliseconds, from 0.");
    }
    this.#stopGraceMs = stopGraceMs;
    const { log, database, clock, warn } = ports;
    this.id = ports.hostId ?? randomUUID().slice(-12);
    this.log = log;
    this.extractor = ports.extractor;
    this.models = new ModelRouter(this, ports.models, ports.remoteModels ?? []);
    this.compiler = ports.compiler;
    this.storage = ports.storage;
    this.readSecret = ports.readSecret;
    this.clock = clock;
    this.warn = warn;
    this.cores = ports.cores;
    this.instance = describeInstance(ports.machine, instance);
    this.isSoleHost = ports.isSoleHost;
    this.embedsLogs = embedLogs;
    this.ingestion = new Ingestion(this);
    for (const type of types) checkNotBuiltIn(type);
    this.nodeTypes = byName("node types", types);
    this.governedActivities = byName("governed activities", [...this.ingestion.activities, ...governedActivities]);
    this.governance = { ...governance, maintainers: governance?.maintainers ?? [OWNER_ID] };
    this.activityTypes = byName("activity types", featureOptions.activityTypes ?? []);
    this.webhookTargets = webhookTargets.map((target) => parsePath(target));
    const features = installFeatures(this, featureOptions);
    const jobTypes = [
      ...this.ingestion.jobs,
      ...this.learning.jobs,
      ...this.models.jobs,
      ...flowJobs(this),
      ...features.map(({ job }) => job),
      ...jobs,
    ];
    this.jobTypes = byName(
      "job types",
      jobTypes.filter(({ name }) => name === (onlyJobType ?? name)),
    );
    this.readContent = contentReader(log);
    this.streams = new Streams(log, clock, warn);
    this.past = new Transitions(log);
    this.access = new Access(log, this.streams, (read) => this.readModels.query(read));
    const keepUp = this.access.keepUpWith.bind(this.access);
    this.feed = new LiveFeed(log, this.streams, keepUp);
    const { id, isSoleHost, readContent } = this;
    this.readModels = new ReadModels(
      {
        id,
        isSoleHost,
        version: READ_MODEL_VERSION,
        log,
        database,
        clock,
        warn,
        readContent,
        beforeProjecting: keepUp,
      },
      this.streams,
    );
    this.enqueuer = new Enqueuer(this);
    this.subscribers = new Subscribers(this);
    this.logons = new Logons(this, byName("logon actions", logonActions));
    const processes: readonly Process[] = [
      ...flowProcesses(this),
      ...logProcesses(this),
      this.learning.process,
      reEmbedding(this),
      ...features.map(({ process }) => process),
    ];
    this.roster = runJobs && !this.isSoleHost ? new Roster(this) : undefined;
    this.processes = new Processes(this, processes, runJobs && !onlyJobType, () => triggerProcesses(this, jobs));
    this.streams.holdWritesUntil(this.processes.registered);
    this.scheduler = new Scheduler(this, runJobs && !onlyJobType ? jobs : []);
    this.dispatcher = runJobs ? new Dispatcher(this, { ...DEFAULT_CAPACITY, ...capacity }) : undefined;
    const join = () => {
      const duties = [...this.processes.duties, ...this.scheduler.duties];
      this.roster?.join({ id, instance: this.instance, jobTypes: [...this.jobTypes.keys()], duties });
    };
    this.processes.registered.then(join, () => {});
  }

  meshFor(origin: Origin): Mesh {
    return new Mesh(this, origin);
  }

  /** For a client that has a schema of its own, and judges the doubtful nodes itself. */
  queryCandidates(origin: Origin, type: NodeType, slices: readonly Slice[]): ReturnType<Fetch> {
    return candidatesOf({ host: this, origin, type }, slices);
  }

  /** Starts no more jobs, steps or deliveries to consumers, and resolves once those that run have finished or used up their grace. */
  drain(): Promise<unknown> {
    // On a log that was replaced, nothing that a step does could be recorded.
    const graceMs = this.log.replaced?.aborted ? 0 : this.#stopGraceMs;
    this.#drained ??= Promise.all([this.dispatcher?.drain(graceMs), this.subscribers.drain(graceMs)]);
    return this.#drained;
  }

  async close(): Promise<void> {
    const drained = this.drain();
    this.logons.stop();
    await this.subscribers.stop();
    await this.scheduler.stop();
    await this.processes.stop();
    await Promise.all([this.roster?.leave(), drained]);
    await this.dispatcher?.stop();
    this.releases.close();
    await this.roster?.stop();
    this.presence.stop();
    await this.streams.settled();
    this.feed.close();
    this.access.close();
    await this.readModels.close();
  }
}
