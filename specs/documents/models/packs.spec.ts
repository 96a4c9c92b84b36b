import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createLocalModels } from "../../../adapters/documents/models/local-models.ts";
import { trainPack } from "../../../adapters/documents/models/pack-commands.ts";
import { draw, templatesIn } from "../../../adapters/documents/models/pack-tasks.ts";
import { loadPack } from "../../../adapters/documents/models/packs.ts";
import { install } from "../../support/installation.ts";

const heddle = async (...args: string[]) => (await install({ database: "unused" })).json(...args);
const root = mkdtempSync(join(tmpdir(), "heddle-packs-"));
const models = createLocalModels();
afterAll(async () => {
  await models.close();
  rmSync(root, { recursive: true });
});

function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(root, "pack-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const withInterpreter = JSON.stringify({
  extends: "insurance",
  roles: {
    interpreter: {
      description: "Translates for someone.",
      examples: [
        "Interpreter: {interpreter}",
        "{interpreter} translated for the patient.",
        "The interview was held through an interpreter, {interpreter}.",
        "Our translator {interpreter} read the statement back in Polish.",
        "{interpreter:titled} interpreted between Turkish and English.",
        "Translation by {interpreter}",
        "Sign language support was given by {interpreter}.",
        "We have booked {interpreter} to interpret on the day.",
        "Her words were put into English by {interpreter}.",
        "{interpreter}, a sworn translator, certified the copy.",
      ],
    },
  },
});

test("ten examples add a role, the other roles stay, and training again gives the same heads", async () => {
  const pack = folderWith({ "taxonomy.jsonc": withInterpreter });
  await expect(models.prepare(pack, () => {})).rejects.toThrow(/"interpreter".*heddle pack train/);

  const heads = readFileSync((await heddle("pack", "train", pack)).headsFile, "utf8");
  const text =
    "Patient: Amir Rahimi\nSeen by Dr Claire Dunn.\nHis wife, Leila Rahimi, was present.\nSara Moradi acted as interpreter from Farsi.";
  const { persons } = await models.label(text, pack);
  expect(persons.map(({ role }) => role)).toEqual(["patient", "doctor", "relative", "interpreter"]);

  expect(readFileSync((await trainPack(pack)).headsFile, "utf8") === heads).toBe(true);
});

test("any labelled folder gets precision and recall for each label, also when it was saved on Windows", async () => {
  const folder = folderWith({
    "mail.txt":
      "\ufeff=== en\r\nDear {recipient=Tom Baker},\r\n\r\nI met {sender=Helen Okafor} and Peter Walsh today.\r\n",
  });
  const { documents, labels } = await heddle("pack", "evaluate", "generic", folder);
  expect(documents).toBe(1);
  expect(labels.map(({ label, precision, recall }) => [label, precision, recall])).toEqual([
    ["persons", 0.667, 1],
    ["roles", 0.333, 0.5],
    ["roles/mentioned", 0, 0],
    ["roles/recipient", 1, 1],
    ["roles/sender", 0, 0],
  ]);
});

describe("a file of examples", () => {
  const clean = "=== de\nGrüße,\n{sender=Jürgen Weiß}\n=== en lines\n{mentioned=Ann Lee} rang.\n";
  const read = (files) => templatesIn(folderWith(files)).map(({ source, ...template }) => template);

  test.each([
    ["old Mac line ends", { "a.txt": clean.replaceAll("\n", "\r") }],
    ["spaces at the ends of lines", { "a.txt": clean.replaceAll("\n", " \n") }],
    ["decomposed accents and no-break spaces", { "a.txt": clean.normalize("NFD").replaceAll(" ", "\u00a0") }],
    ["a loosely typed first line", { "a.txt": clean.replace("=== en", " ===EN") }],
    ["its extension in capitals, and macOS's hidden twin", { "A.TXT": clean, "._A.txt": "\0\u0005" }],
  ])("with %s reads the same", (_, files) => expect(read(files)).toEqual(read({ "a.txt": clean })));

  test.each(["Sender=Ann Lee", "sender = Ann Lee", " org=Acme", "@Home"])("with {%s} is refused", (mark) => {
    const templates = templatesIn(folderWith({ "a.txt": `=== en\nFrom {${mark}}` }));
    expect(() => draw(templates, loadPack("generic"), 1)).toThrow(`a.txt, line 1: {${mark}} is not a mark`);
  });
});

test("a pack that only extends another needs no training", async () => {
  const pack = folderWith({ "taxonomy.jsonc": '// Ours, for now.\n{ "extends": "generic", }' });
  expect((await models.label("I met Helen Okafor.", pack)).persons).toMatchObject([{ role: "mentioned" }]);
});

test.each([
  ["an unknown name", () => "insurence", /no pack "insurence". Use generic, insurance/],
  ["a folder without a taxonomy", () => folderWith({}), /has no taxonomy.jsonc/],
  ["broken JSON", () => folderWith({ "taxonomy.jsonc": '{\n"roles" {}}' }), /line 2: ColonExpected/],
  [
    "a missing field",
    () => folderWith({ "taxonomy.jsonc": '{"roles":{"a":{"examples":["x"]}}}' }),
    /roles.a.description/,
  ],
  ["a misspelt key", () => folderWith({ "taxonomy.jsonc": '{"role":{}}' }), /Unrecognized key: "role"/],
  ["a name in capitals", () => folderWith({ "taxonomy.jsonc": '{"roles":{"Boss":{}}}' }), /lower-case words/],
  [
    "a file in Windows-1252",
    () => folderWith({ "taxonomy.jsonc": Buffer.from('// Für uns\n{ "extends": "generic" }', "latin1") }),
    /taxonomy.jsonc is not UTF-8/,
  ],
  [
    "examples that it was never trained on",
    () => folderWith({ "taxonomy.jsonc": '{ "extends": "generic" }', "examples/a.txt": "=== en\nHi, {sender}" }),
    /has not been trained on them/,
  ],
  ["damaged heads", () => folderWith({ "taxonomy.jsonc": withInterpreter, "heads.json": "{" }), /heddle pack train/],
])("a pack with %s is refused, with the cause", async (_, pack, message) => {
  await expect(models.prepare(pack(), () => {})).rejects.toMatchObject({
    code: "InvalidArgument",
    message: expect.stringMatching(message),
  });
});
