import { join } from "node:path";
import { openPglite } from "../../../adapters/kernel/postgres/pglite.ts";
import { openSqliteLog } from "../../../adapters/kernel/sqlite/sqlite-log.ts";
import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import { accessModule, auditModule, jobsModule, nodesModule, queriesModule } from "../../../adapters/modules.ts";
import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { ownersMesh } from "../../../adapters/sdk/owners-mesh.ts";
import { namespaceOf } from "../../../domain/kernel/path.ts";
import { Host } from "../../../services/kernel/host.ts";
import { dataFolder, install } from "../../support/installation.ts";
import { afterwards, scratchFolder } from "../../support/scratch.ts";
import { installBare, linesOf, newFile, withMesh } from "../../support/transfer.ts";

const Note = defineNodeType("Note", z.object({ text: z.string() }));
const SECRET = "Ada earns 90,000.";

const quote = defineJob("quote")
  .input(z.string())
  .run(async (job, name) => (await job.mesh.documents.get(name, { text: true })).text);
const greet = defineJob("greet").run(() => "Hello.");

/** A host with only the kernel, on a log that a host with all modules has written. */
async function kernelOn({ store: { data } }) {
  const log = await openSqliteLog(join(data, "log.sqlite"));
  const database = openPglite(join(dataFolder(), "read-models"));
  const machine = { architecture: "x64", platform: "1.0.0" };
  const ports = { data, log, database, clock: systemClock, warn() {}, cores: 1, machine, isSoleHost: true };
  const host = new Host(ports, [accessModule, auditModule, jobsModule, nodesModule, queriesModule], { runJobs: false });
  afterwards(() => host.close().then(() => Promise.all([log.close(), database.close()])));
  await host.ready;
  return ownersMesh(host, async () => {});
}

describe("a host without the modules of documents, on a log with documents", () => {
  let kernel;
  let comment: string;
  let collection: string;
  let jobs: Record<string, string>;

  beforeAll(async () => {
    const heddle = await install();
    const mesh = await heddle.open({ jobs: [quote, greet] });
    await mesh.ingest(scratchFolder({ "payroll/ada.txt": SECRET }));
    const { node } = await mesh.documents.get("payroll/ada.txt");
    [collection, comment] = [namespaceOf(node), `${node}/_Comment/1`];
    await mesh.node(Note, comment).create({ text: SECRET });
    await mesh.node(Note, "default/open").create({ text: "Lunch is at noon." });
    await mesh.access.createUser("ben");
    await mesh.access.grant("default", "ben", "Viewer");
    await mesh.access.deny(`${collection}/payroll`, "ben", "Viewer");
    const [quoting, greeting] = [await mesh.jobs.enqueue(quote, "payroll/ada.txt"), await mesh.jobs.enqueue(greet)];
    expect([await quoting.result(), await greeting.result()]).toEqual([SECRET, "Hello."]);
    jobs = { quoting: quoting.path, greeting: greeting.path };
    await mesh.close();
    kernel = await kernelOn(heddle);
  });

  test("hides everything in a collection or derived from one, and shows the rest", async () => {
    const ben = kernel.as("ben");
    await expect(ben.node(comment).get()).rejects.toMatchObject({ code: "AccessDenied" });
    await expect(ben.audit.history(comment)).rejects.toMatchObject({ code: "AccessDenied" });
    const { items } = await ben.query("path:default scope:subtree");
    expect(items.map(({ path }) => path)).toEqual(expect.arrayContaining(["default/open", jobs.quoting]));
    const answers = [items, await ben.jobs.list(), await ben.audit.byActor("owner", { limit: 1000 })];
    expect(JSON.stringify(answers)).not.toMatch(/Ada earns|payroll/);
    expect(await ben.jobs.at(jobs.greeting).result()).toBe("Hello.");
  });

  test("withholds a job that read a document even from its launcher, since that may have been erased", async () => {
    expect(await kernel.jobs.at(jobs.quoting).get()).toMatchObject({ isWithheld: true });
    const { items } = await kernel.query("nodeType:Job");
    const withheld = (job: string) => items.find(({ path }) => path === job).content.isWithheld;
    expect([withheld(jobs.quoting), withheld(jobs.greeting)]).toEqual([true, undefined]);
  });

  test("refuses to export or verify, since it would leave out their content", async () => {
    const refusal = { code: "Unavailable", message: expect.stringContaining('"document"') };
    await expect(kernel.exportLog(newFile())).rejects.toMatchObject(refusal);
    await expect(kernel.audit.verify()).rejects.toMatchObject(refusal);
  });
});

test("a host exports and verifies the events of modules that it lacks, where they commit no content", async () => {
  const heddle = await installBare();
  const whole = await withMesh(heddle, async (mesh) => {
    await mesh.node(Note, "default/open").create({ text: "Lunch is at noon." });
    await mesh.durableStream("default/open", "news").append("Soup.");
    return mesh.exportLog(newFile());
  });
  const [kernel, file] = [await kernelOn(heddle), newFile()];
  expect(await kernel.exportLog(file)).toEqual(whole);
  expect(linesOf(file).join()).toContain("Soup.");
  expect(await kernel.audit.verify(whole.digest)).toMatchObject({ ok: true, ...whole });
});
