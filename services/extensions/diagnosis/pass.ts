import { z } from "zod";
import { Evidence, INSTANCES, Instance, type Report } from "../../../domain/extensions/diagnosis/instance.ts";
import { type Memory, plan, type Readings, remember } from "../../../domain/extensions/diagnosis/plan.ts";
import { type Settings, SOURCES } from "../../../domain/extensions/diagnosis/settings.ts";
import { keyOf } from "../../../domain/extensions/diagnosis/symptom.ts";
import { findingOf } from "../../../domain/extensions/diagnosis/wording.ts";
import {
  ALL_PERMISSIONS,
  defineJob,
  derivedId,
  FinalError,
  HeddleError,
  hasCode,
  type JobContext,
  type Mesh,
  messageOf,
} from "../../kernel/public.ts";
import { fileFinding } from "../finding/findings.ts";
import type { Instruments, Look } from "./instruments.ts";

const MINUTE_MS = 60_000;
const FIRST_LOOK_BACK_MS = 15 * MINUTE_MS;
const LOOK_BACK_MS_MAX = 120 * MINUTE_MS;

export async function requireGlobalAdmin({ access }: Mesh): Promise<void> {
  const held = await access.permissions("Admin");
  if (ALL_PERMISSIONS.every((permission) => held.includes(permission))) return;
  throw new HeddleError(
    "AccessDenied",
    "Only a global admin can have an instance diagnosed. Ask a global admin to connect it.",
  );
}

/** Sorts keys, because a stored node does not keep their order. */
const inOrder = (_: string, value: unknown) =>
  typeof value === "object" && value !== null
    ? Object.entries(value)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .flat()
    : value;

/**
 * Each pass carries this hash of the settings, so that someone who can only edit the node cannot point an admin's job
 * at another address.
 */
export const sealOf = (connection: string, settings: Settings): string =>
  derivedId(connection, JSON.stringify(settings, inOrder));

const input = z.object({ instance: z.string(), connection: z.string(), seal: z.string(), number: z.int() });
type Pass = z.output<typeof input>;

const declared = defineJob("heddle.diagnosis")
  .input(input)
  .queue("babysitter")
  .concurrencyKey(({ connection }) => `diagnosis-${connection}`);

/** Used only for enqueueing. The host that runs the job has the real handler. */
export const placedPass = declared.run((): Report | null => null);

export const placeOf = ({ connection, number }: Pass) => ({
  partition: "Admin",
  id: `diagnosis-${connection}-${number}`,
});

async function read(instruments: Instruments, settings: Settings, memory: Memory, signal: AbortSignal) {
  const nowMs = Date.now();
  const { kubernetes, health, ingress, loki } = settings;
  const readers = {
    pods: kubernetes && ((look: Look) => instruments.pods(kubernetes, look)),
    health: health && ((look: Look) => instruments.health(health, look)),
    ingress: ingress && ((look: Look) => instruments.ingress(ingress, look)),
    logs: loki && ((look: Look) => instruments.logs(loki, look)),
  };
  const readings: Readings = {};
  const sources: Report["sources"] = {};
  const throughMs: Memory["readThroughMs"] = {};
  await Promise.all(
    SOURCES.map(async (source) => {
      const sinceMs = Math.max(memory.readThroughMs[source] ?? nowMs - FIRST_LOOK_BACK_MS, nowMs - LOOK_BACK_MS_MAX);
      try {
        const seen = await readers[source]?.({ sinceMs, nowMs, signal });
        if (!seen) return;
        readings[source] = { symptoms: seen.symptoms, unknown: seen.unknown };
        sources[source] = seen.extent;
        throughMs[source] = seen.throughMs;
      } catch (error) {
        signal.throwIfAborted();
        if (!hasCode(error, "Unavailable")) throw error;
        readings[source] = { unknown: messageOf(error) };
        sources[source] = `Could not find out. ${messageOf(error)}`;
      }
    }),
  );
  return { nowMs, sources, throughMs, plan: plan(settings, memory, readings, nowMs) };
}

async function applyRemedy(
  job: JobContext,
  instruments: () => Promise<Instruments>,
  settings: Settings,
  name: string,
  at: string,
) {
  const action = settings.remedies[name]?.do;
  await job.step(`apply ${name}`, async ({ idempotencyKey, signal }) => {
    if (action && "job" in action) {
      await job.mesh.jobs.enqueueNamed(action.job, action.input, {
        partition: "Admin",
        id: `remedy-${idempotencyKey}`,
      });
    } else if (action && settings.kubernetes)
      await (await instruments()).restart(settings.kubernetes, action.restart, at, signal);
  });
}

/**
 * Each pass enqueues the next one, which waits until it is due. Nothing runs or loads until an instance is connected.
 */
export const passJob = (instruments: () => Promise<Instruments>) =>
  declared.run(async (job, pass): Promise<Report | null> => {
    const { mesh } = job;
    await requireGlobalAdmin(mesh);
    const node = mesh.node(Instance, `${INSTANCES}/${pass.instance}`);
    const change = (recipe: Parameters<typeof node.update>[0]) =>
      node.update((instance) => void (instance.connection === pass.connection && recipe(instance)));

    // The first pass is enqueued before its node is written, so that no crash leaves a connection without one.
    const connected = { node: node.path, matches: { connection: pass.connection } };
    if (pass.number === 1) await job.waitForAny("connected", [connected], { timeoutMs: MINUTE_MS });
    else {
      const everyMinutes = (await node.get())?.content.settings.everyMinutes ?? 0;
      await job.waitForAny("due", [{ signal: "now" }], { timeoutMs: everyMinutes * MINUTE_MS });
    }
    const instance = (await node.get())?.content;
    if (instance?.connection !== pass.connection) return null;
    const { settings, memory } = instance;
    if (sealOf(pass.connection, settings) !== pass.seal) {
      throw new FinalError(`The settings of ${pass.instance} were changed in their node. Connect it again.`);
    }

    await job.step("enqueue the next", async () => {
      const next = { ...pass, number: pass.number + 1 };
      const { path } = await mesh.jobs.enqueue(placedPass, next, placeOf(next));
      await change((draft) => void Object.assign(draft, { next: path }));
    });
    const { nowMs, sources, throughMs, plan } = await job.step("read", async ({ signal }) =>
      read(await instruments(), settings, memory, signal),
    );
    const at = new Date(nowMs).toISOString();
    const found = plan.file.map((trouble) => {
      const path = `${node.path}/${derivedId(job.path, keyOf(trouble))}`;
      return { path, trouble, finding: findingOf(pass.instance, settings, trouble, path) };
    });
    const report = {
      at,
      sources,
      filed: found.map(({ finding }) => finding.title),
      applied: [...plan.apply],
      known: plan.known.length,
      overflow: plan.overflow,
    };
    // Save this before acting, so that no later pass repeats the actions. If this job then fails, it is flagged for a
    // retry.
    await job.step("remember", async () => {
      await change((draft) => {
        remember(draft.memory, plan, nowMs);
        Object.assign(draft.memory.readThroughMs, throughMs);
        draft.lastPass = report;
      });
    });
    await job.step("file", async () => {
      for (const { path, trouble, finding } of found) {
        await mesh.node(Evidence, path).createIfAbsent({ where: trouble.where, signature: trouble.what });
        await fileFinding(mesh, finding, { person: settings.person ?? job.origin.actor });
      }
    });
    for (const name of plan.apply) await applyRemedy(job, instruments, settings, name, at);
    return report;
  });
