// Measures how well persons are joined across documents, by pairs of mentions. After a build:
//   node specs/benchmarks/persons/run.mjs SET [--errors]
// SET names a text file in this folder. The sets are invented, and written and labelled by a language model.
// `===` starts a document, and `{id|Name}` marks a person in it. `{id?|Name}` marks one about whom the document says
// nothing that another repeats, apart from the name.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openMesh } from "../../../dist/adapters/sdk/index.js";
import { literally } from "../../../dist/domain/documents/document/words.js";
import { allItems } from "../../../dist/projections/kernel/page.js";

const MARK = /\{([\w-]+)(\??)\|([^}]+)\}/g;
const unmarked = (marked) => marked.replace(MARK, "$3");

const [set = "development", flag] = process.argv.slice(2);
const documents = readFileSync(new URL(`${set}.txt`, import.meta.url), "utf8")
  .split(/^===\n/m)
  .filter(Boolean)
  .map((marked, index) => ({ file: `${index}.txt`, marked }));

/** Each person of a document, at the place where their name is fullest. */
function expectedIn({ file, marked }, text) {
  const marks = Array.from(marked.matchAll(MARK), ({ 1: person, 2: doubt, 3: name, index }) => {
    // A mail's headers are rewritten when it is read, so a name is found by its count and not by its offset.
    const earlier = unmarked(marked.slice(0, index)).split(name).length - 1;
    const starts = Array.from(text.matchAll(new RegExp(literally(name), "g")), (match) => match.index);
    const start = starts[earlier] ?? starts.at(-1) ?? Number.NaN;
    return { file, person, name, hasEvidence: !doubt, start, end: start + name.length };
  });
  return [...new Map(marks.sort((a, b) => a.name.length - b.name.length).map((mark) => [mark.person, mark])).values()];
}

/** Adds to each expected mention the person whom Heddle gives it to, if its labels have the mention at all. */
async function answers(mesh) {
  const given = new Map();
  for (const { id } of await allItems((after) => mesh.persons.list({ after }))) {
    for (const { paths, name, evidence } of await allItems((after) => mesh.persons.mentions(id, { after }))) {
      given.set(`${paths[0]} ${name}`, { got: id, label: name, evidence });
    }
  }
  const mentions = [];
  for (const document of documents) {
    const { persons } = await mesh.labels.get(document.file);
    const { text } = await mesh.documents.get(document.file, { text: true });
    for (const mention of expectedIn(document, text)) {
      const label = persons.find(({ spans }) =>
        spans.some(([start, end]) => start < mention.end && mention.start < end),
      );
      mentions.push({ ...mention, ...given.get(`${document.file} ${label?.name}`) });
    }
  }
  return mentions;
}

function report(mentions) {
  const pairs = mentions
    .flatMap((one, index) => mentions.slice(0, index).map((other) => [other, one]))
    .filter(([one, other]) => one.file !== other.file);
  const isSame = ([one, other]) => one.person === other.person;
  const isJoined = ([one, other]) => one.got !== undefined && one.got === other.got;
  const [same, joined] = [pairs.filter(isSame), pairs.filter(isJoined)];
  const evident = same.filter((pair) => pair.every(({ hasEvidence }) => hasEvidence));
  const share = (some, all) => Number((some.length / all.length).toFixed(3));
  console.log(
    JSON.stringify({
      set,
      documents: documents.length,
      persons: new Set(mentions.map(({ person }) => person)).size,
      mentions: mentions.length,
      unlabelled: mentions.filter(({ got }) => !got).length,
      truePairs: same.length,
      truePairsWithEvidence: evident.length,
      joinedPairs: joined.length,
      precision: share(joined.filter(isSame), joined),
      recall: share(same.filter(isJoined), same),
      recallWithEvidence: share(evident.filter(isJoined), evident),
    }),
  );
  if (flag !== "--errors") return;
  const wrong = new Set(
    pairs.filter((pair) => isSame(pair) !== isJoined(pair)).flatMap((pair) => pair.map(({ person }) => person)),
  );
  for (const { person, file, label, got, evidence = [] } of [...wrong].flatMap((id) =>
    mentions.filter(({ person }) => person === id),
  )) {
    console.log(
      [person, file, label, got?.slice(-9), ...evidence.map(({ kind, value }) => `${kind}: ${value}`)].join(" | "),
    );
  }
}

const scratch = mkdtempSync(join(tmpdir(), "heddle-persons-"));
const mesh = await openMesh({ data: join(scratch, "data") });
try {
  const folder = join(scratch, "post");
  mkdirSync(folder);
  for (const { file, marked } of documents) writeFileSync(join(folder, file), unmarked(marked));
  await mesh.ingest(folder, { pack: "insurance" });
  report(await answers(mesh));
} finally {
  await mesh.close();
  rmSync(scratch, { recursive: true });
}
