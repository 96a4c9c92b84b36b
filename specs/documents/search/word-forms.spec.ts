import type { OpenMesh } from "../../../adapters/sdk/index.ts";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { boostsFor, cluesIn } from "../../../domain/documents/search/clues.ts";
import { looseWordsIn } from "../../../domain/documents/search/forms.ts";
import { respellings } from "../../../domain/documents/search/spellings.ts";
import { statement } from "../../../projections/kernel/sql.ts";
import { DATABASES, install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { erase } from "../support/erasure.ts";

const signed = (name: string) => `Dear Sir or Madam,\n\nPlease send me the form.\n\nYours faithfully,\n${name}`;
const NAMES = [
  "Jens Göttsche",
  "Ute Kraemer",
  "Ute Kriemer",
  "Eva Weißhaupt",
  "Søren Łuczak",
  "Hélène Lecœur",
  "Tom Whitcombe",
  "Ida Meyerhoff",
  "Ida Maierhoff",
  "Paul Brandt",
];

let mesh: OpenMesh;
const marked = ({ snippet, highlights }) => highlights.map(([start, end]) => snippet.slice(start, end));
const found = async (query: string, limit: number, view = mesh) =>
  (await view.documents.search(query, { limit })).map((hit) => [hit.paths[0], ...marked(hit)]);

beforeAll(async () => {
  mesh = await (await install({ database: DATABASES.at(-1) })).open();
  await mesh.ingest(
    scratchFolder({
      ...Object.fromEntries(NAMES.map((name) => [`${NAMES.indexOf(name)}.txt`, signed(name)])),
      "garden.txt": `${"Die Rosen blühen in diesem Jahr früh. ".repeat(12)}Wir ändern die Wohngebäudesanierung.`,
      "heating.txt": "Die Heizkostenverordnung regelt, wie Heizung und Wärme abgerechnet werden.",
      "choir.txt": "Der Chor probt am Montag und singt drei Lieder. Stichwort: Heizkosten. Ein Brand war es nicht.",
      "trip.txt": "Am Sonntag wandern wir bis Quedlinburg. The weather was different.",
      "ids.txt": "Reference KRAFFT-20417, booking QXZTRBWK, account Z7PLATINUM.",
      "Urlaubsantrag.txt": "Nothing in here gives its name away.",
    }),
  );
}, 120_000);

test.each([
  ["Goettsche", "0.txt", "Göttsche"],
  ["gottsche", "0.txt", "Göttsche"],
  ["Krämer", "1.txt", "Kraemer"],
  ["WEISSHAUPT", "3.txt", "Weißhaupt"],
  ["Luczak", "4.txt", "Łuczak"],
  ["Soeren", "4.txt", "Søren"],
  ["Lecoeur", "5.txt", "Lecœur"],
  ["Whitcomb", "6.txt", "Whitcombe"],
  ["whticombe", "6.txt", "Whitcombe"],
  ["Weishaubt", "3.txt", "Weißhaupt"],
  ["Goetsche", "0.txt", "Göttsche"],
  ["who was the letter from Mr Witcombe about", "6.txt", "Whitcombe"],
  ["Quedlinbrug", "trip.txt", "Quedlinburg"],
  ["Sanierung", "garden.txt", "Wohngebäudesanierung"],
  ["gebaeude", "garden.txt", "Wohngebäudesanierung"],
  ["Wohn", "garden.txt", "Wohngebäudesanierung"],
])("%s finds %s first, and its snippet marks %s", async (query, path, word) => {
  expect(await found(query, 1)).toEqual([[path, word]]);
});

test("a piece of a file's name finds the file", async () => {
  expect(await found("Antrag", 1)).toEqual([["Urlaubsantrag.txt"]]);
});

test("the word itself ranks before its other forms, even if they are closer in meaning", async () => {
  expect(await found("Heizkosten", 2)).toEqual([
    ["choir.txt", "Heizkosten"],
    ["heating.txt", "Heizkostenverordnung"],
  ]);
  expect(await found("Ida Maierhoff", 2)).toEqual([
    ["8.txt", "Ida Maierhoff"],
    ["7.txt", "Ida", "Meyerhoff"],
  ]);
  expect(await found("Krämer", 2)).toEqual([
    ["1.txt", "Kraemer"],
    ["2.txt", "Kriemer"],
  ]);
});

test.each([
  ["KRAFT-20417", ["20417"]],
  ["KRAFFT-20418", ["KRAFFT"]],
  ["QXZTRBWA", []],
  ["platinum", []],
  ["rent", []],
  ["Brand", ["Brand"]],
])("%s matches no id, and no word that only resembles it", async (query, words) => {
  expect((await found(query, 20)).flatMap((hit) => hit.slice(1))).toEqual(words);
});

test("the filter for a person takes either spelling of an umlaut", async () => {
  const listed = async (person: string) => (await mesh.documents.list({ person })).items.map(({ paths }) => paths[0]);
  expect([await listed("Jens Goettsche"), await listed("Krämer")]).toEqual([["0.txt"], ["1.txt"]]);
});

test("a word in a denied document does not decide whether a query is misspelt", async () => {
  await mesh.access.createUser("clerk");
  await mesh.access.grant("default", "clerk", "Viewer");
  await mesh.access.deny((await mesh.documents.get("choir.txt")).node, "clerk", "Viewer");
  expect(await found("Brand", 1, mesh.as("clerk"))).toEqual([["9.txt", "Brandt"]]);
});

test("erasing a document removes the words of its names", async () => {
  const stored = () =>
    hostOf(mesh).readModels.query((sql) =>
      sql.query(statement("select word from heddle.names where word = 'whitcombe'")),
    );
  expect(await stored()).toHaveLength(1);
  await erase(mesh, "6.txt");
  expect([await stored(), (await found("Whitcomb", 20)).flatMap((hit) => hit.slice(1))]).toEqual([[], []]);
});

test("a word that is mostly a name counts as one where the labels missed it", () => {
  const bonuses = (...areNames: boolean[]) => {
    const postings = areNames.map((isName, at) => ({ clue: 0, document: `d${at}`, part: 0, isName }));
    return new Set(boostsFor(cluesIn("brown"), postings, new Set(), 3).map(({ bonus }) => bonus)).size;
  };
  expect([bonuses(true, true, false), bonuses(true, false)]).toEqual([1, 2]);
});

test("only a digraph that can stand for an umlaut is respelt", () => {
  expect(["Bauer", "Quelle", "Müller", "Goerues"].map(respellings)).toEqual([
    [],
    [],
    ["mueller"],
    ["goerus", "gorues", "gorus"],
  ]);
});

test("the letters of a code or a mail address have no other forms", () => {
  const words = (query: string) => looseWordsIn(query).map(({ word }) => word);
  expect(["Kraft-20417", "KRAFT 20417", "kraft@example.com", "Kraft 20417"].map(words)).toEqual([
    [],
    [],
    [],
    ["kraft"],
  ]);
});
