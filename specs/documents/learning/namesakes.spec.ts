import { withCorrections } from "../../../domain/documents/annotation/corrected-labels.ts";
import { correctionFor } from "../../../domain/documents/annotation/requests.ts";
import { mergeMentions } from "../../../domain/documents/labelling/merging.ts";
import { install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";

const KINDS = { "<": "person", "{": "organisation", "[": "address" } as const;

/** What a model finds in a text if it finds just the marked `<persons>`, `{organisations}` and `[addresses]`. */
function labelled(marked: string) {
  const mentions = [...marked.matchAll(/([<{[])([^>}\]]+)./g)].map(({ 1: mark, 2: name, index }, before) => ({
    kind: KINDS[mark],
    span: [index - 2 * before, index - 2 * before + name.length] as const,
  }));
  const text = marked.replace(/[<>{}[\]]/g, "");
  const found = (kind) =>
    mergeMentions(text, mentions, kind).map(({ name, mentions }) => ({
      name,
      spans: mentions.map(({ span }) => span),
      confidence: 0.9,
    }));
  const labels = {
    model: "m",
    messageType: null,
    persons: found("person").map((one) => ({ ...one, role: "found", roleConfidence: 0.9 })),
    organisations: found("organisation"),
    addresses: found("address").map(({ name, ...one }) => ({ ...one, text: name, kind: "found" })),
  };
  return { text, labels };
}

/** Makes the corrections in turn, and reads them back on those labels, or on the ones of a later model. */
function corrected(marked: string, requests: readonly any[], later = marked): string[] {
  const { text, labels } = labelled(marked);
  const made = [];
  for (const request of requests) {
    made.push({ ...correctionFor(request, text, withCorrections(labels, made)), path: `${made.length}` });
  }
  const { persons, organisations, addresses } = withCorrections(labelled(later).labels, made);
  return [
    ...persons.map(({ name, role }) => `${name}: ${role}`),
    ...organisations.map(({ name }) => name),
    ...addresses.map(({ text, kind }) => `${text}: ${kind}`),
  ];
}

const couple = "<Jane Holloway> drove. Mr <Holloway> did not.";
const husband = { person: "Mr Holloway", role: "relative" };
const both = ["Jane Holloway: found", "Holloway: relative"];

test.each([
  ["by his title", couple, [husband], both],
  ["by the surname", couple, [{ ...husband, person: "holloway" }], both],
  ["by his span", couple, [{ ...husband, person: [24, 32] }], both],
  ["who is named first", "Mr <Holloway> sat by <Jane Holloway>.", [husband], both.toReversed()],
  ["who was missed", "<Jane Holloway> drove. Mr Holloway did not.", [husband], both],
  ["twice", couple, [{ ...husband, role: "sender" }, husband], both],
  ["and removed again", couple, [husband, { notPerson: "Mr Holloway" }], ["Jane Holloway: found"]],
  ["as no person", couple, [{ notPerson: "Mr Holloway" }], ["Jane Holloway: found"]],
  ["and then removing her", couple, [husband, { notPerson: "Jane Holloway" }], ["Holloway: relative"]],
  [
    "after her",
    couple,
    [{ person: "Jane Holloway", role: "claimant" }, husband],
    ["Jane Holloway: claimant", "Holloway: relative"],
  ],
  [
    "whose name differs only by its title",
    "Mrs <Holloway> drove. Mr <Holloway> did not. Mrs <Holloway> rang.",
    [husband, { person: "Mrs Holloway", role: "claimant" }],
    ["Holloway: claimant", "Holloway: relative"],
  ],
  [
    "whose first name was missed",
    "Mrs <Holloway> drove. Peter <Holloway> did not.",
    [{ ...husband, person: "Peter Holloway" }],
    ["Holloway: found", "Peter Holloway: relative"],
  ],
  [
    "whose name is part of hers",
    "<Anna Meier-Lang> wrote to <Anna Meier>.",
    [{ ...husband, person: "Anna Meier" }],
    ["Anna Meier-Lang: found", "Anna Meier: relative"],
  ],
  [
    "beside a firm and a street",
    "{Holloway Ltd}, [4 Holloway Road], wrote to Holloway.",
    [{ ...husband, person: "Holloway" }],
    ["Holloway: relative", "Holloway Ltd", "4 Holloway Road: found"],
  ],
  ["that is a firm", "{Acme Tools Ltd} belongs to {Acme}.", [{ organisation: "Acme" }], ["Acme Tools Ltd", "Acme"]],
  [
    "that is a firm with a person's name",
    "<Paul Smith> buys at {Paul Smith}.",
    [{ organisation: "Paul Smith" }],
    ["Paul Smith: found", "Paul Smith"],
  ],
  [
    "that is an address",
    "From [4 Mill Lane, Leeds] to the [4 Mill Lane] in York.",
    [{ address: "4 Mill Lane", kind: "site" }],
    ["4 Mill Lane, Leeds: found", "4 Mill Lane: site"],
  ],
])("a correction of a namesake %s leaves the other alone", (_, marked, requests, expected) => {
  expect(corrected(marked, requests)).toEqual(expected);
});

test.each([
  ["with a title", "Mr <Tom Baker> rang. <Tom Baker> wrote. Thanks, <Tom>", "Mr Tom Baker"],
  ["by a surname that is only part of the name", "<Tom Baker> rang.", "Baker"],
  ["with a first name that was missed", "Tom <Baker> rang. <Baker> wrote.", "Tom Baker"],
  ["without a word too many", "<Tom Baker Sales> rang.", "Tom Baker"],
])("one person who is named %s stays one", (_, marked, person) => {
  expect(corrected(marked, [{ person, role: "sender" }])).toEqual(["Tom Baker: sender"]);
});

test("a name that several persons share is refused, with the span of each", () => {
  expect(() => corrected("<Jane Holloway> and <Tom Holloway>", [{ ...husband, person: "Holloway" }])).toThrow(
    "More than one person has that name: Jane Holloway at [0, 13]; Tom Holloway at [18, 30].",
  );
  expect(() => corrected("Mrs <Holloway>, Mr <Holloway>", [husband, { notPerson: "Holloway" }])).toThrow(
    /More than one/,
  );
});

test("namesakes stay apart whichever mentions the earlier and the later model find", () => {
  const findings = [
    couple,
    "<Jane Holloway> drove. Mr Holloway did not.",
    "<Jane Holloway> drove. <Mr Holloway> did not.",
  ];
  for (const earlier of [...findings, "Jane Holloway drove. Mr <Holloway> did not."]) {
    for (const later of findings) expect(corrected(earlier, [husband], later)).toEqual(both);
  }
});

test("corrections among namesakes are read back after a rebuild, and after relabelling with another pack", async () => {
  const mesh = await (await install()).open();
  const folder = scratchFolder({
    "claim.txt": "Policyholder: Jane Holloway\n\nShe was driving. Her husband, Mr Holloway, sat beside her.",
  });
  await mesh.ingest(folder, { pack: "insurance" });
  await mesh.labels.correct("claim.txt", { person: "Jane Holloway", role: "claimant" });
  await mesh.labels.correct("claim.txt", husband);
  await mesh.labels.correct("claim.txt", { messageType: "complaint" });
  const expected = {
    messageType: "complaint",
    persons: [
      { name: "Jane Holloway", role: "claimant" },
      { name: "Holloway", role: "relative" },
    ],
  };
  expect(await mesh.documents.get("claim.txt")).toMatchObject(expected);
  await mesh.ingest(folder, { pack: "generic" });
  await mesh.rebuild();
  expect(await mesh.documents.get("claim.txt")).toMatchObject(expected);
}, 120_000);
