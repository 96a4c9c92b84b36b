// Usage, after a build: node specs/releases/make-fixture.mjs NAME
// Stores a log with every kind of node in specs/fixtures/stored/NAME. Add one for each release, and never change one.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

register("../simulation/typescript-hooks.mjs", import.meta.url);
const { packageFile } = await import("../../adapters/kernel/package-files.ts");
const sdk = await import("../../adapters/sdk/index.ts");
const { hostOf } = await import("../../adapters/sdk/owners-mesh.ts");
const { partAnnotation } = await import("../../domain/documents/annotation/annotation.ts");
const { documentPart } = await import("../../domain/documents/document/part-kind.ts");
const { EMBEDDERS_PATH, embedders } = await import("../../domain/documents/models/embedders.ts");
const { outage, outagePath } = await import("../../domain/documents/models/outage.ts");
const { SYSTEM } = await import("../../services/kernel/identities.ts");
const { userFor } = await import("../../services/kernel/sign-in/accounts.ts");
const { pathOf, readLog } = await import("../../services/kernel/streams/records.ts");
const { awaitGo, Order, ship } = await import("./fixture-app.ts");
const { storeFixture } = await import("./store-fixture.ts");
const { defineActivityType, defineJob, openMesh, z } = sdk;

const scratch = mkdtempSync(join(tmpdir(), "heddle-fixture-"));
const [data, papers] = ["data", "papers"].map((name) => join(scratch, name));

const nightly = defineJob("nightly")
  .cron("0 3 * * *")
  .run(() => {});
const failing = defineJob("failing")
  .retries({ attemptsMax: 1 })
  .run(() => Promise.reject(new Error("The printer is out of paper.")));
const reconcile = defineActivityType({ name: "reconcile", input: z.object({}), run: async () => ({ matched: 3 }) });
const mesh = await openMesh({
  data,
  types: [Order],
  jobs: [ship, awaitGo, nightly, failing],
  activityTypes: [reconcile],
  responders: { default: { respond: async ({ write }) => write("It is.") ?? { model: "fixed" } } },
  instance: { name: "first" },
  embedLogs: true,
});
const host = hostOf(mesh);

const { access } = mesh;
await access.createUser("ana");
await access.createPartition("acme");
await access.defineRole("default", "Clerk", ["Read"]);
await access.addMember(await access.createGroup("default", "clerks"), "ana");
await access.grant("default", "ana", "Clerk");
await access.setPolicy("default/closed", { breaksInheritance: true });
await mesh.tokens.revoke((await mesh.tokens.create()).id);
await userFor(host, { issuer: "https://id.example", subject: "1", name: "Ben" });

const order = mesh.node(Order, "default/orders/1");
await order.create({ item: "tea", notes: [] });
await order.update(({ notes }) => void notes.push("called back"));
await order.open();
await mesh.jobs.enqueue(awaitGo, undefined, { id: "waiting" });
await (await mesh.jobs.enqueue(failing)).result().catch(() => {});
await mesh.activities.ended(await mesh.activities.start(order.path, reconcile, {}));
await mesh.threads.atRest(await mesh.threads.start(order.path, "Is it paid?"));
const items = mesh.durableStream(order.path, "items");
await items.append("tea", { key: "first" });
await new Promise((consumed) => items.consume(consumed));
await mesh.types.write("Room", `import { z } from "zod"; export default z.object({ seats: z.int() });`);
await mesh.types.compiled("Room");
await mesh.models.setResidency("acme", ["ch"]);
for (const models of [["far in eu"], []]) await host.streams.execute(embedders, EMBEDDERS_PATH, { models }, SYSTEM);
await host.streams.execute(outage, outagePath("acme"), { type: "Report", model: "far", reason: "No answer" }, SYSTEM);

mkdirSync(papers);
for (const file of ["inbox/mail/reservation.eml", "archive/DOC-2023-0098.txt", "archive/DOC-2023-0112.txt"]) {
  copyFileSync(packageFile("packs/generic/corpus", file), join(papers, file.split("/").at(-1)));
}
await mesh.ingest(papers);
const erasure = await mesh.documents.requestErasure("DOC-2023-0112.txt");
await mesh.approvals.pick(erasure.path, ["owner"]);
await mesh.approvals.sign(erasure.path, erasure.hash);
await mesh.labels.note("reservation.eml", "Confirmed by phone.");
for (const set of ["roles", "messageTypes", "addressKinds"]) {
  const examples = [set === "messageTypes" ? "The hotel confirms two rooms." : "For the hotel: {hotel}"];
  await mesh.taxonomy.define(set, "hotel", { description: "Of a hotel.", examples });
}
await mesh.labels.learn();

async function nodePaths() {
  const paths = new Set();
  for await (const records of readLog(host.log, host.kinds.prefixes)) {
    for (const { stream } of records) paths.add(pathOf(stream));
  }
  return [...paths];
}
while ((await mesh.jobs.list({ statuses: ["queued", "running"] })).items.length > 0) await sleep(200);
const present = new Set([documentPart, partAnnotation, ...(await nodePaths()).map((path) => host.kinds.of(path))]);
const missing = host.kinds.all.filter((kind) => !present.has(kind)).map(({ nodeType }) => nodeType);
await mesh.close();
if (missing.length > 0)
  throw new Error(`Extend this script to create a node of each of these kinds: ${missing.join(", ")}.`);

await storeFixture(data, "stored", process.argv[2]);
rmSync(scratch, { recursive: true });
