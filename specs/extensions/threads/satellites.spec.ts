import { lastValueFrom } from "rxjs";
import { defineActivityType, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({}));
const waiting = [];

async function echo(job, text) {
  if (text !== "wait") return text;
  waiting.push(job.path);
  await job.sleep("nap", 1e9);
}
const review = defineActivityType({ name: "review", input: z.string(), run: ({ job }, text) => echo(job, text) });
const responder = { respond: async ({ job, messages, write }) => write(await echo(job, messages.at(-1).text)) };

let mesh;
let warnings;
beforeAll(async () => {
  const heddle = await install();
  warnings = heddle.warnings;
  mesh = await heddle.open({ activityTypes: [review], responders: { default: responder } });
});

async function furnish(path, text) {
  await mesh.node(Note, path).create({});
  const stream = mesh.durableStream(path, "news");
  return {
    stream,
    appended: await stream.append(text, { key: "first" }),
    thread: await mesh.threads.start(path, text, { id: "chat" }),
    activity: await mesh.activities.start(path, review, text, { id: "review" }),
  };
}

const pathsWithin = async (path) => (await mesh.query(`path:${path} scope:subtree`)).items.map((node) => node.path);
const gone = { code: "NodeNotFound" };

test("threads, activities and durable streams are deleted with their owner, and a new node at that path starts clean", async () => {
  const path = "default/deleted";
  const old = await furnish(path, "wait");
  await old.stream.append("second");
  const consumer = old.stream.consume(() => {});
  const reading = lastValueFrom(old.stream.items$()).catch((error) => error);
  await until(async () => waiting.length === 2 && (await old.stream.status()).checkpoint === 2);

  await mesh.node(path).delete();
  expect(await pathsWithin(path)).toEqual([]);
  await expect(mesh.threads.get(old.thread)).rejects.toMatchObject(gone);
  await expect(mesh.activities.get(old.activity)).rejects.toMatchObject(gone);
  expect([(await old.stream.read()).items, await old.stream.status()]).toEqual([
    [],
    { last: 0, epoch: 0, checkpoint: 0 },
  ]);
  expect(await reading).toMatchObject(gone);
  await consumer.ended;
  for (const job of waiting) await expect(mesh.jobs.at(job).result()).rejects.toThrow("was cancelled");

  await expect(old.stream.append("late")).rejects.toMatchObject(gone);
  await expect(mesh.threads.start(path, "late")).rejects.toMatchObject(gone);
  await expect(mesh.activities.start(path, review, "late")).rejects.toMatchObject(gone);

  const fresh = await furnish(path, "anew");
  expect(fresh.appended).toEqual({ sequence: 1, isRepeat: false });
  expect((await mesh.threads.atRest(fresh.thread)).messages.map(({ text }) => text)).toEqual(["anew", "anew"]);
  expect(await mesh.activities.ended(fresh.activity)).toMatchObject({ status: "Succeeded", result: "anew" });
  const delivered = [];
  fresh.stream.consume((delivery) => delivered.push(delivery));
  expect(await until(() => delivered[0])).toMatchObject({ sequence: 1, value: "anew" });
  expect(delivered[0].epoch).toBeGreaterThan(1);
  expect(warnings).toEqual([expect.stringContaining("has been deleted")]);
});

test("a move that satellites block names one of them, changes nothing, and works once they are deleted", async () => {
  const { stream, thread, activity } = await furnish("default/from", "hello");
  const before = await pathsWithin("default/from");
  await expect(mesh.node("default/from").moveTo("default/to")).rejects.toThrow(`${activity}, a built-in Activity`);
  expect(await pathsWithin("default/from")).toEqual(before);
  for (const path of [stream.path, thread, activity]) await mesh.node(path).delete();
  expect(await mesh.node("default/from").moveTo("default/to")).toMatchObject({ nodes: 1 });
});
