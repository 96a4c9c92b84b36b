import { join } from "node:path";
import { contentModule } from "../../../adapters/documents/modules.ts";
import { openPglite } from "../../../adapters/kernel/postgres/pglite.ts";
import { readabilityOf } from "../../../projections/documents/access-filter.ts";
import { insertParts, partTables } from "../../../projections/documents/part-tables.ts";
import { searchScope } from "../../../projections/documents/search.ts";
import { hashedTerms } from "../../../projections/documents/terms.ts";
import { dropVectors, insertVectors, vectorTables } from "../../../projections/documents/vectors.ts";
import { createSchema, KERNEL_PROJECTIONS } from "../../../projections/kernel/schema.ts";
import { statement } from "../../../projections/kernel/sql.ts";
import { visibilityOf } from "../../../projections/kernel/visibility.ts";
import { Sketches } from "../../../services/documents/reading/sketches.ts";
import { dataFolder } from "../../support/installation.ts";
import { afterwards, range } from "../../support/scratch.ts";

// Embedding more parts than a search first looks at takes long, so these go straight into the tables.
const partsOf = (name: string, count: number, text: string, vector: number[], model = "new") =>
  range(count).map((index) => {
    const windows = [{ span: [0, 1], vector: Buffer.from(Float32Array.from(vector).buffer).toString("base64") }];
    return { document: `acme/${name}`, index, start: 0, text, model, windows };
  });

const parts = [
  ...partsOf("long", 2_100, "tide", [1, 0]),
  ...partsOf("distant", 1, "tide", [-1, 0]),
  ...partsOf("near", 1, "ebb", [0.6, 0.8]),
  ...partsOf("outdated", 1, "flood", [1, 0, 0], "old"),
  // These two words have the same hash.
  ...partsOf("colliding", 1, "costarring", [1, 0, 0], "old"),
];

const batchesOf = (parts) => parts.map((part) => ({ ...part, parts: [part] }));

const sketches = new Sketches();
let database: ReturnType<typeof openPglite>;

beforeAll(async () => {
  database = openPglite(join(dataFolder(), "read-models"));
  afterwards(database.close);
  await database.transaction([
    ...createSchema([...KERNEL_PROJECTIONS, ...contentModule.readModels]),
    ...[...partTables("acme"), ...vectorTables("acme")].map((text) => statement(text)),
    ...insertParts("acme", parts),
    ...insertVectors("acme", batchesOf(parts)),
    statement(`insert into heddle.nodes
      select distinct document, 0, 'Document', null, '{"content": {}}'::jsonb, '', '', '', '' from acme.parts`),
    statement(`insert into heddle.places (since, route, place, document, file, holders, is_cut, standing, added)
      select row_number() over (), '', path, path, path, '[]', false, 'present', 0 from heddle.nodes`),
  ]);
});

async function found(words: string, limit: number, root?: string) {
  const accessFilter = { paths: visibilityOf(["acme"], () => true) };
  const caller = {
    viewer: { actor: "ana", ...readabilityOf(accessFilter, accessFilter), holes: [] },
    accessFilter,
    isRecorded: false,
    isOpen: true,
  };
  const scope = { schema: "acme", partition: "acme", finds: "documents", root, filters: {}, ...caller } as const;
  const meaning = { vector: Float32Array.of(1, 0), model: "new" };
  const evidence = async () => ({ boosts: [], forms: [], looseBonusMax: 0 });
  const nearest = await sketches.in(database, scope);
  return (await searchScope(database, scope, { meaning, nearest, words, evidence, limit })).map(
    ({ document }) => document,
  );
}

test("a long document does not crowd the others out", async () => {
  expect(await found("water", 2)).toEqual(["acme/long", "acme/near"]);
  expect(await found("tide", 3)).toEqual(["acme/long", "acme/near", "acme/distant"]);
});

test("another model's vectors are passed over, and their parts are found by words", async () => {
  expect(await found("water", 10)).toEqual(["acme/long", "acme/near", "acme/distant"]);
  expect(await found("flood", 10)).toContain("acme/outdated");
});

test("a word is not mistaken for another with the same hash", async () => {
  expect(hashedTerms(["liquid"])).toBe(hashedTerms(["costarring"]));
  expect(await found("costarring", 10)).toContain("acme/colliding");
  expect(await found("liquid", 10)).not.toContain("acme/colliding");
});

test("nearer parts outside the scope do not crowd out those inside it", async () => {
  expect(await found("water", 1, "acme/distant")).toEqual(["acme/distant"]);
});

test("a host's sketches follow what any host adds and drops", async () => {
  const outdated = { document: "acme/outdated", first: 0, last: 0 };
  expect(await found("water", 10)).not.toContain(outdated.document);
  const embedded = batchesOf(partsOf("outdated", 1, "flood", [0.8, 0.6]));
  await database.transaction([...dropVectors("acme", [outdated]), ...insertVectors("acme", embedded)]);
  expect(await found("water", 2)).toEqual(["acme/long", "acme/outdated"]);
  await database.transaction(dropVectors("acme", [{ document: "acme/long", first: 0, last: 2_099 }]));
  expect(await found("water", 10)).toEqual(["acme/outdated", "acme/near", "acme/distant"]);
});
