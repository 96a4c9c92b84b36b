import { z } from "zod";
import { answerFrom, fieldOf } from "../../adapters/console/workflow/inbox/answer-schema.ts";

const answer = (schema: z.ZodType, typed: Record<string, string>) =>
  answerFrom(fieldOf(z.toJSONSchema(schema)), (name) => typed[name] ?? "");

test.each([
  ["text stays text, even if it looks like a number", z.string(), "007", "007"],
  ["a number is a number", z.int(), "0", 0],
  ["choosing No gives false", z.boolean(), "1", false],
  ["a choice keeps its type", z.literal([10, 20]), "1", 20],
  ["a list of strings takes one item per line", z.array(z.string()), "a, b\n\n c", ["a, b", "c"]],
  ["a list may be empty", z.array(z.string()), "", []],
  ["any other value is parsed as JSON", z.array(z.number()).nullable(), "[1, 2]", [1, 2]],
])("%s", (_, schema, typed, expected) => expect(answer(schema, { answer: typed })).toEqual(expected));

test("an empty optional field or group is omitted from the answer", () => {
  const schema = z.object({
    name: z.string(),
    age: z.int().optional(),
    home: z.object({ town: z.string() }).optional(),
  });
  expect(answer(schema, { "answer.0": "Ada" })).toStrictEqual({ name: "Ada" });
  expect(answer(schema, { "answer.0": "Ada", "answer.2.0": "Leeds" })).toStrictEqual({
    name: "Ada",
    home: { town: "Leeds" },
  });
});

test("invalid JSON is refused with an error that names the field", () => {
  expect(() => answer(z.object({ priceList: z.json() }), { "answer.0": "cheap" })).toThrow("Price list is not JSON");
});
