import fc from "fast-check";
import { createFakeValues } from "../../../adapters/documents/models/fake-values.ts";
import { loadPack } from "../../../adapters/documents/models/packs.ts";
import { parseExamples, parsePhrases } from "../../../domain/documents/labelling/example-files.ts";
import { renderExample } from "../../../domain/documents/labelling/examples.ts";
import { mergeMentions } from "../../../domain/documents/labelling/merging.ts";
import { splitSections } from "../../../domain/documents/labelling/sections.ts";

function merged(kind, ...written: string[]) {
  let start = 0;
  const mentions = written.map((name) => {
    const span = [start, start + name.length];
    start += name.length + 1;
    return { kind, span, confidence: 1 };
  });
  return mergeMentions(written.join(";"), mentions, kind).map(({ name, mentions }) => [name, mentions.length]);
}

describe("merging mentions", () => {
  test("short, reversed, titled and genitive forms join the fullest name", () => {
    const forms = ["Müller", "MUELLER, Jana", "Dr. med. J. Müller", "Jana Müller", "Müllers", "Jana"];
    expect(merged("person", ...forms)).toEqual([["Jana Müller", 6]]);
  });

  test("the letters of degrees and professional bodies are no part of a name", () => {
    expect(merged("person", "Ann Lee BSc MRICS", "Ann Lee, PhD", "Lee")).toEqual([["Ann Lee", 3]]);
  });

  test("members of a family stay apart", () => {
    expect(merged("person", "Ann Lee", "Bo Lee", "Bo", "A. Lee")).toEqual([
      ["Ann Lee", 2],
      ["Bo Lee", 2],
    ]);
  });

  test("a firm keeps its legal form, and is not merged with another that shares a word", () => {
    expect(merged("organisation", "Acme", "ACME TOOLS", "Acme Tools Ltd", "Tools")).toEqual([
      ["Acme Tools Ltd", 3],
      ["Tools", 1],
    ]);
  });

  test("an address is the same on one line and on several", () => {
    expect(merged("address", "4 Mill Lane,\r\n  Leeds", "4 Mill Lane, Leeds", "6 Mill Lane\nLeeds")).toEqual([
      ["4 Mill Lane, Leeds", 2],
      ["6 Mill Lane, Leeds", 1],
    ]);
  });
});

test("sections are bounded, lose nothing but white space, and split no character", () => {
  const run = fc.tuple(fc.constantFrom("word ", "😀", "x", "\n", "Stop here. "), fc.nat(1_500));
  const property = fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
    const text = runs.map(([unit, times]) => unit.repeat(times)).join("");
    const sections = splitSections(text);
    for (const { text: part, offset } of sections) {
      expect([part.length <= 2_401, text.startsWith(part, offset), part.isWellFormed()]).toEqual([true, true, true]);
    }
    expect(
      sections
        .map((section) => section.text)
        .join("")
        .replace(/\s/g, ""),
    ).toBe(text.replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

describe("examples", () => {
  const phrases = new Map(parsePhrases("=== any note\n{subject}\n{body}\n{1:last}\n---", "phrases.txt"));
  const render = (file) =>
    renderExample(
      parseExamples(file, "a.txt")[0],
      phrases,
      loadPack("generic").taxonomy,
      createFakeValues("en", "seed"),
    );

  test("labels written out keep the text as it is, and a number joins one person's mentions", () => {
    expect(render("=== en report\n{sender1=Ann Lee} of {org=Acme}, {@site=4 Mill Lane}.\n\n\n{sender1=Ann}")).toEqual({
      text: "Ann Lee of Acme, 4 Mill Lane.\n\n\nAnn",
      messageType: "report",
      entities: [
        {
          kind: "person",
          classes: ["sender"],
          spans: [
            [0, 7],
            [32, 35],
          ],
        },
        { kind: "organisation", classes: [], spans: [[11, 15]] },
        { kind: "address", classes: ["site"], spans: [[17, 28]] },
      ],
    });
  });

  test("a blank is the same invented person in the body and in its frame", () => {
    const { text, entities } = render("=== en correspondence note sender\nHello\nI am {sender}.");
    const [full, last] = entities[0].spans.map((span) => text.slice(...span));
    expect(entities).toHaveLength(1);
    expect(full.endsWith(` ${last}`)).toBe(true);
  });

  test.each([
    ["# Ours\n\n=== en\n{boss}", 'a.txt, line 3: "boss" is not among the pack\'s roles.'],
    ["=== en poem\nRoses", 'a.txt, line 1: "poem" is not among the pack\'s messageTypes.'],
    ["=== english\nText", "a.txt, line 1: the language must be one of en, de, fr."],
    ["Text", 'a.txt: it must start with a line such as "=== en".'],
  ])("a mistake is reported with its place (%#)", (file, message) => {
    expect(() => render(file)).toThrow(message);
  });
});
