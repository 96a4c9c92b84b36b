import { double, served } from "./support.ts";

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
