import fc from "fast-check";
import { combined, joinProfiles } from "../../../domain/documents/persons/joining.ts";
import { mentionsIn } from "../../../domain/documents/persons/mention.ts";
import { labelsOf, unmarked } from "./marked.ts";

const mentionsOf = (marked: string) => mentionsIn(unmarked(marked), labelsOf(marked));

const evidenceIn = (marked: string) =>
  mentionsOf(marked).flatMap(({ name, facts }) => facts.map(({ value }) => `${name}: ${value}`));

const HOME = "4 Mill Lane, Leeds LS1 2AB";

test.each<[string, string, string[]]>([
  [
    "each birthday in a sentence",
    "«Ann Lee», born 1 May 1980, and her son «Tom Lee» (DOB 02/03/2010).",
    ["Ann Lee: 1980-05-01", "Tom Lee: 2010-03-02"],
  ],
  ["no birthday of an unnamed relative", "«Ann Lee» came with her daughter, born 2 March 2010.", []],
  ["no birthday of a relative in a form", "Name: «Ann Lee»\nChild's date of birth: 02/03/2010", []],
  [
    "no birthday from the next sentence",
    "I saw «Tom Lee». My date of birth is 1 May 1980.\nRegards\n«Ann Fox»",
    ["Ann Fox: 1980-05-01"],
  ],
  [
    "no number for the staff whom a private person greets",
    "Dear Mr «Kim»,\nMy number is AB-1234567.\nRegards\n«Ann Lee»",
    ["Ann Lee: AB-1234567"],
  ],
  ["no other date", "«Ann Lee», 12.03.2026, was seen on 4 May 2026.", []],
  [
    "the birthday of both twins",
    "«Eva Roth» und «Ida Roth», beide geboren am 3.4.2011",
    ["Eva Roth: 2011-04-03", "Ida Roth: 2011-04-03"],
  ],
  ["no birthday of two in a row", "«Ann Lee» and «Tom Lee», born 1 May 1980 and 2 June 1979", []],
  [
    "a birthday before the name",
    "«Eva Roth» sah, wie der am 3. April 1950 geborene «Jan Roth» stürzte.",
    ["Jan Roth: 1950-04-03"],
  ],
  [
    "the birthday column of a table",
    "Name\tJoined\tBorn\n«Ann Lee»\t01.02.2020\t01.05.1980\n«Bo Kim»\t03.02.2021\t09.09.1990",
    ["Ann Lee: 1980-05-01", "Bo Kim: 1990-09-09"],
  ],
  [
    "a form's fields",
    `Name: «Ann Lee»\nOccupation: nurse\nAddress: [${HOME}]\nDate of birth:\n01/05/1980`,
    ["Ann Lee: 1980-05-01", `Ann Lee: ${HOME}`],
  ],
  ["a birthday after an abbreviated caption", "Name: «Jan Roth» jun.\nGeb.-Datum: 17.08.73", ["Jan Roth: 1973-08-17"]],
  ["a short year of birth in the past", "«Jan Roth», geb. 04.03.44", ["Jan Roth: 1944-03-04"]],
  [
    "a relative's own birthday",
    "Driver: «Ann Lee»\nRelationship: mother\nDate of birth: 18/10/1975",
    ["Ann Lee: 1975-10-18"],
  ],
  ["a relative's own address", `Contact: «Tom Lee» (father), [${HOME}]`, [`Tom Lee: ${HOME}`]],
  ["the details of whoever has signed", `I live at [${HOME}].\nSigned: «Ann Lee»`, [`Ann Lee: ${HOME}`]],
  ["an early date directly after a name as a birthday", "Driver: «Ann Lee», 01.05.1980", ["Ann Lee: 1980-05-01"]],
  [
    "nothing of a sender and a recipient with one name",
    "From: «Ann Lee» <a1@a.example>\nTo: «Ann Lee» <b2@b.example>",
    [],
  ],
  [
    "nothing of a writer who complains of a mix-up",
    "Policy AB-1234567 is that of «Ann Lee», my namesake.\nRegards\n«Ann Lee»",
    [],
  ],
  ["no employer's address", `Name: «Ann Lee»\nEmployer: {Acme Ltd}\nAddress: [${HOME}]`, []],
  ["no place of an accident", `I ran into «Ann Lee» at [${HOME}].`, []],
  ["a couple's address", `«Ann Lee» and «Tom Lee»\n[${HOME}]`, [`Ann Lee: ${HOME}`, `Tom Lee: ${HOME}`]],
  [
    "the writer's own details",
    `Dear «Bo Kim»,\nMy date of birth is 1 May 1980 and my address is [${HOME}].\nRegards\n«Ann Lee»`,
    ["Ann Lee: 1980-05-01", `Ann Lee: ${HOME}`],
  ],
  ["no details of the writer's relative", "My son was born on 2 March 2010.\nRegards\n«Ann Lee»", []],
  [
    "an e-mail address that spells a name",
    "«Ann Lee» and «Tom Lee» can be reached at tom.lee@post.example",
    ["Tom Lee: tom.lee@post.example"],
  ],
  [
    "no mailbox of the recipient",
    "From: «Ann Lee» <al7@post.example>\nTo: desk@acme.example",
    ["Ann Lee: al7@post.example"],
  ],
  ["no hotline in a letter", "Dear «Ann Lee»,\nplease call 0113 496 0000 or write to desk@acme.example.", []],
  [
    "a letter's number for its addressee, and not its footer's",
    "Your number: AB-1234567\nDear «Ann Lee»,\nIt is done.\nRegards\n«Bo Kim»\n{Acme Ltd}\n\nNo. 7654321",
    ["Ann Lee: AB-1234567", "Bo Kim: Acme Ltd"],
  ],
  ["no number of a company or a sum", "VAT no. 123456789\nDear «Ann Lee», we paid £125000 and 12345.67.", []],
  ["nothing of namesakes under one label", `«Jan Roth», geb. 1.2.1950, [${HOME}]\n\n«Jan Roth», geb. 3.4.1985`, []],
])("a document gives %s", (_, marked, expected) => {
  expect(evidenceIn(marked)).toEqual(expected);
});

/** The documents' numbers, grouped by who their first person is. */
function joined(documents: readonly string[]): string {
  const profiles = new Map(documents.map((marked, index) => [`${index}`, mentionsOf(marked)[0]]));
  const groups = joinProfiles(profiles).filter((group) => group.length > 1);
  return groups
    .map((group) => group.toSorted().join(""))
    .sort()
    .join(" ");
}

const at = (name: string, more = "") => `${name}${more}, of [${HOME}]`;
const [FATHER, SON] = [", born 1 May 1950", ", born 2 June 1985"];

test.each<[string, string[], string]>([
  ["a name alone joins nobody", ["«Ann Lee» rang.", "«Ann Lee» wrote."], ""],
  [
    "a name and a birthday join, however written",
    ["«MÜLLER Jörg», *01.05.80", "«Mueller, Joerg», born May 1, 1980"],
    "01",
  ],
  [
    "an address joins, however written",
    ["«Eva Roth»\n[Lindenstraße 4\n64283 Darmstadt]", "«E. Roth», [Lindenstr. 4, Darmstadt]"],
    "01",
  ],
  [
    "the same street in another town does not",
    ["«Eva Roth», [Hauptstr. 4, 64283 Darmstadt]", "«Eva Roth», [Hauptstr. 4, 34131 Kassel]"],
    "",
  ],
  ["a form's caption tells the surname", [at("Nom et prénom : «Roux Jean»"), at("«Jean Roux»")], "01"],
  ["a number joins with and without its letters", ["«Eva Roth», VN 5507/33912", "«Eva Roth», Nr. 5507/33912"], "01"],
  ["a short form fits its given name", [at("«Jim Lee»"), at("«James Lee»"), at("«John Lee»")], "01"],
  ["relatives at one address stay apart", [at("«Ann Lee»"), at("«Tom Lee»"), at("«Ann Lee»")], "02"],
  [
    "twins stay apart, and an initial that fits both joins neither",
    [at("«Jo Lee»", SON), at("«Jay Lee»", SON), at("«J. Lee»", SON)],
    "",
  ],
  ["a double name is not its first half", [at("«Jean Roux»"), at("«Jean-Paul Roux»")], ""],
  [
    "father and son stay apart, also through a third",
    [at("«Tom Lee»", FATHER), at("«Tom Lee»"), at("«Tom Lee»", SON), at("«Tom Lee»")],
    "",
  ],
  ["junior is not senior", [at("«Tom Lee»", " Jr."), at("«Tom Lee»", " Sr.")], ""],
  [
    "an e-mail address tells father from son",
    [at("«Tom Lee»", FATHER), at("«Tom Lee»", `${SON}, t85@a.example`), at("«Tom Lee»", ", t85@a.example")],
    "12",
  ],
  ["Mrs is not joined with a man, nor with one who may be", [at("Mrs «Lee»"), at("«Tom Lee»")], ""],
  ["Mrs is joined with the only woman", [at("Mrs «Lee»"), at("Mr «Tom Lee»"), at("Ms «Ann Lee»")], "02"],
  ["a French M. is no initial", [`Pour vous et le dossier : ${at("«M. Roux»")}`, at("Madame «Marie Roux»")], ""],
  [
    "staff who share a mailbox stay apart",
    ["«Ann Lee» <desk@a.example>", "«Amy Lee» <desk@a.example>", "«Bo Kim» <desk@a.example>"],
    "",
  ],
  [
    "a new surname needs the birthday and one more fact",
    [at("«Ann Lee»", SON), at("«Ann Kim»", SON), `«Ann Fox»${SON}`],
    "01",
  ],
])("%s", (_, documents, expected) => {
  expect(joined(documents)).toBe(expected);
});

test("no chain of evidence joins conflicting persons, and the order of arrival changes nothing", () => {
  const fact = (kind: any) => fc.constantFrom("a", "b", "c").map((value) => ({ kind, value, keys: [value] }));
  const profile = fc
    .record({
      given: fc.constantFrom([], ["j"], ["jo"], ["jay"], ["jo", "a"], ["jo", "b"]),
      birthday: fc.constantFrom(undefined, undefined, "50-05-01", "85-06-02"),
      sex: fc.constantFrom(undefined, "female" as const, "male" as const),
      facts: fc.array(fc.oneof(fact("email"), fact("number"), fact("address")), { maxLength: 3 }),
    })
    .map(({ facts, ...identity }) => ({ identity: { ...identity, surname: "lee" }, facts }));
  fc.assert(
    fc.property(fc.array(profile, { maxLength: 10 }), (profiles) => {
      const entries = profiles.map((one, index) => [`${index}`, one] as const);
      const groups = joinProfiles(new Map(entries));
      expect(joinProfiles(new Map(entries.toReversed()))).toEqual(groups);
      const pairs = groups.flatMap((group) => group.flatMap((a) => group.map((b) => [profiles[a], profiles[b]])));
      expect(pairs.filter(([a, b]) => !combined(a.identity, b.identity))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
