// Usage: node specs/benchmarks/search.mjs [FOLDER]
// Ingests 5,000 invented notes, looks for their numbers and surnames, and times search there and at 100,000 parts.
// What is in FOLDER is kept, so that a second run ingests nothing.
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fakerEN_GB as faker } from "@faker-js/faker";
import { layoutOf } from "../../dist/adapters/folder/layout.js";
import { openPglite } from "../../dist/adapters/postgres/pglite.js";
import { openMesh } from "../../dist/adapters/sdk/index.js";
import { schemaOf } from "../../dist/projections/parts.js";

const [DOCUMENTS, PARTS, WINDOWS_PER_PART, SAMPLE] = [5_000, 100_000, 4, 40];
const { arrayElement: pick, replaceSymbols } = faker.helpers;
faker.seed(1);

const surnames = new Set();
while (surnames.size < DOCUMENTS) {
  const syllable = () => pick([..."bdfgklmnprstvz"]) + pick([..."aeiou"]);
  const stem = syllable() + syllable() + pick(["wski", "berger", "nescu", "thwaite", "poulos", "quist"]);
  surnames.add(stem[0].toUpperCase() + stem.slice(1));
}
const MISHAPS = [
  "was stolen from",
  "caught fire in",
  "was soaked in",
  "broke down at",
  "never arrived at",
  "fell over in",
];
const PLACES = ["our warehouse", "the school", "my kitchen", "the harbour", "a hotel", "the clinic", "the farm"];
const story = () => `${faker.commerce.productName().toLowerCase()} ${pick(MISHAPS)} ${pick(PLACES)}`;
const notes = Array.from(surnames, (surname, index) => {
  const policy = `PN-${pick([2024, 2025])}-${String(100_000 + 7 * index)}`;
  const iban = replaceSymbols("DE## 3704 0044 #### #### ##");
  const writer = `${faker.person.firstName()} ${surname}`;
  const text = `${writer} reports that the ${story()}. Policy ${policy}, account ${index % 2 ? iban : iban.replaceAll(" ", "")}.`;
  return { file: `note-${index}.txt`, text, surname, policy, iban };
});
const sample = faker.helpers.arrayElements(notes, SAMPLE);
const paraphrases = sample.map(
  () =>
    `a ${faker.commerce.product().toLowerCase()} ${pick(["theft", "blaze", "flood", "fault", "delay"])} ${pick(["at work", "at home", "by the sea", "on holiday"])}`,
);

const CLUES = {
  policy: ({ policy }) => policy,
  "policy, respaced": ({ policy }) => policy.replaceAll("-", pick(["", " "])).toLowerCase(),
  iban: ({ iban }) => iban.replaceAll(" ", pick(["", " ", "-"])),
  surname: ({ surname }) => surname,
  "surname, lower case": ({ surname }) => surname.toLowerCase(),
};

async function timed(mesh, queries) {
  const runs = [];
  for (const query of queries) {
    const startMs = performance.now();
    runs.push({ hits: await mesh.documents.search(query), ms: performance.now() - startMs });
  }
  return { runs, p50Ms: Math.round(runs.map(({ ms }) => ms).sort((a, b) => a - b)[runs.length >> 1]) };
}

async function reportClues(mesh) {
  for (const [clue, queryOf] of Object.entries(CLUES)) {
    // The longer query tells another story than the document does, so its meaning points elsewhere.
    for (const [form, around] of [
      ["alone", () => ""],
      ["in a longer query", () => `the ${story()} `],
    ]) {
      const { runs, p50Ms } = await timed(
        mesh,
        sample.map((note) => around() + queryOf(note)),
      );
      const first = runs.filter(({ hits }, at) => hits[0]?.paths[0] === sample[at].file).length / SAMPLE;
      console.log(JSON.stringify({ clue, form, first, p50Ms }));
    }
  }
}

/** A search for a thousand hits weighs 20,000 candidates, and stands for the exact ranking. */
async function reportSpeed(mesh, parts, queries) {
  await mesh.documents.search("warm up");
  const { runs, p50Ms } = await timed(mesh, queries);
  let kept = 0;
  for (const [at, query] of queries.entries()) {
    const exact = (await mesh.documents.search(query, { limit: 1_000 })).slice(0, 10);
    kept += runs[at].hits.filter(({ score }) => score >= exact.at(-1).score).length;
  }
  console.log(JSON.stringify({ parts, p50Ms, ofExactTopTen: kept / (10 * queries.length) }));
}

/** Embedding so many parts takes hours. These go straight into the read model, as blends of two real vectors. */
async function inflate(data) {
  const database = openPglite(layoutOf(data).readModels);
  const schema = schemaOf("default");
  const run = (text) => database.query({ text });
  await run(`create temporary table real as
    select row_number() over (order by document) as n, * from ${schema}.windows where start = 0`);
  for (let part = 1; part < PARTS / DOCUMENTS; part++) {
    await run(`insert into ${schema}.parts
      select document, ${part}, start, page, page_starts, words, grams, text from ${schema}.parts where part = 0`);
    await run(`with added as (
        insert into ${schema}.windows select one.document, ${part}, step, one.model, l2_normalize(one.embedding + other.embedding)
        from real as one cross join generate_series(1, ${WINDOWS_PER_PART}) as step
        join real as other on other.n = 1 + (one.n + 37 * (${part * WINDOWS_PER_PART} + step)) % ${DOCUMENTS}
        order by one.n returning *)
      insert into ${schema}.sketches select part, model, document, binary_quantize(embedding) from added`);
  }
  await database.close();
}

const folder = process.argv[2] ?? mkdtempSync(join(tmpdir(), "heddle-search-"));
const [container, data, inflated] = ["notes", "data", "inflated"].map((name) => join(folder, name));
if (!existsSync(container)) {
  mkdirSync(container, { recursive: true });
  for (const { file, text } of notes) writeFileSync(join(container, file), text);
}
const mesh = await openMesh({ data });
await mesh.ingest(container);
await reportSpeed(mesh, DOCUMENTS, paraphrases.slice(0, 20));
await reportClues(mesh);
await mesh.close();

if (!existsSync(inflated)) {
  cpSync(data, inflated, { recursive: true, preserveTimestamps: true });
  await inflate(inflated);
}
const large = await openMesh({ data: inflated, runJobs: false });
await reportSpeed(large, PARTS, paraphrases.slice(0, 10));
await large.close();
if (!process.argv[2]) rmSync(folder, { recursive: true });
