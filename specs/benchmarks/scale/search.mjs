// The speed of search through HTTP, and how much of the exact ranking it finds.
import { cluesOf, PARAPHRASES, range } from "./corpus.mjs";
import { atLeast, medianMs, under, withHost } from "./figures.mjs";

const TOP = 10;
const SAMPLE = 15;
const DENIED = 100;
/** Vectors are stored at half precision, and scores are rounded. */
const SCORE_TOLERANCE = 0.0002;

/**
 * A document that matches by words is always scored, whatever its sketch says, so the score of one that was not found
 * is just its cosine. The exact top ten are therefore the best among the hits and the exact cosines of all other
 * documents.
 */
async function paraphrases(mesh, { documents, cosines }, name, options = {}, passes = () => true) {
  const answers = [];
  const ms = await medianMs(PARAPHRASES, async (query) => answers.push(await mesh.documents.search(query, options)));
  const shares = answers.map((hits, query) => {
    const isHit = ({ node }) => hits.some((hit) => hit.node === node);
    if (!documents.filter(isHit).every(passes))
      throw new Error(`A search ${name} returned a document that it should have excluded`);
    const missed = cosines[query].filter((_, at) => passes(documents[at]) && !isHit(documents[at]));
    const exact = [...hits.map(({ score }) => score), ...missed].sort((a, b) => b - a).slice(0, TOP);
    return hits.filter(({ score }) => score >= exact.at(-1) - SCORE_TOLERANCE).length / exact.length;
  });
  return [
    [`${name}, ms`, ms, under(100)],
    ["  of the exact top ten, %", (100 * shares.reduce((sum, share) => sum + share)) / shares.length, atLeast(95)],
  ];
}

async function clues(mesh, { letters }, name, queryOf) {
  const sample = range(SAMPLE).map((n) => ({ ...cluesOf((n * 613) % letters), other: PARAPHRASES[n] }));
  let first = 0;
  const ms = await medianMs(sample, async (letter) => {
    if ((await mesh.documents.search(queryOf(letter)))[0]?.paths[0] === letter.file) first++;
  });
  return [
    [`${name}, ms`, ms, under(100)],
    ["  its document is first, %", (100 * first) / SAMPLE, atLeast(95)],
  ];
}

/** The reader is denied the documents that are nearest to the paraphrases, which is the hardest case for a first pass. */
async function restrict(mesh, { documents, cosines }) {
  const nearest = documents.map(({ node }, at) => ({ node, cosine: Math.max(...cosines.map((all) => all[at])) }));
  const denied = nearest.sort((a, b) => b.cosine - a.cosine).slice(0, DENIED);
  if (!(await mesh.access.identities()).some(({ id }) => id === "reader")) await mesh.access.createUser("reader");
  await mesh.access.grant("default", "reader", "Viewer");
  for (const { node } of denied) await mesh.access.deny(node, "reader", "Viewer");
  return ({ node }) => !denied.some((one) => one.node === node);
}

export const search = (store) =>
  withHost(store, async (local, connect) => {
    const mayRead = await restrict(local, store);
    const [mesh, reader] = [await connect("owner"), await connect("reader")];
    for (const query of PARAPHRASES.slice(0, 5)) await mesh.documents.search(`warm ${query}`);
    const year = { since: "2023", until: "2023" };
    const figures = [
      ...(await paraphrases(mesh, store, "a paraphrase")),
      ...(await paraphrases(reader, store, `with ${DENIED} documents denied`, {}, mayRead)),
      ...(await paraphrases(mesh, store, "in one year", year, ({ day }) => day.startsWith("2023"))),
      ...(await paraphrases(mesh, store, "in one folder", { path: "batch-7/" }, ({ file }) => /^batch-7\//.test(file))),
      ...(await clues(mesh, store, "a contract number", ({ contract }) => contract)),
      ...(await clues(mesh, store, "an IBAN, respaced", ({ iban }) => iban.replaceAll(" ", ""))),
      ...(await clues(mesh, store, "a surname in lower case", ({ surname }) => surname.toLowerCase())),
      ...(await clues(mesh, store, "a surname after other words", ({ other, surname }) => `${other} ${surname}`)),
      [
        "a common word, ms",
        await medianMs(["the", "order", "water", "and the", "please"], (word) => mesh.documents.search(word)),
        under(100),
      ],
    ];
    await Promise.all([mesh.close(), reader.close()]);
    return figures;
  });

export const recallOnRealVectors = (store) =>
  withHost(store, (mesh) => paraphrases(mesh, store, `a paraphrase among ${store.parts} sentences`));
