import { rmSync } from "node:fs";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { all } from "../../support/installation.ts";
import { range, scratchFolder, until, writeFiles } from "../../support/scratch.ts";
import { useQuickHost } from "../support/quick-host.ts";
import { labelsOf, unmarked } from "./marked.ts";

let mesh;
const workers = useQuickHost(async (opened) => {
  mesh = opened;
});

const marks = new Map<string, string>();
const toWrite = (files: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(files).map(([file, marked]) => {
      marks.set(unmarked(marked), marked);
      return [file, unmarked(marked)];
    }),
  );

beforeAll(() => mesh.access.createUser("ben"));

// The labels are given, so that these tests hold whatever the heads find.
beforeEach(() => {
  jest.spyOn(workers.models, "label").mockImplementation(async (text: string) => labelsOf(marks.get(text)));
});

async function partitionWith(partition: string, files: Record<string, string>) {
  const folder = scratchFolder(toWrite(files));
  const ingest = () => mesh.ingest(folder, { partition });
  await ingest();
  const { name } = await mesh.storage.attachFolder(folder, { partition });
  const documents = () => all<any>((after) => mesh.documents.list({ partition, after }));
  const nodeOf = async (file: string) => (await documents()).find(({ paths }) => paths.includes(file)).node;
  return {
    folder,
    ingest,
    nodeOf,
    placeOf: (file: string) => `${partition}/_Ingest/${name}/${file}`,
    /** The id of the mention in a file that names one person. */
    async idOf(file: string) {
      const node = await nodeOf(file);
      const [{ id }] = (await mesh.persons.list({ document: node })).items;
      return (await mesh.persons.get(id)).mentions.find((mention) => mention.node === node).id;
    },
    /** The files of each person, read in pages of two. */
    async persons(reader = mesh, filters = {}) {
      const persons = await all<any>((after) => reader.persons.list({ partition, after, limit: 2, ...filters }));
      const filesOf = async ({ id, documentCount }) => {
        const mentions = await all<any>((after) => reader.persons.mentions(id, { after, limit: 2 }));
        expect(mentions).toHaveLength(documentCount);
        return mentions
          .map(({ paths }) => paths[0])
          .sort()
          .join("+");
      };
      return (await Promise.all(persons.map(filesOf))).sort();
    },
  };
}

const BORN = "«Ann Lee», born 1 May 1980";
const CHAIN = { a: `${BORN}.`, bridge: `${BORN}, al7@post.example`, c: "From: «A. Lee» <al7@post.example>" };

test("a person has their documents, roles and evidence, namesakes are suggestions, and ids outlast arrivals", async () => {
  const { folder, ingest, idOf, persons } = await partitionWith("records", {
    a: CHAIN.a,
    c: CHAIN.c,
    ...Object.fromEntries(range(3).map((index) => [`n${index}`, `«Ann Lee» rang ${index} times.`])),
    older: "«Ann Lee», born 9 June 1941.",
    other: "«Bo Kim» rang.",
  });
  const ids = [await idOf("a"), await idOf("c")];
  writeFiles(folder, toWrite({ bridge: CHAIN.bridge }));
  await ingest();
  await mesh.labels.correct("bridge", { person: "Ann Lee", role: "sender" });

  expect(await persons()).toEqual(["a+bridge+c", "n0", "n1", "n2", "older", "other"]);
  expect(await persons(mesh, { name: "kim", partition: undefined })).toEqual(["other"]);
  expect(await persons(mesh, { name: "Amy Lee" })).toEqual(["a+bridge+c"]);
  const person = await mesh.persons.get(ids[0]);
  expect(await mesh.persons.get(ids[1])).toEqual(person);
  expect(person).toMatchObject({ name: "Ann Lee", names: ["Ann Lee", "A. Lee"], roles: ["mentioned", "sender"] });
  expect(person.mentions.find(({ role }) => role === "sender").evidence).toEqual([
    { kind: "birthday", value: "1980-05-01" },
    { kind: "email", value: "al7@post.example" },
  ]);
  expect(person.suggestions.map(({ id }) => id).sort()).toEqual(
    (await Promise.all(["n0", "n1", "n2"].map(idOf))).sort(),
  );

  await mesh.labels.correct("bridge", { notPerson: "Ann Lee" });
  expect(await persons(mesh, { name: "Lee" })).toEqual(["a", "c", "n0", "n1", "n2", "older"]);
  await expect(mesh.persons.list({ after: "nonsense" })).rejects.toMatchObject({ code: "InvalidArgument" });
  await expect(mesh.persons.get("nonsense")).rejects.toMatchObject({ code: "NodeNotFound" });
});

test("a denied document joins nobody, and a merge with it leaves no trace for that reader", async () => {
  const { idOf, placeOf, persons } = await partitionWith("denied", { ...CHAIN, d: "«Nan Fox» rang." });
  await mesh.access.grant("denied", "ben", "Editor");
  await mesh.access.deny(placeOf("bridge"), "ben", "Editor");
  const [ben, d, hidden] = [mesh.as("ben"), await idOf("d"), await idOf("bridge")];
  const told = async () => ({
    person: await ben.persons.get(d),
    nodes: (await ben.query("namespace:denied scope:descendants nodeType:PersonDecision")).items,
    events: await all((after) => ben.changes.list({ after, types: ["PersonsMerged"] })),
  });
  const before = await told();
  const merge = await mesh.persons.merge(d, hidden);

  expect(await persons()).toEqual(["a+bridge+c+d"]);
  expect(await persons(ben)).toEqual(["a", "c", "d"]);
  expect(await told()).toEqual(before);
  for (const refused of [
    () => ben.persons.get(hidden),
    () => ben.persons.merge(d, hidden),
    () => ben.persons.undo(merge.id),
  ]) {
    await expect(refused()).rejects.toMatchObject({ code: "NodeNotFound" });
  }
  const node = `denied/_Learning/_Persons/${merge.id}`;
  await expect(ben.audit.history(node)).rejects.toMatchObject({ code: "AccessDenied" });
  const { items } = await mesh.audit.history(node);
  expect(items).toMatchObject([{ type: "PersonsMerged", actor: "owner" }]);
  expect(JSON.stringify(items)).not.toMatch(/Lee|Fox/i);

  // A reader of only some documents may still merge those.
  await ben.persons.merge(await idOf("a"), await idOf("c"));
  expect(await persons(ben)).toEqual(["a+c", "d"]);
});

test("merges and splits need Update, outlast new labels and a rebuild, and can be undone", async () => {
  const { idOf, nodeOf, persons } = await partitionWith("decided", {
    a: `${BORN}.`,
    b: `${BORN}, rang.`,
    c: `${BORN}, wrote.`,
    d: "Then Nan «Fox» rang.",
  });
  const [a, c, d] = [await idOf("a"), await idOf("c"), await idOf("d")];
  await mesh.access.grant("decided", "ben", "Viewer");
  const merge = await mesh.persons.merge(a, d);
  const split = await mesh.persons.split(c);
  const ben = mesh.as("ben").persons;
  for (const refused of [() => ben.merge(a, c), () => ben.split(a), () => ben.undo(merge.id)]) {
    await expect(refused()).rejects.toMatchObject({ code: "AccessDenied" });
  }
  await mesh.labels.correct(await nodeOf("d"), { person: "Nan Fox", role: "sender" });
  await mesh.labels.correct(await nodeOf("c"), { person: "Ann Lee", role: "sender" });
  expect(await persons()).toEqual(["a+b+d", "c"]);
  await hostOf(mesh).readModels.rebuild();
  expect(await persons()).toEqual(["a+b+d", "c"]);
  expect(await mesh.persons.get(d)).toMatchObject({ names: ["Ann Lee", "Nan Fox"], decisions: [merge] });

  const later = await mesh.persons.split(d);
  expect(await persons()).toEqual(["a+b", "c", "d"]);
  const last = await mesh.persons.merge(c, d);
  expect(await persons()).toEqual(["a+b", "c+d"]);
  for (const { id } of [last, later, split]) await mesh.persons.undo(id);
  expect(await persons()).toEqual(["a+b+c+d"]);
  await mesh.persons.undo(merge.id);
  expect(await persons()).toEqual(["a+b+c", "d"]);
});

test("nothing crosses partitions", async () => {
  const [one, other] = [await partitionWith("one", { a: BORN }), await partitionWith("other", { b: `${BORN}.` })];
  expect([await one.persons(), await other.persons()]).toEqual([["a"], ["b"]]);
  await expect(mesh.persons.merge(await one.idOf("a"), await other.idOf("b"))).rejects.toThrow("different partitions");
});

test("a deleted or erased document takes its evidence away", async () => {
  const { folder, ingest, nodeOf, persons } = await partitionWith("gone", {
    ...CHAIN,
    second: `${CHAIN.bridge}, 07700 900123`,
  });
  rmSync(join(folder, "bridge"));
  await ingest();
  expect(await persons()).toEqual(["a+c+second"]);
  const stored = () =>
    hostOf(mesh).readModels.query((sql) =>
      sql.query({
        text: `select id from heddle.person_mentions where facts::text like '%07700%'
          union all select key from heddle.person_keys where profile not in (select own_profile from heddle.person_mentions)`,
      }),
    );
  expect(await stored()).toHaveLength(1);
  const node = await nodeOf("second");
  const { path, hash } = await mesh.documents.requestErasure(node, { approvers: ["owner"] });
  await mesh.approvals.sign(path, hash);
  await until(async () => (await mesh.node(node).get()).content.isErased);
  expect(await persons()).toEqual(["a", "c"]);
  expect(await stored()).toEqual([]);
});

test("a number that many surnames share joins nobody, counting only what the caller may read", async () => {
  const others = range(11).map((index) => `«Jo ${"BCDFGHJKLMN"[index]}ara», no. 5550123`);
  const { placeOf, persons } = await partitionWith("common", {
    a: "«Ann Lee» rang, no. 5550123",
    b: "«Ann Lee» wrote, no. 5550123",
    others: others.join("\n"),
  });
  await mesh.access.grant("common", "ben", "Viewer");
  await mesh.access.deny(placeOf("others"), "ben", "Viewer");
  expect(await persons(mesh, { name: "Lee" })).toEqual(["a", "b"]);
  expect(await persons(mesh.as("ben"))).toEqual(["a+b"]);
});
