// Generated documents, and fast substitute models that label and embed them from a few thousand real vectors.
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fakerEN_GB as faker } from "@faker-js/faker";
import { createLocalModels } from "../../../dist/adapters/documents/models/local-models.js";
import { packageFile } from "../../../dist/adapters/kernel/package-files.js";
import { PART_SIZES } from "../../../dist/domain/documents/document/parts.js";
import { unitMean } from "../../../dist/domain/documents/labelling/vectors.js";

export const SENTENCES = 4_000;
const WINDOW_CHARACTERS = 170;

const { arrayElement: pick, replaceSymbols } = faker.helpers;
export const range = (count) => Array.from({ length: count }, (_, index) => index);

export const PARAPHRASES = `my delivery never turned up
water is coming through the ceiling
somebody broke in and took things
two cars collided at a junction
please pay the outstanding bill
can we postpone our appointment
I want to end my agreement
the doctor recommends physiotherapy
a storm tore tiles off the roof
we have moved to a new home
unhappy with how long this is taking
smoke and flames in the kitchen
applying for a vacancy
what is on the menu tonight
a spicy dish with meat
something sweet for dessert
comfortable furniture for the office
the computer network is failing
my pet was hurt
a trip abroad was called off
how much will the repair cost
thanks for your kind help
the landlord is raising the rent
lost luggage at the airport
minutes of the committee
Wann kommt meine Bestellung an?
Der Keller steht unter Wasser
Ich möchte kündigen
Termin beim Arzt verschieben
une facture impayée`.split("\n");

/**
 * The packs' example sentences with their blanks filled in, topped up with Faker's sentences on goods, food and
 * computers.
 */
function inventSentences() {
  faker.seed(1);
  const packs = packageFile("packs");
  const files = readdirSync(packs, { recursive: true }).filter((name) => /examples.+\.txt$/.test(name));
  const sentences = new Set(
    files
      .sort()
      .flatMap((name) => readFileSync(join(packs, name), "utf8").split(/\n|(?<=\p{Ll}{3}[.?])\s+/u))
      .filter((line) => !/^[#=]/.test(line))
      .map((line) => line.replace(/\{[^{}=]*=([^{}]*)\}/g, "$1").replace(/\{[^{}]*\}/g, () => faker.person.lastName()))
      .filter((line) => line.split(" ").length >= 5 && line.length <= 200),
  );
  const { commerce, food, hacker, company, person, location, book } = faker;
  const inventors = [
    commerce.productDescription,
    food.description,
    hacker.phrase,
    () => `${company.name()} of ${location.city()} promises to ${company.buzzPhrase()}.`,
    () => `Our ${person.jobTitle()} is reading ${book.title()} by ${book.author()}.`,
    () => `The ${faker.vehicle.vehicle()} was sold in ${location.country()} for ${faker.finance.amount()}.`,
  ];
  while (sentences.size < SENTENCES) sentences.add(pick(inventors)());
  return [...sentences].slice(0, SENTENCES);
}

/** The real model's vector for each sentence and each paraphrase. They are cached in the folder. */
export async function realVectors(folder) {
  const file = join(folder, "vectors.json");
  if (!existsSync(file)) {
    const models = createLocalModels();
    const texts = inventSentences();
    const embedded = await models.embed(texts);
    const sentences = texts.map((text, at) => [text, [...embedded[at][0].vector]]);
    const queries = [];
    for (const query of PARAPHRASES) queries.push([...(await models.embedQuery(query))]);
    await models.close();
    writeFileSync(file, JSON.stringify({ sentences, queries }));
  }
  const { sentences, queries } = JSON.parse(readFileSync(file, "utf8"));
  return {
    sentences: new Map(sentences.map(([text, vector]) => [text, Float32Array.from(vector)])),
    queries: queries.map((vector) => Float32Array.from(vector)),
  };
}

const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
const ENDINGS = ["wski", "berger", "nescu", "thwaite", "poulos", "quist"];

/** The values that occur only in document number `n`. */
export function cluesOf(n) {
  faker.seed(n);
  const [first, second, ending] = [n % 70, Math.floor(n / 70) % 70, Math.floor(n / 4_900)];
  const stem = SYLLABLES[first] + SYLLABLES[second] + ENDINGS[ending];
  return {
    file: `batch-${n % 100}/letter-${n}.txt`,
    surname: stem[0].toUpperCase() + stem.slice(1),
    contract: `CN-${pick([2024, 2025])}-${100_000 + 7 * n}`,
    iban: replaceSymbols("DE## 3704 0044 #### #### ##"),
  };
}

/** A letter of 1 to 19 parts, ten on average. Each line is a sentence, and each paragraph is an embedding window. */
export function letterOf(n, sentences) {
  const { file, surname, contract, iban } = cluesOf(n);
  const parts = 10 + (n % 2 ? 1 : -1) * ((n >> 1) % 10);
  const length = parts * (PART_SIZES.length - PART_SIZES.overlap);
  const day = faker.date.between({ from: "2020-01-01", to: "2026-01-01" }).toISOString().slice(0, 10);
  let text = `From: ${faker.person.firstName()} ${surname}\nDate: ${day}\nContract ${contract}, account ${iban}`;
  while (text.length < length) {
    let paragraph = "";
    while (paragraph.length < WINDOW_CHARACTERS) paragraph += `\n${pick(sentences)}`;
    text += `\n${paragraph}`;
  }
  return { file, text: text.slice(0, length) };
}

function labelsOf(text) {
  const [, name] = /^From: (.+)/.exec(text) ?? [];
  const found = { confidence: 0.99, spans: [[6, 6 + name?.length]] };
  return {
    model: "derived",
    messageType: { name: text.length % 3 ? "correspondence" : "invoice", confidence: text.length % 7 ? 0.99 : 0.4 },
    persons: name ? [{ ...found, name, role: "sender", roleConfidence: 0.99 }] : [],
    organisations: [],
    addresses: [],
  };
}

/**
 * A window's vector is the mean of its sentences' real vectors. Any other line uses the vector of an arbitrary
 * sentence.
 */
export function derivedModels(sentences) {
  const vectors = [...sentences.values()];
  const vectorOf = (line) =>
    sentences.get(line) ?? vectors[hash("md5", line, "buffer").readUInt32LE() % vectors.length];
  const windowsOf = (text) =>
    Array.from(text.matchAll(/.+(\n.+)*/g), ({ 0: paragraph, index }) => ({
      span: [index, index + paragraph.length],
      vector: unitMean(paragraph.split("\n").map(vectorOf)),
    }));
  const models = {
    ...createLocalModels(),
    embed: async (texts) => texts.map(windowsOf),
    label: async (text) => labelsOf(text),
    withHeads: () => models,
  };
  return models;
}
