import { join } from "node:path";
import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { served } from "../../http/support.ts";
import { all, historyOf, install, LOGS } from "../../support/installation.ts";
import { range, scratchFolder, until } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ n: z.number() }));
const NOTES = { nodeTypes: ["Note"] };

const peek = defineJob("peek")
  .input(z.string())
  .run((job, path) => job.step("read", async () => (await job.mesh.node(Note, path).get())?.content.n));

const count = defineJob("count")
  .input(z.string())
  .run((job, path) => job.step("count", async () => (await job.mesh.changes.list({ path })).items.length));

/** Ana and Ben have a partition each. */
async function withUsers(mesh) {
  for (const user of ["ana", "ben"]) await mesh.access.createUser(user);
  return mesh;
}

const opened = async (heddle) => withUsers(await heddle.open({ jobs: [peek, count] }));
const write = (mesh, path: string, n = 0) => mesh.as(path.split("/")[0]).node(Note, path).create({ n });
const everything = (mesh, filter = {}) => all<any>((after) => mesh.changes.list({ ...filter, after }));
const placesOf = (items) => items.map(({ path, revision }) => `${path}@${revision}`);
const nextOf = async (pages) => placesOf((await pages.next()).value.items);

test("each user gets the events that they may read, in order, as history shows them", async () => {
  const mesh = await opened(await install({ database: "unused" }));
  const [ana, ben] = [mesh.as("ana"), mesh.as("ben")];
  for (const path of ["ana/a", "ben/a", "ana/shared/b", "ana/shared-not"]) await write(mesh, path);
  await ana.node(Note, "ana/a").mergePatch({ n: 1 });
  await ana.access.grant("ana/shared", "ben", "Viewer");

  const places = async (who, filter) => placesOf(await everything(who, { limit: 2, ...filter }));
  expect(await places(ana, NOTES)).toEqual(["ana/a@0", "ana/shared/b@0", "ana/shared-not@0", "ana/a@1"]);
  expect(await places(ben, NOTES)).toEqual(["ben/a@0", "ana/shared/b@0"]);
  expect(await places(mesh, NOTES)).toEqual([]);
  expect(await places(ana, { ...NOTES, path: "ana/shared" })).toEqual(["ana/shared/b@0"]);
  expect(await places(ana, { types: ["NodePatched"] })).toEqual(["ana/a@1"]);
  const shown = (await everything(ana, { path: "ana/a" })).map(({ cursor, nodeType, ...entry }) => entry);
  expect(shown).toEqual(await historyOf(ana, "ana/a"));
});

test("not even a global admin is shown a credential, or a stream that belongs to no node", async () => {
  const mesh = await opened(await install({ database: "unused" }));
  await mesh.tokens.create();
  await mesh.node(Note, "default/a").create({ n: 0 });
  const nodeTypes = new Set((await everything(mesh)).map(({ nodeType }) => nodeType));
  expect([...nodeTypes].sort()).toEqual(["Identity", "Note"]);
});

test("a withheld job is left out, and what the feed shows a job enters its read record", async () => {
  const mesh = await opened(await install({ database: "unused" }));
  const [ana, ben] = [mesh.as("ana"), mesh.as("ben")];
  for (const path of ["ana/open", "ana/secret"]) await write(mesh, path);
  await ana.access.grant("ana", "ben", "Viewer");
  await ana.access.deny("ana/secret", "ben", "Viewer");
  for (const job of [peek, count]) {
    for (const name of ["open", "secret"]) {
      await (await ana.jobs.enqueue(job, `ana/${name}`, { id: `${job.name}-${name}`, partition: "ana" })).result();
    }
  }
  const jobsOf = async (who) => [...new Set((await everything(who, { nodeTypes: ["Job"] })).map(({ path }) => path))];
  expect(await jobsOf(ana)).toHaveLength(4);
  expect(await jobsOf(ben)).toEqual(["ana/_Job/peek-open", "ana/_Job/count-open"]);
});

describe.each(LOGS)("on %s", (log) => {
  test("a cursor still works after a restart and after an import, and is refused by a log that lacks its event", async () => {
    const heddle = await install({ log, database: "unused" });
    const [early, late] = ["early", "late"].map((name) => join(scratchFolder(), name));
    let mesh = await opened(heddle);
    await write(mesh, "ana/1");
    await mesh.exportLog(early);
    await write(mesh, "ana/2");
    await write(mesh, "ben/1");
    const { items, cursor: pastBen } = await mesh.as("ana").changes.list(NOTES);
    await mesh.close();

    mesh = await heddle.open();
    await write(mesh, "ana/3");
    await mesh.exportLog(late);
    const after = async (one, cursor) =>
      placesOf((await one.as("ana").changes.list({ ...NOTES, after: cursor })).items);
    async function importing(file: string) {
      const copy = await (await install({ database: "unused" })).open({ runJobs: false });
      await copy.importLog(file);
      return copy;
    }
    for (const one of [mesh, await importing(late)]) {
      expect(await after(one, pastBen)).toEqual(["ana/3@0"]);
      expect(await after(one, items[0].cursor)).toEqual(["ana/2@0", "ana/3@0"]);
    }

    // The restored log gets other events at the same paths and positions.
    const restored = await importing(early);
    for (const path of ["ana/2", "ben/1", "ana/3"]) await write(restored, path);
    expect(await after(restored, items[0].cursor)).toEqual(["ana/2@0", "ana/3@0"]);
    for (const cursor of [items[1].cursor, pastBen]) {
      await expect(after(restored, cursor)).rejects.toMatchObject({ code: "Conflict" });
    }
  });

  test("a follower reads a page only when it asks, and gets nothing more once its right is revoked", async () => {
    const mesh = await opened(await install({ log, database: "unused" }));
    await mesh.as("ana").access.grant("ana", "ben", "Viewer");
    for (const path of ["ana/1", "ana/2"]) await write(mesh, path);
    const stop = new AbortController();
    const pages = mesh.as("ben").changes.follow({ ...NOTES, limit: 1, signal: stop.signal });
    expect(await nextOf(pages)).toEqual(["ana/1@0"]);
    await mesh.as("ana").access.revoke("ana", "ben", "Viewer");
    const waiting = nextOf(pages);
    for (const path of ["ana/3", "ben/1"]) await write(mesh, path);
    expect(await waiting).toEqual(["ben/1@0"]);
    const ended = pages.next();
    stop.abort();
    expect(await ended).toEqual({ done: true, value: undefined });
  });
});

test("a long run of unreadable events gives empty pages, whose cursors advance without naming any of them", async () => {
  const mesh = await opened(await install({ database: "unused" }));
  await write(mesh, "ben/secret");
  const secret = mesh.as("ben").node(Note, "ben/secret");
  await Promise.all(range(10_500).map((n) => secret.mergePatch({ n: n + 1 })));
  await write(mesh, "ana/1");
  const first = await mesh.as("ana").changes.list(NOTES);
  expect(first).toEqual({ items: [], cursor: first.next, next: expect.any(String) });
  expect(Buffer.from(first.cursor, "base64url").toString()).not.toMatch(/ben|secret/);
  const second = await mesh.as("ana").changes.list({ ...NOTES, after: first.next });
  expect([placesOf(second.items), second.next]).toEqual([["ana/1@0"], undefined]);
});

test.each([{ after: "nonsense" }, { types: [] }, { limit: 0 }])("%j is refused", async (request) => {
  const mesh = await (await install({ database: "unused" })).open();
  await expect(mesh.changes.list(request)).rejects.toMatchObject({ code: "InvalidArgument" });
});

test("a remote follower gets each event once across a restart of the host, and stops when its token is revoked", async () => {
  const host = await served({ database: "unused" });
  await withUsers(host.mesh);
  const { id, token } = await host.mesh.as("ana").tokens.create();
  const pages = (await host.connect(token)).changes.follow(NOTES);
  for (const path of ["ana/1", "ben/1"]) await write(host.mesh, path);
  expect(await nextOf(pages)).toEqual(["ana/1@0"]);
  const waiting = nextOf(pages);
  await host.restart();
  for (const path of ["ben/2", "ana/2"]) await write(host.mesh, path);
  expect(await waiting).toEqual(["ana/2@0"]);
  const refused = expect(pages.next()).rejects.toMatchObject({ code: "Unauthenticated" });
  await host.mesh.tokens.revoke(id);
  await refused;
});

test("over HTTP, a page's cursor is the id of its server-sent event, and resumes the stream", async () => {
  const host = await served({ database: "unused" });
  await withUsers(host.mesh);
  const token = await host.tokenOf("ana");
  for (const path of ["ana/1", "ana/2"]) await write(host.mesh, path);
  const { cursor } = await (await host.send("GET /api/changes?nodeTypes=Note&limit=1", { token })).json();
  const live = await host.send("GET /api/changes/live?nodeTypes=Note", { token, headers: { "last-event-id": cursor } });
  const reader = live.body.getReader();
  const [, id, data] = /id: (.+)\ndata: (.+)/.exec(new TextDecoder().decode((await reader.read()).value));
  await reader.cancel();
  const { value } = JSON.parse(data);
  expect([id, placesOf(value.items)]).toEqual([value.cursor, ["ana/2@0"]]);
});

test("heddle changes lists from a cursor, and with --follow prints each new event on its own line", async () => {
  const heddle = await install({ database: "unused" });
  const mesh = await opened(heddle);
  for (const path of ["ana/1", "ben/1", "ana/2"]) await write(mesh, path);
  const flags = ["changes", "--as", "ana", "--node-type", "Note"];
  const listed = await heddle.json(...flags);
  expect(placesOf(listed)).toEqual(["ana/1@0", "ana/2@0"]);

  const { child } = heddle.startCli([...flags, "--after", listed[0].cursor, "--follow", "--json"]);
  let printed = "";
  child.stdout.on("data", (chunk) => (printed += chunk));
  await until(() => printed.includes("ana/2"));
  await write(mesh, "ana/3");
  await until(() => printed.includes("ana/3"));
  expect(placesOf(printed.trim().split("\n").map(JSON.parse))).toEqual(["ana/2@0", "ana/3@0"]);
});
