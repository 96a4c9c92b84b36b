import { filter, firstValueFrom } from "rxjs";
import { install } from "../../support/installation.ts";
import { range, scratchFolder } from "../../support/scratch.ts";
import { documentsOf } from "../support/listing.ts";

const reaches = (mesh, name: string, wanted: string) =>
  firstValueFrom(mesh.storage.status$(name).pipe(filter(({ state }) => state === wanted)));

async function platform() {
  const heddle = await install();
  const shelf = { kind: "folder", path: scratchFolder({ "letters/note.txt": "The lighthouse needs paint." }) };
  const stores = { shelf, alias: shelf };
  const mesh = await heddle.open({ stores });
  for (const id of ["ana", "ben", "root"]) await mesh.access.createUser(id);
  await mesh.access.grant("Admin", "root", "Admin");
  await mesh.access.createPartition("acme", { owner: "ana" });
  const attach = (partition: string) =>
    mesh.as("root").storage.attach({ name: "post", store: "shelf", container: "letters", partition });
  return { heddle, mesh, stores, attach };
}

test("without the right an ingest parks, outlives a restart, and goes on when the chosen approver signs", async () => {
  const { heddle, mesh: before, stores, attach } = await platform();
  expect(await attach("acme")).toMatchObject({ state: "attached", readOnly: true, hasContentTable: false });
  const runs = await Promise.all(range(10).map(() => before.as("root").storage.initialize("post")));
  expect(new Set(runs.map(({ run }) => run.number))).toEqual(new Set([1]));
  const { approval } = await reaches(before, "post", "parked");
  expect(await heddle.cli("storage", "ingest", "post")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(approval),
  });
  await before.close();

  const mesh = await heddle.open({ stores });
  const [root, ana] = [mesh.as("root"), mesh.as("ana")];
  expect(await root.storage.initialize("post")).toMatchObject({ state: "parked", approval });
  expect((await root.approvals.get(approval)).candidates).toEqual(["ana"]);
  const { hash } = await root.approvals.pick(approval, ["ana"]);
  await ana.approvals.sign(approval, hash);
  expect(await reaches(root, "post", "done")).toMatchObject({ hasContentTable: true, run: { number: 1 } });

  expect((await ana.documents.search("beacon"))[0].paths).toEqual(["note.txt"]);
  expect([await documentsOf(root), await root.documents.search("lighthouse")]).toEqual([[], []]);
  expect(await root.storage.counts("post")).toEqual({ indexed: 1 });
  expect(await root.storage.ingest("post")).toMatchObject({ documents: 1, parsed: 0 });
});

test("for a partition that does not exist, a global admin approves, and the named user owns it", async () => {
  const { mesh, attach } = await platform();
  await attach("fresh");
  await mesh.as("root").storage.initialize("post", { owner: "ben", approver: "owner" });
  const request = await mesh.approvals.get((await reaches(mesh, "post", "parked")).approval);
  expect(request).toMatchObject({
    candidates: ["owner"],
    preview: expect.stringContaining("partition fresh, owned by ben"),
  });
  await mesh.approvals.sign(request.path, request.hash);
  await reaches(mesh, "post", "done");
  expect([(await documentsOf(mesh.as("ben"))).length, await documentsOf(mesh)]).toEqual([1, []]);
});

test("only a global admin attaches, only the host's owner does so by a path, and a secret is never taken as a value", async () => {
  const { mesh } = await platform();
  const wanted = { name: "post", store: "shelf", container: "letters", partition: "acme" };
  await expect(mesh.as("ana").storage.attach(wanted)).rejects.toMatchObject({ code: "AccessDenied" });
  await expect(mesh.as("root").ingest(scratchFolder())).rejects.toMatchObject({ code: "AccessDenied" });
  await expect(mesh.storage.attach({ ...wanted, credential: "hunter2" })).rejects.toThrow(/^(?!.*hunter2).*reference/s);
  await expect(mesh.storage.attach({ ...wanted, container: "absent" })).rejects.toMatchObject({ code: "NodeNotFound" });
  await mesh.storage.attach({ ...wanted, container: "absent", create: true });
  expect(await mesh.storage.containers("shelf")).toEqual(["absent", "letters"]);
  expect((await mesh.storage.list()).items).toMatchObject([{ name: "post", state: "attached" }]);
});

test("a container that one partition has ingested is given to another only by an admin who can read it", async () => {
  const { mesh, attach } = await platform();
  const [root, ana] = [mesh.as("root"), mesh.as("ana")];
  await attach("acme");
  await root.storage.initialize("post", { approver: "ana" });
  const { path, hash } = await root.approvals.get((await reaches(root, "post", "parked")).approval);
  await ana.approvals.sign(path, hash);
  await reaches(root, "post", "done");

  const again = () => root.storage.attach({ name: "mine", store: "shelf", container: "letters", partition: "root" });
  await expect(again()).rejects.toMatchObject({ code: "AccessDenied", path: "acme/_Ingest/post" });
  await expect(
    root.storage.attach({ name: "mine", store: "alias", container: "letters", partition: "root" }),
  ).rejects.toMatchObject({ code: "AccessDenied" });
  await ana.access.grant("acme", "root", "Viewer");
  expect(await again()).toMatchObject({ state: "attached" });
});
