import { hash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { type ExpectedDocument, isAttachment, isOutside } from "../../../domain/extensions/spec-kit/expected.ts";
import { type DocumentView, foldedText, placesOf } from "../../documents/public.ts";
import { allItems, type Mesh } from "../../kernel/public.ts";
import { historyOf } from "./record.ts";
import type { Sample } from "./sample.ts";

// Compares the result of ingesting a pack's corpus with the pack's expectations, using only the public API.

/** `folder` is the container that was ingested. `mesh` acts as a user who can read the partition. */
type Ingested = Readonly<{ mesh: Mesh; partition: string; folder: string; sample: Sample }>;
type Subject = Ingested & Readonly<{ documents: readonly DocumentView[] }>;
type Faults = readonly string[];
type Aspect = (subject: Subject) => Promise<Faults>;

const unless = (holds: unknown, fault: string): Faults => (holds ? [] : [fault]);

function differences(what: string, seen: readonly string[], expected: readonly string[]): Faults {
  const [is, should] = [seen, expected].map((list) => JSON.stringify(list.toSorted()));
  return unless(is === should, `${what}: ${is}, not ${should}.`);
}

/** Matches whole words, ignoring case, accents and line breaks. */
const mentions = (text: string, words: string): boolean => ` ${foldedText(text)} `.includes(` ${foldedText(words)} `);

const ofEach =
  (check: (found: DocumentView, expected: ExpectedDocument, subject: Subject) => Faults | Promise<Faults>): Aspect =>
  async (subject) => {
    const faults: string[] = [];
    for (const expected of subject.sample.documents) {
      const [place] = expected.at;
      const found = subject.documents.find((one) => placesOf(one).includes(place));
      const own = found ? await check(found, expected, subject) : ["It has no document."];
      faults.push(...own.map((fault) => `${place}: ${fault}`));
    }
    return faults;
  };

const allOf =
  (...parts: Aspect[]): Aspect =>
  async (subject) =>
    (await Promise.all(parts.map((part) => part(subject)))).flat();

/** Extra labels are allowed. */
const labelFaults = (seen: readonly (readonly [string, string])[], expected: ExpectedDocument["persons"]): Faults =>
  Object.entries(expected).flatMap(([words, right]) => {
    const labels = seen.filter(([text]) => mentions(text, words)).map(([, label]) => label);
    const isRight = labels.some((label) => right.includes(label));
    return unless(isRight, `${words} is ${labels.join(" and ") || "not found"}, and should be ${right.join(" or ")}.`);
  });

const jobsOf = ({ mesh, partition }: Subject, jobType: string) =>
  allItems((after) => mesh.jobs.list({ partition, jobType, after }));

/** The job that claimed a document, and those that spawned it, nearest first. */
async function lineageOf(mesh: Mesh, { node }: DocumentView): Promise<readonly string[]> {
  const claim = (await historyOf(mesh, node)).find(({ type }) => type === "DocumentClaimed")?.data;
  const types: string[] = [];
  let path = claim && "job" in claim ? String(claim.job) : undefined;
  while (path !== undefined) {
    const { jobType, parent } = await mesh.jobs.at(path).get();
    types.push(jobType);
    path = parent;
  }
  return types;
}

const extractionsOf = async (mesh: Mesh, { node }: DocumentView) =>
  (await historyOf(mesh, node)).filter(({ type }) => type === "DocumentExtracted");

async function contentsOf(folder: string): Promise<readonly string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const contents: string[] = [];
  for (const { parentPath, name } of entries.filter((entry) => !entry.isDirectory())) {
    const file = join(parentPath, name);
    contents.push(`${relative(folder, file).replaceAll(sep, "/")} ${hash("sha256", await readFile(file))}`);
  }
  return contents;
}

const checks = {
  parsedOnce: allOf(
    async (subject) => {
      const counts = [subject.documents.length, (await jobsOf(subject, "heddle.read-document")).length];
      const { length } = subject.sample.documents;
      const isOneEach = counts.every((count) => count === length);
      return unless(isOneEach, `There are ${counts.join(" documents and ")} jobs for ${length} distinct contents.`);
    },
    ofEach(async (found, _, { mesh }) => {
      const { length } = await extractionsOf(mesh, found);
      return unless(
        length === 1,
        `It is ${found.status}, and was parsed ${length} times. ${found.reason ?? ""}`.trim(),
      );
    }),
  ),

  places: ofEach((found, { at }) => differences("Its places", placesOf(found), at)),

  spawned: ofEach(async (found, { at }, { mesh }) => {
    const [, ...above] = await lineageOf(mesh, found);
    const isByHolder = !at.every(isAttachment) || above[0] === "heddle.read-document";
    return unless(isByHolder && above.at(-1) === "heddle.ingest", `Its job descends from ${JSON.stringify(above)}.`);
  }),

  phrases: ofEach(({ text = "" }, { phrases }) =>
    phrases.flatMap((phrase) => unless(mentions(text, phrase), `Its text lacks "${phrase}".`)),
  ),

  scans: ofEach(async (found, { isScan }, { mesh }) => {
    const [{ data = {} } = {}] = await extractionsOf(mesh, found);
    const method = "method" in data ? String(data.method) : "nothing";
    return unless(method.startsWith("local:") && method.endsWith("+ocr") === isScan, `It was read by ${method}.`);
  }),

  attachments: ofEach(async ({ sha256 }, { at }, { documents, sample }) => {
    const holding = documents.flatMap(({ paths: [path], children }) =>
      children.filter((child) => child.sha256 === sha256).map(({ name }) => `${path} › ${name}`),
    );
    const file = at.find((place) => !isAttachment(place));
    const ofFile = file === undefined ? sha256 : hash("sha256", await readFile(join(sample.corpus, file)));
    return [
      ...differences("What links to it", holding, at.filter(isAttachment)),
      ...unless(ofFile === sha256, "Its SHA-256 is not that of its file."),
    ];
  }),

  persons: ofEach((found, { persons }) =>
    labelFaults(
      found.persons.map(({ name, role }) => [name, role]),
      persons,
    ),
  ),

  addresses: ofEach((found, { addresses }) =>
    labelFaults(
      found.addresses.map(({ text, kind }) => [text, kind]),
      addresses,
    ),
  ),

  messageTypes: ofEach(({ messageType: seen }, { messageType = seen }) =>
    unless(seen === messageType, `It is ${seen}, and should be ${messageType}.`),
  ),

  references: allOf(
    ofEach(async (found, expected, { mesh, sample }) => [
      ...differences("Its references", found.references, expected.references),
      ...differences("Its dangling references", found.dangling, expected.dangling),
      ...unless(
        !isOutside(sample.root, expected) || (await lineageOf(mesh, found)).includes("heddle.discover"),
        "No discovery job found it.",
      ),
    ]),
    async ({ documents, sample }) =>
      sample.unreached.flatMap((file) =>
        unless(!documents.some(({ paths }) => paths.includes(file)), `${file} was read, though nothing refers to it.`),
      ),
  ),

  parts: ofEach(async ({ node, text = "" }, _, { mesh }) => {
    let covered = 0;
    for (let index = 0; ; index++) {
      const part = await mesh.documents.part(node, index);
      if (!part.found)
        return unless(covered === text.length, `Its parts hold ${covered} of ${text.length} characters.`);
      if (!part.indexed || part.start > covered || !text.startsWith(part.text, part.start))
        return [`Its part ${index} is not indexed, or is not the next stretch of its text.`];
      covered = part.start + part.text.length;
    }
  }),

  async searches({ mesh, partition, sample }) {
    const faults: string[] = [];
    for (const [query, place] of Object.entries(sample.searches)) {
      const [best] = (await mesh.documents.searchParts(query, { namespace: partition, limit: 1 })).hits;
      const places = best ? placesOf(best) : ["nothing"];
      faults.push(...unless(places.includes(place), `"${query}" finds ${places[0]}, not ${place}.`));
    }
    return faults;
  },

  async originals({ folder, sample }) {
    const [now, before] = await Promise.all([contentsOf(folder), contentsOf(sample.corpus)]);
    const differing = [...now, ...before].filter((content) => now.includes(content) !== before.includes(content));
    return differing.map((content) => `Only the corpus or only the container has ${content}.`);
  },
} satisfies Record<string, Aspect>;

export const aspects = Object.keys(checks) as (keyof typeof checks)[];

export async function faultsIn(aspect: keyof typeof checks, ingested: Ingested): Promise<Faults> {
  const { mesh, partition } = ingested;
  const documents = await allItems((after) => mesh.documents.list({ partition, text: true, after }));
  return checks[aspect]({ ...ingested, documents });
}
