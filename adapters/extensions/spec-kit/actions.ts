import { z } from "zod";
import { hasEnded, idOf, OWNER_ID, partitionOf, type Wait } from "../../kernel/public.ts";
import { reportSuccess } from "../../sdk/test-hooks.ts";
import { jobNamed } from "./record.ts";
import type { TestSystem } from "./test-system.ts";
import { defineAction, Hopeless } from "./vocabulary.ts";

export const text = z.string();
export const as = text.default(OWNER_ID);
export const job = text.transform(jobNamed);
const value = z.json().optional();
const content = z.record(text, z.json());

/** Finds the wait with this name, or the wait of the step with this name. */
async function waitOf({ mesh }: TestSystem, path: string, name: string): Promise<Wait> {
  const state = await mesh.jobs.at(path).get();
  if (hasEnded(state))
    throw new Hopeless(
      `${path} has ${state.status} without waiting for ${name}. ${state.failure?.message ?? ""}`.trim(),
    );
  const wait = state.waits?.find((one) => one.name === name || one.name.startsWith(`${name}@`));
  if (wait && state.status === "parked") return wait;
  throw new Error(`${path} is ${state.status}, and not parked on ${name}.`);
}

const awaitedNode = ({ any: [first] }: Wait): string => (first && "node" in first ? first.node : "");

export const actions = {
  createUser: defineAction({ id: text }, ({ mesh }, { id }) => mesh.access.createUser(id)),

  createPartition: defineAction({ name: text, owner: text }, ({ mesh }, { name, owner }) =>
    mesh.access.createPartition(name, { owner }),
  ),

  grant: defineAction({ scope: text, subject: text, role: text, as }, ({ mesh }, { scope, subject, role, as }) =>
    mesh.as(as).access.grant(scope, subject, role),
  ),

  createNode: defineAction(
    { path: text, type: text, content, as },
    ({ mesh, options }, { path, type, content, as }) => {
      const nodeType = [options, ...(options.modules ?? [])]
        .flatMap(({ types = [] }) => types)
        .find(({ name }) => name === type);
      if (!nodeType) throw new Error(`The scenario's module has no node type ${type}.`);
      return mesh.as(as).node(nodeType, path).create(content);
    },
  ),

  updateNode: defineAction({ path: text, set: content, as }, ({ mesh }, { path, set, as }) =>
    mesh
      .as(as)
      .node(path)
      .update((draft) => void Object.assign(draft as object, set)),
  ),

  enqueue: defineAction({ job, type: text, input: value, as }, ({ mesh }, { job, type, input, as }) =>
    mesh.as(as).jobs.enqueueNamed(type, input, { partition: partitionOf(job), id: idOf(job) }),
  ),

  signal: defineAction({ job, name: text, value, as }, ({ mesh }, { job, name, value, as }) =>
    mesh.as(as).jobs.at(job).signal(name, value),
  ),

  retry: defineAction({ job, as }, ({ mesh }, { job, as }) => mesh.as(as).jobs.at(job).retry()),

  cancel: defineAction({ job, as }, ({ mesh }, { job, as }) => mesh.as(as).jobs.at(job).cancel()),

  reportSuccess: defineAction({ job, result: value }, ({ mesh }, { job, result }) => reportSuccess(mesh, job, result)),

  answer: defineAction(
    { job, name: text, answer: z.json(), as },
    async (system, { job, name, answer, as }, eventually) => {
      const question = awaitedNode(await eventually(() => waitOf(system, job, name)));
      await system.mesh.as(as).inbox.answer(question, answer);
    },
  ),

  approve: defineAction({ approval: text, as }, async ({ mesh }, { approval, as }, eventually) => {
    const { hash } = await eventually(() => mesh.as(as).approvals.get(approval));
    await mesh.as(as).approvals.sign(approval, hash);
  }),

  publish: defineAction(
    { artifact: text, event: z.object({ id: text, type: text, data: value }), partition: text.optional(), as },
    ({ mesh }, { artifact, event, partition, as }) => mesh.as(as).correlations.publish(artifact, event, { partition }),
  ),

  skip: defineAction({ ms: z.number().min(0) }, ({ clock }, { ms }) => clock.advance(ms)),

  skipToDeadline: defineAction({ job, wait: text }, async (system, { job, wait }, eventually) => {
    const { deadlineMs } = await eventually(() => waitOf(system, job, wait));
    if (deadlineMs === undefined) throw new Error(`${wait} has no deadline.`);
    await system.clock.advance(Math.max(0, deadlineMs - system.clock.now()));
  }),

  settle: defineAction({}, (system, _, eventually) => {
    const settled = system.settle();
    return eventually(() => Promise.race([settled, Promise.reject(new Error("No slot has come free."))]));
  }),

  restart: defineAction({ platform: text.exactOptional() }, (system, instance) => system.restart(instance)),
};
