import { existsSync, renameSync } from "node:fs";
import { fastClock } from "../../support/fast-clock.ts";
import { install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";

let mesh;

beforeAll(async () => {
  mesh = await (await install()).open({ clock: fastClock(20) });
});

const parkedOn = (reason: RegExp) => ({ code: "Parked", message: expect.stringMatching(reason) });

test.each(["Admin", "paused"])(
  "an ingest says that the queue in %s is paused, and goes on after it",
  async (partition) => {
    const folder = scratchFolder({ "note.txt": "The lighthouse needs paint." });
    await mesh.access.createPartition("paused");
    await mesh.queues.pause({ name: "builds", partition });
    await expect(mesh.ingest(folder, { partition: "paused" })).rejects.toMatchObject(
      parkedOn(new RegExp(`queues resume builds --partition ${partition}`)),
    );
    await mesh.queues.resume({ name: "builds", partition });
    expect(await mesh.ingest(folder, { partition: "paused" })).toMatchObject({ documents: 1, unreadable: 0 });
  },
);

test("an ingest says which right its service has lost midway, and goes on when it is back", async () => {
  const [folder, partition] = [scratchFolder({ "note.txt": "The harbour is closed." }), "revoked"];
  const { name } = await mesh.storage.attachFolder(folder, { partition });
  await mesh.queues.pause({ name: "builds", partition });
  await expect(mesh.storage.ingest(name)).rejects.toMatchObject({ code: "Parked" });
  await mesh.access.revoke("revoked/_Queue/builds", "service:ingest", "Viewer");
  await mesh.queues.resume({ name: "builds", partition });
  await expect(mesh.storage.ingest(name)).rejects.toMatchObject(
    parkedOn(/service:ingest needs the permission Execute/),
  );
  expect(await mesh.ingest(folder, { partition })).toMatchObject({ documents: 1, unreadable: 0 });
});

test("a container that vanishes after the walk fails the run, and a retry of the failed job reads its document", async () => {
  const [folder, partition] = [scratchFolder({ "note.txt": "The ferry is late." }), "vanished"];
  const away = `${scratchFolder()}/away`;
  const onProgress = ({ phase }) => phase === "reading" && existsSync(folder) && renameSync(folder, away);
  await expect(mesh.ingest(folder, { partition, onProgress })).rejects.toMatchObject({ code: "JobFailed" });
  const statusNow = async () => (await mesh.documents.list({ partition })).items[0].status;
  expect(await statusNow()).toBe("failed");

  renameSync(away, folder);
  const { items } = await mesh.jobs.list({ partition, statuses: ["failed"] });
  const reader = mesh.jobs.at(items.find(({ jobType }) => jobType === "heddle.read-document").path);
  await reader.retry();
  await reader.result();
  expect(await statusNow()).toBe("indexed");
});

test("a reparse is refused while its queue is paused, and leaves the document as it was", async () => {
  const partition = "halted";
  await mesh.ingest(scratchFolder({ "empty.txt": "" }), { partition });
  await mesh.queues.pause({ name: "builds", partition });
  await expect(mesh.documents.reparse("empty.txt")).rejects.toMatchObject(parkedOn(/paused/));
  expect((await mesh.documents.get("empty.txt")).status).toBe("no-text");
});
