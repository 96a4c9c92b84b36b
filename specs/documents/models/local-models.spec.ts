import { execFile } from "node:child_process";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { createLocalModels } from "../../../adapters/documents/models/local-models.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { dot } from "../../../domain/documents/labelling/vectors.ts";

const models = createLocalModels();
beforeAll(() => models.prepare("insurance", () => {}));
afterAll(() => models.close());

const roles = (labels) => Object.fromEntries(labels.persons.map(({ name, role }) => [name, role]));

describe("embeddings", () => {
  test("an English query is nearest to the German text that answers it", async () => {
    const texts = [
      "Die Rechnung ist seit März fällig.",
      "In der Küche ist ein Rohr geplatzt.",
      "The kitchen was repainted.",
    ];
    const query = await models.embedQuery("a burst pipe");
    const scores = (await models.embed(texts)).map(([window]) => dot(query, window.vector));
    expect(scores.indexOf(Math.max(...scores))).toBe(1);
    expect(dot(query, query)).toBeCloseTo(1);
  });

  test("windows cover every word, also of text without spaces, and a blank text has none", async () => {
    const texts = ["A short sentence about looms. ".repeat(100), " \n ", "織".repeat(300), "x😀".repeat(100)];
    const windows = await models.embed(texts);
    const covered = texts.map((text, index) => windows[index].map(({ span }) => text.slice(...span)).join(""));
    expect(covered.map((text) => text.replace(/\s/g, ""))).toEqual(texts.map((text) => text.replace(/\s/g, "")));
    expect(windows[1]).toEqual([]);
  });

  test("a vector does not depend on the texts beside it", async () => {
    const [[alone], [, beside]] = await Promise.all([models.embed(["Warp"]), models.embed(["Weft and more", "Warp"])]);
    expect(beside).toEqual(alone);
  });
});

describe("labels", () => {
  test("a mail gives each person once, under the fullest name, with a role and spans", async () => {
    const text = `From: Ana Ruiz <ana@example.com>
To: "BAKER, Tom" <tom@example.com>
Subject: Lease

Dear Mr Baker,

I met Dr Helen Okafor of Brightwell Homes Ltd today. Dr Okafor will post the keys to
4 Mill Lane
Leeds LS2 7AB

Regards,
Ana`;
    const labels = await models.label(text, "generic");
    expect(roles(labels)).toEqual({ "Ana Ruiz": "sender", "BAKER, Tom": "recipient", "Helen Okafor": "mentioned" });
    expect(labels.persons[2].spans.map((span) => text.slice(...span))).toEqual(["Helen Okafor", "Okafor"]);
    expect(labels.organisations.map(({ name }) => name)).toEqual(["Brightwell Homes Ltd"]);
    expect(labels.addresses.map((address) => address.text)).toEqual(["4 Mill Lane, Leeds LS2 7AB"]);
    expect(labels.messageType.name).toBe("correspondence");
  });

  test.each([
    "Clinic letter\n\nPatient: Nora Lindqvist\nShe came with her son, Emil Lindqvist. Diagnosis: sprained ankle.\n\nDr Yusuf Demir",
    "Befundbericht\n\nPatientin: Nora Lindqvist\nSie kam mit ihrem Sohn Emil Lindqvist. Diagnose: Verstauchung.\n\nDr. med. Yusuf Demir",
    "Compte rendu\n\nPatiente : Nora Lindqvist\nElle est venue avec son fils, Emil Lindqvist. Diagnostic : entorse.\n\nDr Yusuf Demir",
  ])("the insurance pack tells patient, relative and doctor apart (%#)", async (text) => {
    const labels = await models.label(text, "insurance");
    expect(roles(labels)).toEqual({
      "Nora Lindqvist": "patient",
      "Emil Lindqvist": "relative",
      "Yusuf Demir": "doctor",
    });
    expect(labels.messageType.name).toBe("medical-report");
  });

  test("names are found at both ends of a long sentence, and in lower case between them", async () => {
    const far = "that the work on the roof could not be done before the end of the year";
    const labels = await models.label(
      `Ingrid Halvorsen said ${far} so we asked john smith, who also said ${far} to Tom Baker.`,
      "generic",
    );
    expect(labels.persons.map(({ name }) => name)).toEqual(["Ingrid Halvorsen", "john smith", "Tom Baker"]);
  });

  test("a long document is labelled to its end, and a query does not wait for it", async () => {
    const filler = "The survey of the river went on through the spring, and the weather stayed dry. ".repeat(28);
    const text = `${`${filler}It ended in Leeds.\n\n`.repeat(150)}It was signed by Ingrid Halvorsen.`;
    const labelling = models.label(text, "generic");
    await models.embedQuery("warm up");
    const first = await Promise.race([labelling, models.embedQuery("river").then(() => "query")]);

    expect(first).toBe("query");
    expect((await labelling).persons).toMatchObject([
      { name: "Ingrid Halvorsen", spans: [[text.length - 17, text.length - 1]] },
    ]);
  });

  test("a blank text has no labels", async () => {
    expect(await models.label(" \n", "generic")).toMatchObject({ messageType: null, persons: [], addresses: [] });
  });
});

describe("stopping", () => {
  test("closing rejects the calls that are waiting, and later ones", async () => {
    const own = createLocalModels();
    await own.embedQuery("start");
    const waiting = own.embed(Array(500).fill("A sentence to embed.")).catch((error) => error.code);
    await own.embedQuery("under way");
    await own.close();
    expect(await waiting).toBe("Closed");
    await expect(own.embedQuery("late")).rejects.toMatchObject({ code: "Closed" });
  });

  test.each([
    ["without closing", ""],
    [
      "in the middle of a call",
      'models.embed(Array(99).fill("word ".repeat(99))); await models.embedQuery("b"); process.exit();',
    ],
  ])("a process ends cleanly %s", async (_, ending) => {
    const script = `
      import { createLocalModels } from ${JSON.stringify(pathToFileURL(packageFile("dist", "adapters", "documents/models/local-models.js")))};
      const models = createLocalModels();
      console.log((await models.embedQuery("a")).length);
      ${ending}`;
    const ended = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
    expect({ ...ended }).toEqual({ stdout: "384\n", stderr: "" });
  });
});
