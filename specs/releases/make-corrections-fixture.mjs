// Usage, after a build of the release: node specs/releases/make-corrections-fixture.mjs NAME
// Stores a log with corrected labels, and heads that learned from them, in specs/fixtures/corrections/NAME.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { register } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

register("../simulation/typescript-hooks.mjs", import.meta.url);
const { openMesh } = await import("../../adapters/sdk/index.ts");
const { storeFixture } = await import("./store-fixture.ts");

const FILES = {
  "bill.txt": `Harbour Roofing Ltd
12 Quay Street, Hull HU1 2AB

Invoice no: HR-20418
Invoice date: 5 March 2027

Bill to: Nora Fielding, 8 Vine Terrace, Hull HU5 3RT

Replace twelve slates  £200.00
VAT 20%  £40.00
Total due  £240.00`,
  "letter.txt": `Dear Mr Okafor,

A van reversed into my gate on Monday. Peter Lindgren saw it happen, and Greta Moss lent me a padlock.

Yours sincerely,
Nora Fielding`,
};

const scratch = mkdtempSync(join(tmpdir(), "heddle-fixture-"));
const [data, papers] = ["data", "papers"].map((name) => join(scratch, name));
mkdirSync(papers);
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(papers, name), text);

const mesh = await openMesh({ data });
await mesh.ingest(papers, { pack: "insurance" });
const examples = ["Witness: {witness}", "{witness} saw the crash from the pavement."];
await mesh.taxonomy.define("roles", "witness", { description: "Saw what happened.", examples });
await mesh.labels.correct("letter.txt", { person: "Peter Lindgren", role: "witness" });
await mesh.labels.correct("letter.txt", { notPerson: "Greta Moss" });
await mesh.labels.correct("letter.txt", { messageType: "complaint" });
await mesh.labels.correct("bill.txt", { person: "Nora Fielding", role: "applicant" });
await mesh.labels.correct("bill.txt", { address: "8 Vine Terrace, Hull HU5 3RT", kind: "loss-location" });
await mesh.labels.learn();
await mesh.close();

await storeFixture(data, "corrections", process.argv[2]);
rmSync(scratch, { recursive: true });
