import fc from "fast-check";
import { parseQuery } from "../../../domain/kernel/query/parse.ts";
import { quote } from "../../../domain/kernel/query/terms.ts";

test.each([
  ['name:"open', 5, /never closed/],
  ["status:(a OR b", 14, /closing bracket/],
  ["status:(a b)", 10, /OR or a closing bracket/],
  ["status:(a OR )", 13, /value is missing/],
  ["status:a||b", 9, /value is missing/],
  ["status:a OR status:b", 9, /values of one field/],
  ["(a OR b)", 0, /values of one field/],
  ["a :b", 2, /name must come before/],
  ["a..b:c", 0, /not the name of a field/],
  ["price:>=", 6, /value must follow >=/],
  ["name:a*b", 5, /star/],
  ["path:a//b", 5, /not a node path/],
  ["scope:near", 6, /takes exact, children/],
  ["source:email", 7, /write content.source:/],
  ["state:open", 6, /one of Transient, Active, Rejected.*content.state:/],
  ["-state:active|closed", 14, /one of Transient/],
  ["version:>v2", 8, /is a number/],
  ["createdAt:>yesterday", 10, /ISO time/],
  ["modifiedAt:2027-03-01", 11, /ISO time/],
  ["limit:0", 6, /whole number/],
  ["limit:1 limit:2", 14, /once/],
  ["sort:a,b,c,d,e,f,g,h,i,j sort:k", 30, /at most 10/],
  ["-sort:name", 0, /cannot be negated/],
  ["sort:reverse(name)", 5, /length\(\), lower\(\) or upper\(\)/],
])("%s is refused, with a mark under character %d", (text, at, problem) => {
  expect(() => parseQuery(text)).toThrow(problem);
  const message = expect.stringContaining(`\n  ${text}\n  ${" ".repeat(at)}^`);
  expect(() => parseQuery(text)).toThrow(expect.objectContaining({ code: "InvalidQuery", message }));
});

test("a typed query that asks for another type is refused", () => {
  expect(() => parseQuery("nodeType:Order", "Claim")).toThrow(/only nodes of the type Claim/);
  expect(parseQuery("nodeType:Order|claim", "Claim").filters).toHaveLength(1);
});

const text = fc.string({ unit: fc.constantFrom(...'ab :"\\|*()<>=-.,é\n', " OR ", "sort:", "path:"), minLength: 1 });

test("quoted text is one literal value, whatever it holds", () => {
  const isLiteral = (value: string) => {
    expect(parseQuery(`name:${quote(value)} ${quote(value)}`)).toMatchObject({
      filters: [{ field: "name", anyOf: [{ is: "=", value }], negated: false }],
      phrases: [{ text: value, negated: false }],
    });
  };
  fc.assert(fc.property(text, isLiteral), { seed: 1, numRuns: 300 });
});

test("any text, however long, either parses or throws InvalidQuery", () => {
  const codes = [...fc.sample(text, { seed: 2, numRuns: 2_000 }), "a ".repeat(600), "a".repeat(30_000), "\0"].map(
    (one) => {
      try {
        return parseQuery(one) && "parsed";
      } catch (error) {
        return error.code;
      }
    },
  );
  expect(new Set(codes)).toEqual(new Set(["parsed", "InvalidQuery"]));
  expect(codes.slice(-3)).toEqual(Array(3).fill("InvalidQuery"));
});
