import { join } from "node:path";
import { all, eventTypesOf, inLogFile, install } from "../../support/installation.ts";
import { range, scratchFolder, until, writeFiles } from "../../support/scratch.ts";

// The tests share one mesh, and each goes on from the one before.

const CALLERS = [
  "Nora Quist",
  "Felix Amadi",
  "Greta Lindqvist",
  "Omar Haddad",
  "Priya Nair",
  "Hugo Marchetti",
  "Edith Vance",
  "Tomas Novak",
  "Irene Castell",
  "Simon Achterberg",
];
const TOPICS = ["the late parcel", "a spare key", "next week's visit", "the broken lift", "an unpaid bill"];

/** This office counts the caller as the sender of a telephone note, which the pack cannot know. */
const telephoneNote = (index: number) =>
  `Telephone note\n\nThere was a call about ${TOPICS[index % 5]} at ${index + 1} pm, and on the line was ${CALLERS[index]}, who would like an answer soon.`;

const files = {
  ...Object.fromEntries(range(10).map((index) => [`note-${index}.txt`, telephoneNote(index)])),
  "letter.txt":
    "Dear Tom Baker,\n\nWe met at the offices of Harbour Freight Ltd, 12 Mill Lane, Leeds LS1 4AB. Sara Moradi acted as interpreter for the visitors, and it all went well, thanks to old quillby.\n\nKind regards,\nHelen Okafor",
};

const interpreter = {
  description: "Translates for someone.",
  examples: [
    "Interpreter: {interpreter}",
    "{interpreter} translated for the visitors.",
    "The interview was held through an interpreter, {interpreter}.",
    "{interpreter:titled} interpreted between Turkish and English.",
    "We have booked {interpreter} as interpreter for the day.",
  ],
};

let heddle;
let mesh;
let folder;

beforeAll(async () => {
  heddle = await install();
  mesh = await heddle.open();
  folder = scratchFolder(files);
  await mesh.ingest(folder);
  await mesh.ingest(
    scratchFolder({
      "copy.txt": `${files["letter.txt"]}\n`,
      ...Object.fromEntries([7, 8, 9].map((index) => [`call-${index}.txt`, `${telephoneNote(index)}\n`])),
    }),
    {
      partition: "other",
    },
  );
  await mesh.access.createUser("ben");
  await mesh.access.grant("other", "ben", "Viewer");
}, 120_000);

const roleOf = async (file: string, name: string, on = mesh) =>
  (await on.documents.get(file)).persons.find((person) => person.name === name)?.role;
const eventsOf = async (file: string, type: string) =>
  (await eventTypesOf(mesh, (await mesh.documents.get(file)).node)).filter((one) => one === type).length;
const headsInLog = () => inLogFile(heddle.store.data, "select 1 from records where type = 'HeadsStored'").length;

test("labels come with confidences, spans, and the model and taxonomy that made them", async () => {
  const { persons, model, taxonomy } = await mesh.labels.get("letter.txt");
  expect(persons.map(({ spans }) => files["letter.txt"].slice(...spans[0]))).toEqual([
    "Tom Baker",
    "Sara Moradi",
    "Helen Okafor",
  ]);
  expect(persons.every(({ confidence }) => confidence > 0.5 && confidence <= 1)).toBe(true);
  expect([model, taxonomy]).toEqual([expect.stringMatching(/generic@\w+$/), (await mesh.taxonomy.get()).version]);
});

test("a correction wins at once and after a rebuild, is a node on its part, and can be withdrawn", async () => {
  const before = await mesh.labels.get("letter.txt");
  const made = [];
  for (const correction of [
    { messageType: "report" },
    { person: "sara moradi", role: "recipient" },
    { person: "Quillby", role: "mentioned" },
    { notPerson: "Tom Baker" },
  ])
    made.push(await mesh.labels.correct("letter.txt", correction));
  made.push(await mesh.labels.note("letter.txt", "Asked Helen about this."));
  await mesh.rebuild();

  const filters = { person: "Moradi", role: "recipient", messageType: "report" };
  expect((await mesh.documents.list(filters)).items).toMatchObject([
    { persons: [{ name: "Sara Moradi" }, { name: "quillby" }, { name: "Helen Okafor" }] },
  ]);
  expect(await mesh.documents.search("a meeting", filters)).toMatchObject([{ paths: ["letter.txt"] }]);
  expect((await mesh.labels.get("letter.txt")).persons[0]).toMatchObject({ confidence: 1, correction: made[1].path });
  expect(await mesh.labels.annotations("letter.txt")).toEqual(made);
  expect(made[4].path).toMatch(/\/_DocumentPart\/000000\/_PartAnnotation\/[\w-]+$/);
  expect(await mesh.node(made[4].path).get()).toMatchObject({
    content: { note: "Asked Helen about this." },
    createdBy: "owner",
  });

  for (const { path } of made) await mesh.labels.withdraw(path);
  expect(await mesh.labels.get("letter.txt")).toEqual(before);
  expect([(await mesh.documents.list(filters)).items, await mesh.node(made[4].path).get()]).toEqual([[], null]);
});

test("bad corrections and definitions are refused, and so are changes by a user who may only read", async () => {
  const { labels, taxonomy } = mesh;
  const ben = mesh.as("ben");
  const refusals = [
    [() => labels.correct("letter.txt", { person: "Nobody Here", role: "sender" }), /does not contain/],
    [() => labels.correct("letter.txt", { person: "Tom Baker", role: "constructor" }), /not among the roles/],
    [() => labels.correct("letter.txt", { organisation: [5, 9_000] }), /within the text/],
    [() => labels.correct("letter.txt", { person: "Tom Baker" }), /person and role/],
    [() => labels.note("letter.txt", "Hm.", { part: 1 }), /The part/],
    [() => taxonomy.define("roles", "Big Boss", interpreter), /lower-case/],
    [
      () => taxonomy.define("roles", "boss", { description: "Leads.", examples: ["The boss."] }),
      /mark the place with \{boss\}/,
    ],
    [() => taxonomy.get({ pack: folder }), /has not been ingested with/],
    [() => ben.labels.get("letter.txt"), /No document that you can read/],
    [() => ben.labels.correct("copy.txt", { messageType: "form" }), /lacks the permission Update/],
    [() => ben.taxonomy.remove("roles", "sender", { partition: "other" }), /lacks the permission/],
    [() => ben.taxonomy.get(), /lacks the permission Read/],
    [() => ben.labels.learn({ partition: "other" }), /lacks the permission Update/],
  ];
  for (const [attempt, why] of refusals) await expect(attempt()).rejects.toThrow(why);
});

test("unsure labels are offered most useful first, in pages, to those who can read them, until they are confirmed", async () => {
  const doubts = await all((after) => mesh.labels.review({ after, limit: 2 }));
  expect(doubts.length).toBeGreaterThan(2);
  expect(doubts).toEqual((await mesh.labels.review()).items.toSorted((a, b) => b.usefulness - a.usefulness));
  expect((await mesh.as("ben").labels.review()).items).toEqual(doubts.filter(({ node }) => node.startsWith("other/")));

  const doubt = doubts.find(({ about }) => about === "role" || about === "messageType");
  const answer = doubt.name ? { person: doubt.span, role: doubt.class } : { messageType: doubt.class };
  const { path } = await mesh.labels.correct(doubt.node, answer);
  expect((await mesh.labels.review()).items).toHaveLength(doubts.length - 1);
  await mesh.labels.withdraw(path);
});

test("a burst of changes to the taxonomy automatically relabels its own partition once, and parses nothing", async () => {
  await Promise.all([
    mesh.taxonomy.define("roles", "interpreter", interpreter),
    mesh.taxonomy.remove("messageTypes", "article"),
    mesh.taxonomy.define("addressKinds", "site", { description: "Where we work." }),
  ]);
  await until(async () => (await roleOf("letter.txt", "Sara Moradi")) === "interpreter");
  expect(await mesh.labels.learn()).toMatchObject({ inUse: 1, isBehind: false, versions: [{ number: 1 }] });

  const taxonomy = await mesh.taxonomy.get();
  expect(taxonomy.removed).toEqual([{ set: "messageTypes", name: "article" }]);
  expect(await mesh.node(taxonomy.roles.at(-1).node).get()).toMatchObject({
    nodeType: "PersonRole",
    content: interpreter,
  });
  const { persons, ...labels } = await mesh.labels.get("letter.txt");
  expect(persons.map(({ role }) => role)).toEqual(["recipient", "interpreter", "sender"]);
  expect(labels).toMatchObject({ model: expect.stringContaining("+learned.1."), taxonomy: taxonomy.version });
  expect([await eventsOf("letter.txt", "DocumentLabelled"), await eventsOf("letter.txt", "DocumentExtracted")]).toEqual(
    [2, 1],
  );
  expect([await roleOf("copy.txt", "Sara Moradi"), await eventsOf("copy.txt", "DocumentLabelled")]).toEqual([
    "mentioned",
    1,
  ]);
}, 180_000);

test("corrections teach the partition a kind of document, and the heads can be rolled back", async () => {
  const uncorrected = () => Promise.all([8, 9].map((index) => roleOf(`note-${index}.txt`, CALLERS[index])));
  const before = await uncorrected();
  const elsewhere = await roleOf("call-9.txt", CALLERS[9]);
  expect([...before, elsewhere]).not.toContain("sender");
  for (const index of range(8))
    await mesh.labels.correct(`note-${index}.txt`, { person: CALLERS[index], role: "sender" });

  expect(await mesh.labels.learn()).toMatchObject({ inUse: 2, relabelled: 11 });
  expect(await uncorrected()).toEqual(["sender", "sender"]);
  expect(await roleOf("call-9.txt", CALLERS[9])).toBe(elsewhere);

  expect(await heddle.json("labels", "rollback")).toMatchObject({ inUse: 1 });
  expect(await heddle.json("labels", "learn")).toMatchObject({ inUse: 1 });
  expect([await uncorrected(), await roleOf("note-0.txt", CALLERS[0])]).toEqual([before, "sender"]);
  await mesh.labels.rollBack({ to: 2 });
}, 180_000);

test("heads that do worse on the held-out examples are not adopted", async () => {
  const scope = { partition: "other" };
  // The third, which is held out, contradicts the others.
  for (const [index, role] of [
    [7, "sender"],
    [8, "sender"],
    [9, "mentioned"],
  ])
    await mesh.labels.correct(`call-${index}.txt`, { person: CALLERS[index], role });
  const { trial, ...heads } = await mesh.labels.learn(scope);
  expect(heads).toMatchObject({ inUse: 0, versions: [], isBehind: false, relabelled: 0 });
  expect(trial.together.after).toBeLessThan(trial.together.before);
}, 180_000);

test("learned heads survive an export, and an erasure deletes those that learned from the document", async () => {
  const stored = headsInLog();
  const { erased } = await heddle.json("erase", "note-0.txt", "--yes");
  expect(erased).toHaveLength(1);
  expect((await mesh.labels.heads()).versions.map(({ number }) => number).filter((number) => number < 3)).toEqual([1]);
  expect(headsInLog()).toBeLessThan(stored);
  expect(inLogFile(heddle.store.data, "select 1 from records where data like '%Quist%'")).toEqual([]);

  const relearned = await mesh.labels.learn();
  expect(relearned.versions.at(-1)).toMatchObject({ number: relearned.inUse, documents: 7 });
  const file = join(scratchFolder(), "export.jsonl");
  await mesh.exportLog(file);
  const other = await install();
  await other.json("audit", "import", file);
  const copy = await other.open();
  expect([(await mesh.audit.verify()).ok, (await copy.audit.verify()).ok]).toEqual([true, true]);

  writeFiles(folder, { "new.txt": telephoneNote(3).replace(CALLERS[3], "Wanda Pruitt") });
  await copy.ingest(folder);
  expect([await roleOf("new.txt", "Wanda Pruitt", copy), await copy.labels.heads()]).toMatchObject([
    "sender",
    { inUse: relearned.inUse },
  ]);
}, 180_000);

test("an ingest labels with the taxonomy that was defined before it, and relabels when its pack has changed", async () => {
  const taxonomyOf = (readsAs: string) =>
    JSON.stringify({ extends: "generic", roles: { sender: { description: readsAs, examples: ["{sender}"] } } });
  const options = { partition: "third", pack: scratchFolder({ "taxonomy.jsonc": taxonomyOf("Wrote it.") }) };
  const inbox = scratchFolder({ "third.txt": `${files["letter.txt"]}\n\n` });
  const examples = interpreter.examples.flatMap((example) => ["--example", example]);
  await heddle.json(
    "taxonomy",
    "define",
    "role",
    "interpreter",
    "--description",
    "Translates.",
    ...examples,
    "--partition",
    "third",
    "--later",
  );
  await mesh.ingest(inbox, options);
  const before = await mesh.labels.get("third.txt");
  expect([before.persons[1].role, await eventsOf("third.txt", "DocumentLabelled")]).toEqual(["interpreter", 1]);

  writeFiles(options.pack, { "taxonomy.jsonc": taxonomyOf("Signed it.") });
  expect(await mesh.ingest(inbox, options)).toMatchObject({ parsed: 0 });
  const after = await mesh.labels.get("third.txt");
  expect(after.model).not.toBe(before.model);
  expect(after).toMatchObject({
    taxonomy: (await mesh.taxonomy.get(options)).version,
    persons: [{}, { role: "interpreter" }, {}],
  });
}, 180_000);
