import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import type { MeshNode, NodeBody } from "../../../domain/kernel/node/node.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import type { Reaction } from "../../../domain/kernel/process-manager.ts";
import { onJobGivenUp, type RunCommand } from "../../../domain/kernel/run.ts";
import { atOnce, checkImmediate } from "../../../domain/kernel/trigger/immediate.ts";
import type { Fault } from "../../../domain/kernel/trigger/node-change.ts";
import { type Abandon, onNodeGone } from "../../../domain/workflow/watcher/abandonment.ts";
import {
  type Controlled,
  checkControllable,
  onRequest,
  onWorkReported,
  type TakeRequest,
  takeRequest,
} from "../../../domain/workflow/watcher/control-plane.ts";
import { onSubmission } from "../../../domain/workflow/watcher/submission.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import {
  type DrivenJob,
  NodeRuns,
  type RunInput,
  type RunPolicy,
  requireLease,
} from "../../kernel/processes/node-runs.ts";
import { asProcess } from "../../kernel/processes/process.ts";
import { reportFault, reportWork } from "../../kernel/triggers/report-work.ts";

/** Runs a job when nodes of one type ask for work. Pass it to `openMesh` in `watchers`. */
export type Watcher = Readonly<{
  /** Called by the host when it starts. */
  install(host: Kernel): DrivenJob;
  /** The node type whose requests it takes, if it is a control plane. */
  controls?: string;
}>;

type Watching<Content> = RunPolicy &
  Readonly<{
    /** The name of the watcher's job type, of its checkpoint, and of its entry in a node's `work`. */
    name: string;
    /** The type of the nodes to watch. */
    type: NodeType<Content, unknown>;
    /** Whether to handle changes from before this watcher was first registered. Default: false. */
    backfill?: boolean;
    /** Does the work, in a job that runs as the node's creator. Each time the job resumes, it gets the current node. */
    dispatch(node: MeshNode<Content>, job: JobContext): unknown;
  }>;

type Submission<Content> = Readonly<{
  /** Identifies the node's request. Work is dispatched again when this value changes. */
  fingerprint(node: MeshNode<Content>): Json | undefined;
  /** Whether the node currently needs work. */
  needsDispatch(node: MeshNode<Content>): boolean;
}>;

type Command = RunCommand | Fault | TakeRequest | Abandon;

/** Cancels the job, unless it deleted or moved the node itself, as a webhook's consumer does. */
async function abandon({ streams }: Kernel, job: string, origin: Origin): Promise<void> {
  const { created } = await streams.read(jobKind, job);
  if (created && created.correlation !== origin.correlation)
    await streams.execute(jobKind, job, { type: "Cancel" }, origin);
}

function watch<Content>(
  watching: Watching<Content>,
  reactions: readonly Reaction<Command>[],
  isStillWanted: (node: MeshNode<Content>, input: RunInput) => boolean,
): Watcher {
  const { type, backfill } = watching;
  const name = parseSegment(watching.name, "watcher's name");

  async function work(host: Kernel, job: JobContext, input: RunInput): Promise<void> {
    const { path, run, fingerprint } = input;
    const node = await job.mesh.node(type, path).get();
    // This is a step because the work may clear the node's request, and must still be able to resume afterwards.
    if (!node || !(await job.step("heddle.claim", () => isStillWanted(node, input)))) return;
    const retries = (await host.streams.read(jobKind, job.path)).state?.retries ?? 0;
    const report = (status: "Running" | "Succeeded") =>
      reportWork(host, path, name, { status, run, retries, fingerprint, job: job.path }, job.origin);
    const known = (await report("Running"))?.work?.[name];
    if (known?.run === run && known.status !== "Running") return;
    await watching.dispatch(node, job);
    await requireLease(host, job);
    await report("Succeeded");
  }

  function install(host: Kernel): DrivenJob {
    host.kinds.checkNotBuiltIn(type);
    const runs: NodeRuns = new NodeRuns(host, {
      ...watching,
      jobType: name,
      work: (job, input) => work(host, job, input),
      end: ({ path, run, retries }, ending, origin) =>
        reportWork(host, path, name, { ...ending, run, retries, job: runs.jobOf({ path, run }) }, origin),
    });
    const manager = {
      name: `watcher/${name}`,
      backfill,
      reactions: [...reactions, onNodeGone(name, type.name), onJobGivenUp(name)],
    };
    const process = asProcess<Command>(manager, async (command, origin) => {
      if (command.type === "Fault") return reportFault(host, name, command, origin);
      if (command.type === "Abandon") return abandon(host, command.job, origin);
      if (command.type !== "TakeRequest") return runs.perform(command, origin);
      const { path } = command;
      const { revision: run } = await host.streams.read(plainNode, path);
      const fresh = { status: "Running", run, retries: 0, job: runs.jobOf({ path, run }) } as const;
      const decide = (node: NodeBody) => takeRequest(node, name, fresh);
      return host.streams.execute(plainNode, path, { type: "Watch", decide }, origin);
    });
    return { job: runs.job, process };
  }

  return { install };
}

/**
 * Creates a watcher that runs `dispatch` once for each new fingerprint of a node that needs work. A request is skipped
 * if a newer one replaces it before its job starts.
 */
export function watchSubmission<Content>(watching: Watching<Content> & Submission<Content>): Watcher {
  for (const key of ["needsDispatch", "fingerprint"] as const) checkImmediate(watching[key], `A watcher's ${key}`);
  const ask = (key: keyof Submission<Content>, node: MeshNode<Content>) =>
    atOnce(watching[key](node), `A watcher's ${key}`);
  const requestOf = (node: MeshNode<Content>) =>
    ask("needsDispatch", node) ? derivedId(JSON.stringify([ask("fingerprint", node)])) : undefined;
  const reactions = [onSubmission(watching.name, watching.type, requestOf)];
  return watch(watching, reactions, (node, { fingerprint }) => requestOf(node) === fingerprint);
}

/** Creates a watcher that starts, cancels and retries a node's work when its `requestedStatus` field is set. */
export function watchControlPlane<Content extends Controlled>(watching: Watching<Content>): Watcher {
  checkControllable(watching.type);
  const reactions = [onRequest(watching.type), onWorkReported(watching.name)];
  const watcher = watch(watching, reactions, (node, { run }) => node.work?.[watching.name]?.run === run);
  return { ...watcher, controls: watching.type.name };
}

/** The first control plane to see a request clears it, so a second would miss it. */
export function checkWatchers(watchers: readonly Watcher[]): void {
  const controlled = watchers.flatMap(({ controls }) => controls ?? []);
  const twice = controlled.find((name, index) => controlled.indexOf(name) !== index);
  if (twice === undefined) return;
  throw new HeddleError(
    "InvalidArgument",
    `Two control planes watch ${twice}, and only one would get each request. Remove one of them.`,
  );
}
