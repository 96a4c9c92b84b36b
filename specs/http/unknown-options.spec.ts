import { double, List, served } from "./support.ts";

test("each list and search refuses an unknown option in the same words, embedded and remote", async () => {
  const host = await served();
  const remote = await host.connect();
  const { path } = await host.mesh.jobs.enqueue(double, 1);
  const wrong = { status: "failed" };
  const calls = [
    ...["jobs", "queues", "inbox", "documents", "storage", "tokens"].map((name) => (mesh) => mesh[name].list(wrong)),
    ...["search", "searchParts", "searchLogs"].map((name) => (mesh) => mesh.documents[name]("words", wrong)),
    ...["history", "changes"].map((name) => (mesh) => mesh.audit[name](path, wrong)),
    (mesh) => mesh.audit.byActor("owner", wrong),
    (mesh) => mesh.labels.review(wrong),
    (mesh) => mesh.query("nodeType:Job", wrong),
    (mesh) => mesh.jobs.at(path).log(wrong),
    (mesh) => mesh.durableStream(path, "items").read(wrong),
    (mesh) => mesh.durableStream(path, "items").append(1, wrong),
    (mesh) => mesh.threads.submit(`${path}/_Thread/t`, "Hello", wrong),
    (mesh) => mesh.correlations.get("ticket", wrong),
  ];
  for (const call of calls) {
    const { code, message } = await call(host.mesh).catch((error) => error);
    expect([`${call}`, code, message]).toEqual([`${call}`, "InvalidArgument", expect.stringContaining('"status"')]);
    await expect(call(remote)).rejects.toMatchObject({ code, message });
  }
  expect((await remote.durableStream(path, "items").read({ limit: 1 })).items).toEqual([]);
  await expect(remote.jobs.list({ type: "double" })).rejects.toThrow(/jobType, limit, partition, queue, statuses/);
  expect((await remote.jobs.list({ jobType: "double" })).items).toHaveLength(1);
});

test("a write with an unknown option is refused before it changes anything, embedded and remote", async () => {
  const host = await served({ mesh: { types: [List] } });
  const remote = await host.connect();
  const { path } = await host.mesh.node(List, "default/list").create({});
  const job = await host.mesh.jobs.enqueue(double, 1);
  await job.result();
  const wrong = { ifRevison: 7 };
  const calls = [
    (mesh) => mesh.node(List, path).update((draft) => void draft.items.push(1), wrong),
    (mesh) => mesh.node(path).mergePatch({ note: "n" }, wrong),
    (mesh) => mesh.node(path).jsonPatches([[]], wrong),
    (mesh) => mesh.node(path).describe({ name: "n" }, wrong),
    (mesh) => mesh.node(path).copyTo("default/copy", wrong),
    (mesh) => mesh.node(path).delete(wrong),
    (mesh) => mesh.nodes.import([], wrong),
    (mesh) => mesh.jobs.enqueue(double, 2, wrong),
    (mesh) => mesh.jobs.enqueueAll(double, [2], wrong),
    (mesh) => mesh.jobs.enqueueNamed("double", 2, wrong),
    (mesh) => mesh.jobs.at(job.path).signal("go", 1, wrong),
    (mesh) => mesh.queues.pause({ name: "default", ...wrong }),
    (mesh) => mesh.access.createUser("ana", wrong),
    (mesh) => mesh.access.setPolicy(path, wrong),
    (mesh) => mesh.durableStream(path, "items").append(1, wrong),
  ];
  for (const call of calls) {
    const { code, message } = await call(host.mesh).catch((error) => error);
    const refusal = expect.stringMatching(/no option "ifRevison". The options are: \w/);
    expect([`${call}`, code, message]).toEqual([`${call}`, "InvalidArgument", refusal]);
    await expect(call(remote)).rejects.toMatchObject({ code, message });
  }
  expect(await host.mesh.node(path).get()).toMatchObject({ revision: 0 });
  expect((await host.mesh.jobs.list()).items).toHaveLength(1);
});

test("a node that was read can be passed whole to nodes.create, embedded and remote", async () => {
  const host = await served({ mesh: { types: [List] } });
  const node = await host.mesh.node(List, "default/list").create({ items: [1] }, { name: "One" });
  for (const [index, mesh] of [host.mesh, await host.connect()].entries()) {
    const copy = await mesh.nodes.create({ ...node, path: `default/copy-${index}` });
    expect(copy).toMatchObject({ id: `copy-${index}`, name: "One", content: { items: [1] } });
  }
});
