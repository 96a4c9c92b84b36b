import { renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { defineJob, defineNodeType, type Mesh } from "../../../adapters/sdk/index.ts";
import { hostOf, type OpenMesh } from "../../../adapters/sdk/owners-mesh.ts";
import { grant } from "../../../domain/kernel/access/kinds.ts";
import { grantPath } from "../../../domain/kernel/access/subjects.ts";
import { idOf, namespaceOf } from "../../../domain/kernel/path.ts";
import { DATABASES, historyOf, install } from "../../support/installation.ts";
import { scratchFolder, until, writeFiles } from "../../support/scratch.ts";
import { mailOf, zipOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

const lookUp = defineJob("look-up")
  .input(z.object({ name: z.string() }))
  .run(async (job, { name }) => (await job.mesh.documents.get(name)).paths);

const Note = defineNodeType("Note", z.object({ text: z.string() }));

const attached = (name: string, words: string) => ({ name, bytes: Buffer.from(words) });
const denied = { code: "AccessDenied" };
const notFound = { code: "NodeNotFound" };

let owner: OpenMesh;
let count = 0;

beforeAll(async () => {
  owner = await (await install({ database: DATABASES[0] })).open({
    jobs: [lookUp],
    stores: { disk: { kind: "folder", path: dirname(scratchFolder()) } },
  });
});

/** Creates a partition with these files, and a user who is its Viewer by default. */
async function given(files: Record<string, string | Uint8Array>, { isViewer = true } = {}) {
  const [partition, user] = [`firm${++count}`, `user${count}`];
  const folder = scratchFolder(files);
  const ingest = (more: typeof files = {}) => {
    writeFiles(folder, more);
    return owner.ingest(folder, { partition });
  };
  await ingest();
  await owner.access.createUser(user);
  if (isViewer) await owner.access.grant(partition, user, "Viewer");
  const everything = async () => (await owner.documents.list({ partition })).items;
  const collection = namespaceOf((await everything())[0].node);
  const nodeOf = async (name: string) =>
    (await everything()).find((one) => one.paths.includes(name) || one.attachedTo.some((to) => to.name === name))
      ?.node as string;
  const reader = owner.as(user);
  return { partition, user, folder, collection, reader, ingest, nodeOf, seen: () => seenBy(reader) };
}

/** The places that a list shows. It also checks that a query, a search and single reads agree with the list. */
async function seenBy(reader: Mesh) {
  const listed = await documentsOf(reader);
  const nodes = listed.map(({ node }) => node).sort();
  const hits = await reader.documents.search("anything", { limit: 100 });
  expect(hits.map(({ node }) => node).sort()).toEqual(listed.flatMap((one) => (one.text ? [one.node] : [])).sort());
  const queried = (await reader.query("nodeType:Document")).items.map(({ path }) => path);
  expect(queried).toEqual(expect.arrayContaining(nodes));
  for (const node of queried) expect(await reader.node(node).get()).toMatchObject({ path: node });
  const places = listed.flatMap(({ paths, attachedTo }) => [
    ...paths,
    ...attachedTo.map((to) => `${to.paths.join("|")} > ${to.name}`),
    ...(paths.length + attachedTo.length === 0 ? ["(nameless)"] : []),
  ]);
  return places.sort();
}

test("a denial on a folder covers its files, later files, later versions and attachments, and no folder beside it", async () => {
  const { user, collection, reader, ingest, nodeOf, seen } = await given({
    "pay/march.txt": "Salaries of March.",
    "pay roll.txt": "How the payroll works.",
    "payments/terms.txt": "Terms of payment.",
  });
  await owner.access.deny(`${collection}/pay`, user, "Viewer");
  const mail = mailOf({ text: "See inside.", attachments: [attached("bonus.txt", "Bonuses.")] });
  await ingest({ "pay/march.txt": "Salaries of March, corrected.", "pay/2027/m.eml": mail });
  expect(await seen()).toEqual(["pay roll.txt", "payments/terms.txt"]);

  // A hidden document and one that never existed give the same error.
  for (const node of [await nodeOf("bonus.txt"), `${collection}/${"0".repeat(64)}`]) {
    await expect(reader.node(node).get()).rejects.toMatchObject(denied);
    await expect(reader.audit.history(node)).rejects.toMatchObject(denied);
    await expect(reader.documents.part(node, 0)).rejects.toMatchObject(denied);
    await expect(reader.documents.get(idOf(node))).rejects.toMatchObject(notFound);
    expect(await reader.access.permissions(node)).toEqual([]);
  }
  await owner.access.revoke(`${collection}/pay/`, user, "Viewer");
  expect(await seen()).toHaveLength(5);
});

test("a grant on a folder gives its documents and their comments, and a file takes the rights of where it is moved", async () => {
  const files = { "open/a.txt": "First letter.", "shut/b.txt": "Second letter." };
  const { user, folder, collection, reader, ingest, nodeOf, seen } = await given(files, { isViewer: false });
  await owner.access.grant(`${collection}/open`, user, "Commenter");
  expect(await seen()).toEqual(["open/a.txt"]);
  expect(await reader.access.permissions(`${await nodeOf("open/a.txt")}/_Comment`)).toContain("Comment");
  expect(await reader.access.permissions(`${await nodeOf("shut/b.txt")}/_Comment`)).toEqual([]);

  renameSync(join(folder, "open/a.txt"), join(folder, "shut/a.txt"));
  renameSync(join(folder, "shut/b.txt"), join(folder, "open/b.txt"));
  await ingest();
  expect(await seen()).toEqual(["open/b.txt"]);
});

test("a document in two places shows only the readable one, in every answer and in its history", async () => {
  const words = "The plan, which cites nothing.";
  const { user, collection, reader, nodeOf, seen } = await given({
    "public/plan.txt": words,
    "board/zanzibar.txt": words,
    "board/m.eml": mailOf({ text: "Attached.", attachments: [attached("quixote.txt", words)] }),
  });
  await owner.access.deny(`${collection}/board`, user, "Viewer");
  const [node, mail] = [await nodeOf("public/plan.txt"), await nodeOf("board/m.eml")];
  expect(await seen()).toEqual(["public/plan.txt"]);

  const answers = JSON.stringify([
    await reader.documents.get(node),
    await reader.node(node).get(),
    await reader.query("nodeType:Document"),
    await reader.audit.history(node),
    await reader.audit.changes(node),
    await reader.audit.byActor("service:ingest"),
    await reader.audit.why(node),
    await reader.labels.review(),
    (await reader.documents.original(node)).name,
  ]);
  expect(answers).toContain("public/plan.txt");
  expect(answers).not.toMatch(new RegExp(`board|zanzibar|quixote|${idOf(mail)}`));
  expect((await historyOf(owner, node)).length - (await historyOf(reader, node)).length).toBe(2);
  await expect(reader.documents.get("board/zanzibar.txt")).rejects.toMatchObject(notFound);
  for (const path of ["board", "zanzibar*", "quixote*"])
    expect((await reader.documents.list({ path })).items).toEqual([]);
  for (const name of ["zanzibar", "quixote"]) {
    expect((await owner.documents.search(name))[0].score).toBeGreaterThan(0.9);
    expect((await reader.documents.search(name))[0].score).toBeLessThan(0.5);
  }
});

test("a denial on a document's node passes to its later versions, and to the attachments that only it contains", async () => {
  const mail = (text: string) =>
    mailOf({ text, attachments: [attached("result.txt", `Result. ${text}`), attached("terms.txt", "Usual terms.")] });
  const { user, ingest, nodeOf, seen } = await given({ "m.eml": mail("First."), "terms.txt": "Usual terms." });
  await owner.access.deny(await nodeOf("m.eml"), user, "Viewer");
  expect(await seen()).toEqual(["terms.txt"]);
  await ingest({ "m.eml": mail("Second.") });
  await ingest({ "m.eml": mail("Third.") });
  await owner.rebuild();
  expect(await seen()).toEqual(["terms.txt"]);

  await owner.access.grant(await nodeOf("m.eml"), user, "Viewer");
  expect(await seen()).toEqual(["m.eml", "m.eml > result.txt", "m.eml > terms.txt", "terms.txt"]);
});

test("a grant on a document's node passes to later versions, but not to a document that had already replaced it elsewhere", async () => {
  const { user, ingest, nodeOf, seen } = await given(
    { "a.txt": "Template.", "b.txt": "Template." },
    { isViewer: false },
  );
  await ingest({ "b.txt": "Template, filled in." });
  await owner.access.grant(await nodeOf("a.txt"), user, "Viewer");
  await ingest({ "a.txt": "Better template." });
  expect(await seen()).toEqual(["a.txt"]);
});

test("a denied or erased attachment is not named by its mail, whose original is then withheld", async () => {
  const inner = zipOf({ "deep.txt": "Deep inside." });
  const attachments = [attached("scan.txt", "A scan."), attached("x.txt", "A note."), { name: "in.zip", bytes: inner }];
  const { user, collection, reader, nodeOf } = await given({ "post.eml": mailOf({ text: "Enclosed.", attachments }) });
  const mail = await nodeOf("post.eml");
  const names = async (who: Mesh) => (await who.documents.get(mail)).children.map(({ name }) => name);
  await owner.access.deny(`${collection}/other.eml`, user, "Viewer");
  expect((await reader.documents.original(mail)).name).toBe("post.eml");

  await owner.access.deny(`${collection}/post.eml/in.zip/deep.txt`, user, "Viewer");
  await expect(reader.documents.original(mail)).rejects.toMatchObject(denied);
  await owner.access.deny(await nodeOf("scan.txt"), user, "Viewer");
  expect(await names(reader)).toEqual(["x.txt", "in.zip"]);

  const erased = await nodeOf("x.txt");
  const { path, hash } = await owner.documents.requestErasure(erased);
  await owner.approvals.sign(path, hash);
  await until(async () => (await owner.approvals.get(path)).result);
  expect([await names(owner), await names(reader)]).toEqual([["scan.txt", "in.zip"], ["in.zip"]]);
  expect(await owner.documents.get(erased)).toMatchObject({ status: "erased", attachedTo: [] });
});

test("a document that is gone keeps its events for the readers of its last place, and its content for those who may erase", async () => {
  const files = { "a/gone.txt": "Withdrawn offer.", "b/gone.txt": "Withdrawn secret.", "kept.txt": "Kept." };
  const { user, folder, collection, reader, ingest, nodeOf, seen } = await given(files);
  const [open, shut] = [await nodeOf("a/gone.txt"), await nodeOf("b/gone.txt")];
  for (const file of ["a/gone.txt", "b/gone.txt"]) rmSync(join(folder, file));
  await ingest();

  for (const isDeniedElsewhere of [false, true]) {
    if (isDeniedElsewhere) await owner.access.deny(`${collection}/b`, user, "Viewer");
    expect(await seen()).toEqual(["kept.txt"]);
    expect((await historyOf(reader, open)).at(-1)).toMatchObject({ type: "DocumentUnlinked" });
    await expect(reader.documents.get(open)).rejects.toMatchObject(notFound);
    await expect(reader.documents.part(open, 0)).rejects.toMatchObject(denied);
    await expect(reader.node(`${open}/_DocumentPart/000000`).get()).rejects.toMatchObject(denied);
  }
  await expect(historyOf(reader, shut)).rejects.toMatchObject(denied);
  await owner.access.grant(`${collection}/a`, user, "Admin");
  expect(await reader.documents.get(open, { text: true })).toMatchObject({ text: "Withdrawn offer.", paths: [] });
  await expect(reader.documents.get(shut)).rejects.toMatchObject(notFound);
});

test("rules on places accept any file name, keep file names out of node paths, and follow a renamed container", async () => {
  const long = `${`${"long".repeat(50)}/`.repeat(4)}x.txt`;
  const names = [
    " spaced /tab\t.txt",
    "Cafe\u0301.txt",
    "_Access/_Policy",
    `${"a".repeat(64)}/x.txt`,
    "b".repeat(64),
    long,
  ];
  const files = Object.fromEntries([...names, "kept.txt"].map((name, at) => [name, `Letter number ${at}.`]));
  const { partition, user, folder, collection, reader, seen } = await given(files);
  for (const name of names.slice(1)) await owner.access.deny(`${collection}/${name}`, user, "Viewer");
  await owner.access.setPolicy(`${collection}/${names[0]}`, { cap: [] });
  expect(await seen()).toEqual(["kept.txt"]);
  expect(await owner.access.rulesAt(`${collection}/${names[0]}`)).toEqual({ policy: { cap: [] }, grants: [] });

  const rules = async (who: Mesh) => (await who.query(`namespace:${collection}/_Place scope:descendants`)).items;
  await owner.access.setPolicy(`${collection}/${names[0]}`, {});
  await owner.access.deny(`${collection}/${names[0]}`, user, "Viewer");
  expect(await rules(owner)).toHaveLength(6);
  expect((await rules(owner)).map(({ path }) => path).join()).not.toMatch(/spaced|Caf|long/);
  expect(await rules(reader)).toEqual([]);

  const renamed = join(scratchFolder(), "renamed");
  renameSync(folder, renamed);
  await owner.ingest(renamed, { partition });
  expect(await seen()).toEqual(["kept.txt"]);
});

test("the Admin of a folder manages its places, and not the nodes of its documents", async () => {
  const { user, collection, reader, nodeOf } = await given({ "hr/a.txt": "A contract." }, { isViewer: false });
  await owner.access.grant(`${collection}/hr`, user, "Admin");
  await reader.access.deny(`${collection}/hr/a.txt`, "Public", "Viewer");
  await expect(reader.access.deny(await nodeOf("hr/a.txt"), "Public", "Viewer")).rejects.toMatchObject(denied);
});

test("an operation that needs every document is refused to a user who is denied one", async () => {
  const { partition, user, folder, collection, reader } = await given({ "a.txt": "A letter." });
  const learner = `${partition}/_Learning`;
  expect(await reader.labels.heads({ partition })).toMatchObject({ inUse: 0 });

  await owner.access.deny(`${collection}/later`, user, "Viewer");
  await expect(reader.labels.heads({ partition })).rejects.toMatchObject(denied);
  await expect(reader.node(learner).get()).rejects.toMatchObject(denied);

  await owner.access.deny(`${collection}/later`, "owner", "Admin");
  const attachment = { name: "again", store: "disk", container: basename(folder), partition: "default" };
  await expect(owner.storage.attach(attachment)).rejects.toThrow(`Read on ${collection}`);
});

test("a rule below a document's node holds in queries too, and a synced query follows a mail that moves", async () => {
  const mail = mailOf({ text: "Enclosed.", attachments: [attached("scan.txt", "A scan.")] });
  const { user, folder, collection, reader, ingest, nodeOf } = await given({ "in/m.eml": mail, "out/x.txt": "Other." });
  const scan = await nodeOf("scan.txt");
  for (const name of ["open", "shut"]) await owner.node(Note, `${scan}/notes/${name}`).create({ text: name });
  await owner.access.deny(`${collection}/out`, user, "Viewer");
  await owner.access.deny(`${scan}/notes/shut`, user, "Viewer");
  await expect(reader.node(`${scan}/notes/shut`).get()).rejects.toMatchObject(denied);
  let notes: unknown;
  const following = reader.syncedQuery(`namespace:${scan}/notes`).subscribe(({ items }) => {
    notes = items.map(({ id }) => id).join();
  });
  await until(() => notes === "open");

  renameSync(join(folder, "in/m.eml"), join(folder, "out/m.eml"));
  await ingest();
  await until(() => notes === "");
  following.unsubscribe();
  await expect(reader.node(`${scan}/notes/open`).get()).rejects.toMatchObject(denied);
});

test("a denial that is stored under the folder's own path holds, and can be revoked", async () => {
  const { user, collection, seen } = await given({ "pay/a.txt": "Salaries.", "b.txt": "Minutes." });
  const ruling = { scope: `${collection}/pay`, subject: user, role: "Viewer", standing: "denied" } as const;
  await hostOf(owner).access.change(grant, grantPath(ruling.scope, user), ruling, { actor: "owner" });
  expect(await seen()).toEqual(["b.txt"]);
  await owner.access.revoke(ruling.scope, user, "Viewer");
  expect(await seen()).toEqual(["b.txt", "pay/a.txt"]);
});

test("a job that has seen a place is shown only to those who can read that place", async () => {
  const files = { "open/one.txt": "Twice.", "shut/one.txt": "Twice.", "open/two.txt": "Once." };
  const { partition, user, folder, collection, reader, ingest } = await given(files);
  await owner.access.deny(`${collection}/shut`, user, "Viewer");
  const jobs = await Promise.all(
    ["open/one.txt", "open/two.txt"].map((name) => owner.jobs.enqueue(lookUp, { name }, { partition })),
  );
  await Promise.all(jobs.map((job) => job.result()));
  const shown = async () => {
    const read = await Promise.all(jobs.map(({ path }) => reader.node<any>(path).get()));
    const { items } = await reader.jobs.list({ jobType: "look-up" });
    for (const job of read)
      expect(items.find(({ path }) => path === job?.path)?.isWithheld).toBe(job?.content.isWithheld);
    return read.map((job) => job?.content.result);
  };
  expect(await shown()).toEqual([undefined, ["open/two.txt"]]);

  rmSync(join(folder, "open/two.txt"));
  await ingest();
  expect(await shown()).toEqual([undefined, undefined]);
});

test("search finds a name only in the partition that has it, and scores alike whatever is hidden", async () => {
  const letter = "Mr Wuzzleworth asks about policy 77-123456.";
  const { user, collection, reader, ingest } = await given({ "letter.txt": letter, "other.txt": "Minutes." });
  await owner.access.deny(`${collection}/hidden`, user, "Viewer");
  const ask = () => reader.documents.search("Letter from Wuzzleworth 77-123456");
  const before = await ask();
  await ingest({ "hidden/Wuzzleworth.txt": `${letter} Again.`, "hidden/letter.txt": "77-123456" });
  await given({ "Wuzzleworth 77-123456 letter from.txt": "Elsewhere." });
  expect(await ask()).toEqual(before);
  const nodes = (await owner.documents.search("Wuzzleworth", { limit: 100 })).map(({ node }) => node);
  expect(new Set(nodes).size).toBe(nodes.length);
});
