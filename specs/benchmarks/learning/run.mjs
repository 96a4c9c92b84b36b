// Measures what a partition gains from a new role, and from twenty corrections. After a build: node
// specs/benchmarks/learning/run.mjs
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openMesh } from "../../../dist/adapters/sdk/index.js";
import { collisions, documentsOf, others, witness, witnessed } from "./documents.mjs";

const scratch = mkdtempSync(join(tmpdir(), "heddle-learning-"));
const mesh = await openMesh({ data: join(scratch, "data") });

async function ingest(partition, documents) {
  const folder = join(scratch, partition);
  mkdirSync(folder, { recursive: true });
  for (const { text, file } of documents) writeFileSync(join(folder, file), text);
  await mesh.ingest(folder, { partition, pack: "insurance" });
}

const named = (prefix, documents) => documents.map((one, index) => ({ ...one, file: `${prefix}-${index}.txt` }));

/** Counts the right roles among the tested persons and among all others, and the others who wrongly got `role`. */
async function score(documents, role) {
  const persons = [];
  for (const { file, persons: expected } of documents) {
    const found = (await mesh.documents.get(file)).persons;
    persons.push(...expected.map((one) => ({ ...one, got: found.find(({ name }) => name === one.name)?.role })));
  }
  const right = (some) => `${some.filter(({ roles, got }) => roles.includes(got)).length} of ${some.length}`;
  const rest = persons.filter(({ isSubject }) => !isSubject);
  return {
    inQuestion: right(persons.filter(({ isSubject }) => isSubject)),
    others: right(rest),
    wronglyGiven: rest.filter(({ roles, got }) => got === role && !roles.includes(role)).length,
  };
}

async function measure(partition, documents, role, change) {
  const before = await score(documents, role);
  await change();
  const { inUse, trial } = await mesh.labels.learn({ partition });
  const { items } = await mesh.audit.history(`${partition}/_Learning`);
  const [begun, ended] = [/TrainingBegun/, /HeadsAdopted|HeadsDeclined/].map((type) =>
    Date.parse(items.findLast((one) => type.test(one.type)).at),
  );
  const after = await score(documents, role);
  console.log(JSON.stringify({ partition, before, after, inUse, trial, trainingMs: ended - begun }));
}

try {
  const unseen = named("witnessed", documentsOf([...witnessed, ...others], "witness", 0));
  await ingest("new-role", unseen);
  await measure("new-role", unseen, "witness", () =>
    mesh.taxonomy.define("roles", "witness", witness, { partition: "new-role" }),
  );

  const all = named("collision", documentsOf([...collisions, ...others], "claimant", 100));
  await ingest("corrections", all);
  await measure("corrections", all.slice(20), "claimant", async () => {
    for (const { file, persons } of all.slice(0, 20)) {
      await mesh.labels.correct(file, { person: persons.find(({ isSubject }) => isSubject).name, role: "claimant" });
    }
  });
} finally {
  await mesh.close();
  rmSync(scratch, { recursive: true });
}
