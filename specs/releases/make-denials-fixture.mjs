// Usage, after a build of the release: node specs/releases/make-denials-fixture.mjs NAME
// Stores a log with denials on nodes and documents in specs/fixtures/denials/NAME.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

register("../simulation/typescript-hooks.mjs", import.meta.url);
const { openMesh } = await import("../../adapters/sdk/index.ts");
const { FILES, optionsFor, report, Salary } = await import("./denials-app.ts");
const { storeFixture } = await import("./store-fixture.ts");

const scratch = mkdtempSync(join(tmpdir(), "heddle-fixture-"));
const [data, store] = ["data", "share"].map((name) => join(scratch, name));
mkdirSync(join(store, "acme"), { recursive: true });
for (const [name, content] of Object.entries(FILES)) writeFileSync(join(store, name), content);

const mesh = await openMesh({ data, ...optionsFor(store) });
const { access, storage } = mesh;
await mesh.node(Salary, "acme/payroll/ida").create({ text: "The xylophone player earns 9,000." });
await storage.attach({ name: "post", store: "share", container: "acme", partition: "acme" });
await storage.initialize("post", { approver: "owner" });
while ((await mesh.inbox.list()).items[0]?.offers.includes("sign") !== true) await sleep(100);
const [{ path, hash }] = (await mesh.inbox.list()).items;
await mesh.approvals.sign(path, hash);
while ((await mesh.approvals.get(path)).status !== "completed") await sleep(100);
await storage.ingest("post");

for (const user of ["ben", "cy"]) {
  await access.createUser(user);
  await access.grant("acme", user, "Viewer");
}
await access.deny("acme/payroll", "ben", "Viewer");
for (const file of ["review.txt", "private.eml"])
  await access.deny((await mesh.documents.get(file)).node, "ben", "Viewer");
const job = await mesh.jobs.enqueue(report, undefined, { partition: "acme", id: "report" });
while ((await job.get()).status !== "parked") await sleep(100);
await mesh.close();

await storeFixture(data, "denials", process.argv[2]);
rmSync(scratch, { recursive: true });
