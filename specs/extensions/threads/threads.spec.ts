import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { FinalError } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, install, LOGS } from "../../support/installation.ts";
import { gate, range, until } from "../../support/scratch.ts";

/** Repeats the user's messages since the last response. A few words make it do something else. */
function echo(held = Promise.resolve()) {
  const asked = [];
  async function respond({ messages, write, delegate, job }) {
    const input = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
    const text = input.map((message) => message.text).join("+");
    asked.push(text);
    if (text === "fail") throw new FinalError("The model is away.");
    if (text.startsWith("ask ")) return write(`It said ${await delegate("expert", text.slice(4))}`);
    write(`<${text}`);
    if (text === "hold") await held;
    if (text === "park") await job.waitForAny("go", [{ node: "default/go/_Thread/go", matches: {} }]);
    write(">");
    return { model: `echo as ${job.origin.actor}`, inputTokens: messages.length, outputTokens: 1 };
  }
  return { asked, responders: { default: { respond } } };
}

const textsOf = ({ messages }) => messages.map(({ text }) => text);
const never = new Promise<void>(() => {});

describe.each(LOGS)("a thread on %s", (log) => {
  test("runs one round at a time as its creator, and holds messages sent during a round for the next", async () => {
    const heddle = await install({ log, database: "unused" });
    const { open, opened } = gate();
    const { responders } = echo(opened);
    const mesh = await heddle.open({ responders });
    if (log === "EventStoreDB") await heddle.openAnother({ responders });
    await mesh.access.createUser("ana");
    await mesh.access.grant("default/topic", "ana", "Editor");
    const { threads } = mesh;
    const path = await mesh.as("ana").threads.start("default/topic", "hold");
    await until(async () => textsOf(await threads.get(path))[1] === "<hold");
    for (const text of ["b", "b", "c"]) await threads.submit(path, text, { id: text });
    for (const refused of [() => threads.markDone(path), () => threads.deleteFrom(path, "b")]) {
      await expect(refused()).rejects.toMatchObject({ code: "Conflict" });
    }
    open();
    const thread = await threads.atRest(path);
    expect(textsOf(thread)).toEqual(["hold", "<hold>", "b", "c", "<b+c>"]);
    expect(thread.messages[4]).toMatchObject({ status: "complete", model: "echo as ana", inputTokens: 4 });
    expect(heddle.warnings).toEqual([]);
  });

  test("cancels its delegates when it is cancelled, and answers again afterwards", async () => {
    const { responders } = echo(never);
    const { threads } = await (await install({ log, database: "unused" })).open({ responders });
    const path = await threads.start("default/topic", "ask hold");
    const delegate = await until(async () => (await threads.get(path)).delegates[0]);
    await until(async () => textsOf(await threads.get(delegate))[1]);
    await threads.cancel(path);
    expect(await threads.atRest(delegate)).toMatchObject({
      status: "Cancelled",
      messages: [{ text: "hold" }, { text: "<hold", status: "cancelled" }],
    });
    expect((await threads.atRest(path)).status).toBe("Cancelled");
    await threads.submit(path, "again");
    expect(textsOf(await threads.atRest(path))).toEqual(["ask hold", "", "again", "<again>"]);
  });
});

test("after a crash an interrupted round completes its own response, and a pending cancel is honoured", async () => {
  const heddle = await install({ database: "unused" });
  await heddle.start(packageFile("specs/extensions/threads/crashing-host.js"), []).ended;
  const { asked, responders } = echo();
  const { threads } = await heddle.open({ responders });
  expect(textsOf(await threads.atRest("default/topic/_Thread/continued"))).toEqual(["Question", "<Question>"]);
  expect(await threads.atRest("default/topic/_Thread/cancelled")).toMatchObject({ status: "Cancelled" });
  expect(asked).toEqual(["Question"]);
});

test("after a restart, a round waits for its existing delegate instead of starting another", async () => {
  const heddle = await install({ database: "unused" });
  const { responders } = echo();
  const first = await heddle.open({ responders });
  const path = await first.threads.start("default/topic", "ask park");
  const delegate = await until(async () => (await first.threads.get(path)).delegates[0]);
  await first.close();
  const mesh = await heddle.open({ responders });
  await mesh.threads.start("default/go", "go", { id: "go" });
  expect(await mesh.threads.atRest(path)).toMatchObject({
    delegates: [delegate],
    messages: [{}, { text: "It said <park>" }],
  });
  expect((await eventTypesOf(mesh, delegate)).filter((type) => type === "RoundClaimed")).toHaveLength(1);
});

describe("on one host", () => {
  let mesh;
  beforeAll(async () => {
    mesh = await (await install({ database: "unused" })).open({ responders: echo().responders });
  });

  test("resubmit removes the later messages and asks again, and deleteFrom only removes them", async () => {
    const { threads } = mesh;
    const path = await threads.start("default/topic", "a");
    for (const text of ["b", "c"]) await threads.atRest(path).then(() => threads.submit(path, text, { id: text }));
    await threads.atRest(path);
    await threads.resubmit(path, "b", "B");
    expect(textsOf(await threads.atRest(path))).toEqual(["a", "<a>", "B", "<B>"]);
    await threads.deleteFrom(path, "b");
    await threads.submit(path, "a late resend", { id: "b" });
    await threads.recordFailure(path, "Could not send.");
    expect((await threads.get(path)).messages.map(({ role }) => role)).toEqual(["user", "assistant", "error"]);
  });

  test("a failed round leaves an error message, and a done thread accepts messages only after it is reopened", async () => {
    const { threads } = mesh;
    const path = await threads.start("default/topic", "fail");
    expect(await threads.atRest(path)).toMatchObject({
      status: "Idle",
      messages: [{}, { status: "failed" }, { role: "error", text: "The model is away." }],
    });
    await threads.markDone(path);
    await expect(threads.submit(path, "more")).rejects.toThrow(/Reopen it first/);
    await threads.reopen(path);
    await threads.submit(path, "more");
    expect((await threads.atRest(path)).round).toBe(2);
  });

  test("a thread can exceed the size limit of one append, but a message cannot", async () => {
    const { threads } = mesh;
    const path = await threads.start("default/topic", "a");
    for (const n of range(6)) await threads.atRest(path).then(() => threads.submit(path, `${n}€`.repeat(70_000)));
    const thread = await threads.atRest(path);
    expect(textsOf(thread).at(-1)).toBe(`<${"5€".repeat(70_000)}>`);
    expect(thread.messages).toHaveLength(14);
    await expect(threads.submit(path, "x".repeat(150_001))).rejects.toMatchObject({ code: "InvalidArgument" });
  });

  test("no update can forge a status, a reader cannot write, and a responder must exist", async () => {
    const path = await mesh.threads.start("default/topic", "a");
    await mesh.access.createUser("bo");
    await mesh.access.grant("default", "bo", "Viewer");
    await expect(mesh.node(path).update(() => ({ status: "Done" }))).rejects.toThrow(/built-in/);
    await expect(mesh.as("bo").threads.submit(path, "b")).rejects.toMatchObject({ permission: "Thread" });
    await expect(mesh.threads.start("default/topic", "a", { responder: "other" })).rejects.toThrow(/Nothing would run/);
  });
});
