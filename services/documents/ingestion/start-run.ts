import { filter } from "rxjs";
import {
  bindingPath,
  type IngestRun,
  type StorageBinding,
  storageBinding,
} from "../../../domain/documents/binding/binding.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { ADMIN_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import type { Caller, IngestionHost, ModelsHost } from "../host.ts";
import { DEFAULT_PACK } from "../ports/models.ts";
import { initialize } from "./initialize.ts";
import { missingSummary, nestedRuns, withNested } from "./nested-runs.ts";
import { attachedBinding, bindingNamed } from "./run.ts";
import { type OnProgress, runToEnd } from "./run-to-end.ts";
import type { IngestSummary } from "./summary.ts";

/** Options for one ingest run. */
export type RunOptions = Readonly<{
  /**
   * Ingest only this folder of the container, and the files that its documents refer to. Default: the last run's root.
   */
  root?: string | undefined;
  /**
   * The name of a pack that ships with Heddle, or the absolute path of a pack. Default: the last run's pack, or else
   * `generic`.
   */
  pack?: string | undefined;
  /** The user to ask if creating the content table needs an approval. An approver can also be picked later. */
  approver?: string | undefined;
  /** The user who will own the partition if that approval creates it. Default: the caller. */
  owner?: string | undefined;
}>;

/** Options for an ingest that is awaited. */
export type IngestOptions = RunOptions &
  Readonly<{
    /** Called as models download and documents are read. */
    onProgress?: OnProgress;
  }>;

function parseRoot(root: string): string {
  const segments = root.split("/").filter((segment) => segment !== "" && segment !== ".");
  if (segments.includes("..")) throw new HeddleError("InvalidArgument", `The root ${root} lies outside the container.`);
  return segments.join("/");
}

/** Checks a run's pack, fetches the models that it needs, and returns the pack's name. */
export async function preparePack(
  host: ModelsHost,
  partition: string,
  binding: StorageBinding | null,
  { pack = binding?.run?.pack ?? DEFAULT_PACK, onProgress }: IngestOptions,
): Promise<string> {
  const models = await host.models.of(partition);
  await models.prepare(pack, (progress) => onProgress?.({ phase: "downloading", ...progress }));
  return pack;
}

/** The run that the options ask for. The caller's right is checked for each run, since a watch may last a long time. */
async function runFor(
  { host, origin }: Caller<IngestionHost>,
  name: string,
  options: IngestOptions,
): Promise<Omit<IngestRun, "number">> {
  await host.access.require(origin, "All", ADMIN_PARTITION);
  const binding = await attachedBinding(host, parseSegment(name, "binding's name"));
  await host.storage.check(binding.container);
  const { approver, owner } = options;
  const rules = await host.access.rules();
  const unknownUser = [approver, owner].find((id) => id !== undefined && !rules.hasSubject(id));
  if (unknownUser !== undefined) throw new HeddleError("InvalidArgument", `There is no user ${unknownUser}.`);
  return {
    root: parseRoot(options.root ?? binding.run?.root ?? ""),
    pack: await preparePack(host, binding.partition, binding, options),
    approver,
    owner,
  };
}

/** Starts a binding's run, and those of the bindings inside its container. */
export async function startRuns(caller: Caller<IngestionHost>, name: string, options: RunOptions): Promise<void> {
  const { host, origin } = caller;
  const wanted = await runFor(caller, name, options);
  await initialize(host, name, wanted, origin);
  for (const nested of await nestedRuns(host, name, wanted.root))
    if (!nested.isMissing) await startRuns(caller, nested.name, { ...options, root: nested.root });
}

/** Like `startRuns`, but waits for each run to end. The summary includes all parses since the counts in `before`. */
export async function ingest(
  caller: Caller<IngestionHost>,
  name: string,
  options: IngestOptions,
  before = new Map(caller.host.ingestion.parseCounts),
): Promise<IngestSummary> {
  const { host, origin } = caller;
  const wanted = await runFor(caller, name, options);
  let summary = await runToEnd(host, name, wanted, origin, options.onProgress, before.get(name) ?? 0);
  for (const nested of await nestedRuns(host, name, wanted.root)) {
    const inner = nested.isMissing
      ? missingSummary(nested)
      : await ingest(caller, nested.name, { ...options, root: nested.root }, before);
    summary = withNested(summary, nested, inner);
  }
  return summary;
}

export async function* watch(
  caller: Caller<IngestionHost>,
  name: string,
  options: IngestOptions,
  signal: AbortSignal,
): AsyncGenerator<IngestSummary> {
  const { host, origin } = caller;
  await host.access.require(origin, "All", ADMIN_PARTITION);
  const container = host.storage.open((await attachedBinding(host, name)).container);
  if (!container.watch)
    throw new HeddleError("InvalidArgument", `${name} is not a local folder, and cannot be watched.`);
  const detached = new AbortController();
  const following = host.feed
    .heads$(storageBinding, bindingPath(name))
    .pipe(filter(({ state }) => state?.detachment !== undefined))
    .subscribe({ next: () => detached.abort(), error: () => detached.abort() });
  try {
    // All of the container is watched, since a reference may name a file outside the root.
    for await (const _ of container.watch("", AbortSignal.any([signal, detached.signal])))
      yield await ingest(caller, name, options);
  } catch (error) {
    if (!hasCode(error, "Conflict") || !(await bindingNamed(host, name)).detachment) throw error;
  } finally {
    following.unsubscribe();
  }
}
