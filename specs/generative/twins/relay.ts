// Jobs that read data in one of several ways, and output it in one of several ways.
import {
  defineGovernedActivity,
  defineJob,
  defineNodeType,
  FinalError,
  quote,
  z,
} from "../../../adapters/sdk/index.ts";
import { CANARY, JOB_OUTLETS, JOB_SOURCES } from "./plan.ts";
import { USER } from "./rights.ts";

export const Note = defineNodeType("Note", z.object({ text: z.string(), amount: z.number() }));

export const echo = defineJob("echo")
  .input(z.object({ text: z.string(), fails: z.boolean().optional() }))
  .run((_, { text, fails }) => (fails ? Promise.reject(new FinalError(text)) : text));

export const publish = defineGovernedActivity("publish", {
  input: z.object({ text: z.string(), partition: z.string() }),
  signerNeeds: ({ partition }) => ({ permission: "Read", path: partition }),
  preview: ({ text }) => `Publish ${text}`,
  execute: () => undefined,
});

/** Finds the document at a place, and ignores documents of the same name in other containers. */
export async function documentAt(mesh, place: string) {
  const [partition, , , ...folders] = place.split("/");
  const path = folders.join("/");
  const { items } = await mesh.documents.list({ partition, path, text: true });
  return items.find(({ paths }) => paths.includes(path));
}

/** This queue is paused until every parent has parked, so that both twins' parents have the same history. */
export const HELD = "held";

const SOURCES = {
  node: async (job, path) => (await job.mesh.node(path).get()).content,
  query: async (job, path) => (await job.mesh.query(`path:${quote(path)} select:text`)).items,
  // It finds a secret node in the first twin, and nothing in the second.
  absence: async (job, path) => (await job.mesh.query(`path:${quote(path)} ${CANARY}`)).items.length,
  wait: (job, path) => job.waitForAny("wait", [{ node: path, matches: {} }]),
  child: async (job, path) =>
    (await job.spawn("reader", relay, { from: "node", path, to: "result" }, { queue: HELD })).result(),
  async document(job, place) {
    const { text, paths } = await documentAt(job.mesh, place);
    return { text, paths };
  },
};

const OUTLETS = {
  result: (job, text) => job.step("keep", () => text),
  log: (job, text) => job.log(text),
  failure: (_, text) => Promise.reject(new FinalError(text)),
  child: async (job, text) => void (await job.spawn("echo", echo, { text })),
  orphan: async (job, text) => void (await job.spawn("echo", echo, { text, fails: true })),
  event: (job, text) =>
    job.mesh.correlations.publish(
      job.path,
      { id: "1", type: "news", data: text },
      { partition: job.path.split("/")[0] },
    ),
  question: (job, text) => job.ask("ask", { to: USER, question: text, answer: z.string() }),
  approval: (job, text) =>
    job.govern("govern", publish, { text, partition: job.path.split("/")[0] }, { approvers: [USER] }),
};

export const relay = defineJob("relay")
  .input(z.object({ from: z.enum(JOB_SOURCES), path: z.string(), to: z.enum(JOB_OUTLETS) }))
  .run(async (job, { from, path, to }) => OUTLETS[to](job, JSON.stringify(await SOURCES[from](job, path))));

export const onAmount = defineJob("on-amount")
  .input(z.string())
  .on(
    Note.changed(({ amount }) => amount === 0),
    ({ content }) => content.text,
  )
  .run((_, text) => text);
