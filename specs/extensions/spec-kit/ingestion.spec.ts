import { join } from "node:path";
import { withPacks } from "../../../adapters/extensions/spec-kit/scenario-file.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { readJsonc } from "../../../adapters/kernel/text-files.ts";
import { readScenario, runScenario } from "../../../adapters/sdk/testing.ts";
import { mailOf } from "../../documents/support/documents.ts";
import { install } from "../../support/installation.ts";
import { scratchFolder, writeFiles } from "../../support/scratch.ts";

const STEPS = ["S0", "S1", "S2a", "S2b", "S2c", ...[..."abcdefghijklmn"].map((letter) => `S3${letter}`)];

test.each([
  ["generic", "SQLite"],
  ["insurance", "EventStoreDB"],
] as const)("ingestion passes with %s on %s, away from the user's data and module", async (pack, log) => {
  const heddle = await install({ log, database: "unused" });
  const module = join(
    scratchFolder({ "jobs.mjs": 'if (process.send) throw new Error("In the stage."); export default {};' }),
    "jobs.mjs",
  );
  const { code, stdout } = await heddle.cli("spec", "run", "ingestion", "--pack", pack, "--module", module, "--json");
  expect(JSON.parse(stdout)).toEqual(STEPS.map((step) => ({ step, title: expect.any(String), status: "passed" })));
  expect(code).toBe(0);
  const mesh = await heddle.open({ runJobs: false });
  expect(await mesh.node("Admin/Storage/corpus").get()).toBeNull();
});

test("the scenario runs with every built-in pack by default, and refuses a pack that gives a step nothing to check", () => {
  const scenario = readScenario("ingestion");
  expect(withPacks(scenario).map(({ pack }) => pack)).toEqual(["generic", "insurance"]);

  const pack = scratchFolder({ "taxonomy.jsonc": '{ "extends": "generic" }', "corpus/in/a.txt": "A" });
  expect(() => withPacks(scenario, pack)).toThrow(/needs .*expected.jsonc/);
  const expected: any = readJsonc(packageFile("packs/generic/expected.jsonc"));
  const documents = expected.documents.filter(({ isScan }) => !isScan);
  writeFiles(pack, { "expected.jsonc": JSON.stringify({ ...expected, documents }) });
  expect(() => withPacks(scenario, pack)).toThrow("List a document that is a scan");
});

test("with a custom pack, each false expectation fails its step and is named in the report", async () => {
  const note = "Dear Ms Finch,\nThe ferry leaves at noon. See DOC-2030-0001 and DOC-2030-0002.\nBen Okafor";
  const expected = {
    root: "in",
    documents: [
      {
        at: ["in/note.txt", "in/no-copy.txt", "in/mail.eml › other-name.txt"],
        isScan: true,
        phrases: ["leaves at midnight"],
        messageType: "invoice",
        persons: { "Ben Okafor": "recipient" },
        addresses: { "1 Nowhere Street": "home" },
        references: ["DOC-2030-0002"],
        dangling: ["DOC-2030-0001"],
      },
      { at: ["in/mail.eml"] },
      { at: ["out/DOC-2030-0001.txt"] },
    ],
    unreached: ["out/DOC-2030-0001.txt"],
    searches: { "when does the boat depart": "out/DOC-2030-0001.txt" },
  };
  const pack = scratchFolder({
    "taxonomy.jsonc": '{ "extends": "generic" }',
    "expected.jsonc": JSON.stringify(expected),
    "corpus/in/note.txt": note,
    "corpus/in/mail.eml": mailOf({ text: "Attached.", attachments: [{ name: "note.txt", bytes: Buffer.from(note) }] }),
    "corpus/out/DOC-2030-0001.txt": "Onions keep well in a cool cellar.",
  });
  const scenario = readScenario("ingestion");
  const steps = scenario.steps
    .filter(({ id }) => !/^S2|S3e/.test(id))
    .map((step) => ({ ...step, script: step.script.filter((call) => call.expect !== "routed") }));
  steps.at(-1).script.unshift({ do: "writeFile", path: "documents/in/note.txt", text: "Overwritten." });

  const rows = await runScenario({ ...scenario, pack, steps });
  const red = rows.filter(({ status }) => status !== "passed").map(({ step, reason }) => [step, reason]);
  expect(Object.fromEntries(red)).toEqual({
    S3d: expect.stringMatching(/Its places: .* not .*no-copy/),
    S3f: expect.stringContaining('in/note.txt: Its text lacks "leaves at midnight"'),
    S3g: expect.stringContaining("It was read by local:text."),
    S3h: expect.stringMatching(/What links to it: .* not .*other-name/),
    S3i: expect.stringContaining("Ben Okafor is sender, and should be recipient"),
    S3j: expect.stringContaining("1 Nowhere Street is not found"),
    S3k: expect.stringContaining("should be invoice"),
    S3l: expect.stringMatching(/Its references: .* Its dangling references: .* nothing refers to it/),
    S3m: expect.stringContaining('"when does the boat depart" finds in/note.txt'),
    S3n: expect.stringContaining("in/note.txt"),
  });
});
