import fc from "fast-check";
import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { seeds } from "../../generative/seeds.ts";
import { all, DATABASES, install } from "../../support/installation.ts";

// The database evaluates queries on content that a schema leaves unchanged, and the host on the rest. They must agree.

const Stored = defineNodeType("Stored", z.looseObject({}));
const Bare = defineNodeType("Filled", z.looseObject({}));

const scalar = fc.constantFrom(
  0,
  2,
  10,
  -1.5,
  1e21,
  "",
  "2",
  "ab",
  "AB",
  "b",
  "Äb",
  "ß",
  "İ",
  "😀",
  "\uffee",
  true,
  null,
);
const flat = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }));
const inner = fc.dictionary(fc.constantFrom("x", "X"), flat, { noNullPrototype: true });
const value = fc.oneof(flat, inner, fc.array(fc.oneof(inner, flat), { maxLength: 2 }));
const content = fc.dictionary(fc.constantFrom("a", "b", "B"), value, { noNullPrototype: true });

const field = fc.constantFrom("a", "b", "A", "a.x", "b.X");
const word = fc.constantFrom("2", "10", "-1.5", "1e21", "ab", "b", "äB", "ß", "i", "true", "😀");
const shape = fc.constantFrom("%", "%*", "*%", "*%*", ">%", "<=%", "%|b", "*", "");
const sign = fc.constantFrom("", "", "-");
const term = fc.oneof(
  fc.tuple(sign, field, shape, word).map(([not, name, form, text]) => `${not}${name}:${form.replace("%", text)}`),
  fc.tuple(sign, word).map(([not, text]) => `${not}"${text}"`),
  fc
    .tuple(fc.constantFrom("%", "%-desc", "lower(%)", "upper(%)-desc", "length(%)"), field)
    .map(([form, name]) => `sort:${form.replace("%", name)}`),
);

describe.each(DATABASES)("on %s", (database) => {
  let mesh;
  beforeAll(async () => {
    mesh = await (await install({ database })).open();
  });

  test.each(seeds(1))("a query finds the same, whether values are stored or filled in (seed %i)", async (seed) => {
    const contents = fc.sample(content, { seed, numRuns: 24 });
    const fill = (stored: any) => ({ ...stored, ...contents[Number(stored.from?.length ?? -1)] });
    const Filled = defineNodeType("Filled", z.preprocess(fill, z.looseObject({})));
    await Promise.all(
      contents.flatMap((one, index) => [
        mesh.node(Stored, `default/${seed}/stored/${index}`).create(one),
        mesh.node(Bare, `default/${seed}/filled/${index}`).create(index % 3 ? { from: "_".repeat(index) } : one),
      ]),
    );
    const idsOf = async (type, text: string) => {
      const query = `namespace:default/${seed}/${type.name.toLowerCase()} ${text}`;
      return (await all((after) => mesh.query(type, query, { after, limit: 10 }))).map(({ id }) => id);
    };
    for (const terms of fc.sample(fc.array(term, { minLength: 1, maxLength: 2 }), { seed, numRuns: 50 })) {
      const text = terms.join(" ");
      expect([text, await idsOf(Filled, text)]).toEqual([text, await idsOf(Stored, text)]);
    }
  });
});
