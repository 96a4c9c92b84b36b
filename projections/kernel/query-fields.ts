import type { Step } from "../../domain/kernel/node/rewrites.ts";
import type { Doubt } from "../../domain/kernel/query/doubt.ts";
import {
  type Field,
  type Filter,
  isAnything,
  isNumeric,
  type NodeField,
  type Phrase,
  SEARCHED_FIELDS,
  SORTED_LENGTH_MAX,
  type Sort,
  type Test,
} from "../../domain/kernel/query/query.ts";
import { SATELLITE_PATTERN } from "../../domain/kernel/satellite.ts";
import { json } from "./sql.ts";

// Builds SQL conditions on the row `node`. Users' text is only ever passed as a parameter. domain/kernel/query/judge.ts
// must give the same results for content that a schema has rewritten.

/** Adds a parameter to the statement, and returns its placeholder. */
export type Bind = (value: string) => string;

/** Uses PostgreSQL's built-in collation, which does not depend on the locale or the operating system. */
const lowered = (text: string): string => `(lower(${text} collate pg_c_utf8) collate "C")`;

/** Do not use this on JSON text: normalising could combine an accent with the letter of a preceding escape. */
export const folded = (text: string): string => lowered(`normalize(${text})`);

type Scalar = Readonly<{ text: string; number?: string }>;

const whole = (number: string): Scalar => ({ text: `(${number})::text`, number });

const scalarOf = (value: string): Scalar => ({
  text: `(case when jsonb_typeof(${value}) not in ('object', 'array') then ${value} #>> '{}' end)`,
  number: `(case when jsonb_typeof(${value}) = 'number' then (${value})::numeric end)`,
});

const COLUMNS: Record<NodeField, Scalar> = {
  path: { text: "node.path" },
  id: { text: "split_part(node.path, '/', -1)" },
  namespace: { text: "regexp_replace(node.path, '/?[^/]*$', '')" },
  mainNode: { text: `coalesce(substring(node.path from '${SATELLITE_PATTERN}'), node.path)` },
  nodeType: { text: "node.node_type" },
  name: { text: "(node.body->>'name')" },
  description: { text: "(node.body->>'description')" },
  category: { text: "(node.body->>'category')" },
  icon: { text: "(node.body->>'icon')" },
  order: scalarOf("node.body->'order'"),
  state: { text: "coalesce(node.body->>'state', 'Active')" },
  version: whole("node.revision + 1"),
  revision: whole("node.revision"),
  createdBy: { text: "node.created_by" },
  createdAt: { text: "node.created_at" },
  modifiedBy: { text: "node.modified_by" },
  modifiedAt: { text: "node.modified_at" },
};

export const IS_MAIN = `node.path !~ '${SATELLITE_PATTERN}'`;

/** Paths that differ in case are different nodes, perhaps of different tenants. */
const holdsPaths = (field: Field): boolean => field === "path" || field === "namespace" || field === "mainNode";

/**
 * SQL for a JSON array of the values at some keys, looking inside any lists on the way. Lowercasing a whole node is
 * slow, so that is done only if the keys find nothing as they are spelt.
 */
function valuesAt(keys: readonly string[], bind: Bind, suffix: "[*]" | ""): string {
  const path = bind(`$.content${keys.map((key) => `.${JSON.stringify(key)}`).join("")}${suffix}`);
  return `coalesce(
    nullif(jsonb_path_query_array(node.body, ${path}::text::jsonpath), '[]'),
    jsonb_path_query_array(${lowered("node.body::text")}::jsonb, ${lowered(`${path}::text`)}::jsonpath))`;
}

function passes(scalar: Scalar, test: Exclude<Test, { is: "empty" }>, bind: Bind, fold: typeof folded): string {
  const parameter = `${bind(test.value)}::text`;
  const [text, value] = [fold(scalar.text), fold(parameter)];
  if (test.is === "prefix") return `starts_with(${text}, ${value})`;
  if (test.is === "suffix") return `right(${text}, length(${value})) = ${value}`;
  if (test.is === "infix") return `strpos(${text}, ${value}) > 0`;
  const asText = `${text} ${test.is} ${value}`;
  if (!scalar.number) return asText;
  const asNumber = isNumeric(test.value) ? `${scalar.number} ${test.is} ${parameter}::numeric` : "false";
  return `case when ${scalar.number} is null then ${asText} else ${asNumber} end`;
}

const asItIs = (text: string): string => `(${text} collate "C")`;

export const anyOf = (conditions: readonly string[]): string => `(${conditions.join(" or ") || "false"})`;

function columnPasses(field: NodeField, tests: readonly Test[], bind: Bind): string {
  const column = COLUMNS[field];
  return anyOf(
    tests.map((test) => {
      if (test.is === "empty") return `coalesce(${column.text}, '') = ''`;
      return isAnything(test)
        ? `${column.text} <> ''`
        : passes(column, test, bind, holdsPaths(field) ? asItIs : folded);
    }),
  );
}

function contentPasses(keys: readonly string[], tests: readonly Test[], bind: Bind): string {
  const values = valuesAt(keys, bind, "[*]");
  const some = (condition: string) => `exists (select from jsonb_array_elements(${values}) as item where ${condition})`;
  const isFilled = `item not in ('null', '""', '[]', '{}')`;
  const ofItem = tests.flatMap((test) => {
    if (test.is === "empty") return [];
    return isAnything(test) ? isFilled : passes(scalarOf("item"), test, bind, folded);
  });
  return anyOf([
    ...(ofItem.length > 0 ? [some(anyOf(ofItem))] : []),
    ...(ofItem.length < tests.length ? [`not ${some(isFilled)}`] : []),
  ]);
}

/** A field that is missing passes no test, and so passes every negated one. */
const unless = (negated: boolean, condition: string): string => (negated ? `${condition} is not true` : condition);

export const filterSql = ({ field, anyOf: tests, negated }: Filter, bind: Bind): string =>
  unless(negated, typeof field === "string" ? columnPasses(field, tests, bind) : contentPasses(field, tests, bind));

const SEARCHED = SEARCHED_FIELDS.map((field) => COLUMNS[field].text).join(", ");

/** Looks at values, never at the keys of the content. */
export function phraseSql({ text, negated }: Phrase, bind: Bind): string {
  const phrase = folded(`${bind(text)}::text`);
  const isIn = (haystack: string) => `strpos(${folded(haystack)}, ${phrase}) > 0`;
  const values = `jsonb_path_query(node.body->'content', 'strict $.** ? (@.type() == "string" || @.type() == "number")')`;
  return unless(
    negated,
    anyOf([
      isIn(`concat_ws(chr(1), ${SEARCHED})`),
      `exists (select from ${values} as item where ${isIn("item #>> '{}'")})`,
    ]),
  );
}

/** Never null, so that a page can resume after it. */
export type SortKey = Readonly<{ sql: string; type: "numeric" | "text"; descending: boolean }>;

function sorted({ field, through }: Sort, bind: Bind): Scalar {
  const value = typeof field === "string" ? COLUMNS[field] : `(${valuesAt(field, bind, "")}->0)`;
  const scalar = typeof value === "string" ? scalarOf(value) : value;
  if (through === undefined) return scalar;
  if (through !== "length") return { ...scalar, text: `${through}(${scalar.text} collate pg_c_utf8)` };
  const length = `length(${scalar.text})`;
  if (typeof value !== "string") return whole(length);
  return whole(`case when jsonb_typeof(${value}) = 'array' then jsonb_array_length(${value}) else ${length} end`);
}

/** Numbers come first, then texts, and then nodes without the field, whichever the direction. */
export function sortKeys(sort: Sort, bind: Bind): readonly SortKey[] {
  const { text, number = "null::numeric" } = sorted(sort, bind);
  const { descending } = sort;
  const rank = `case when ${number} is not null then 0 when ${text} is not null then 1 else 2 end`;
  return [
    { sql: rank, type: "numeric", descending: false },
    { sql: `coalesce(${number}, 0)`, type: "numeric", descending },
    { sql: asItIs(`left(coalesce(${text}, ''), ${SORTED_LENGTH_MAX})`), type: "text", descending },
  ];
}

const stepPath = (step: Step): string =>
  typeof step === "string" ? `.${JSON.stringify(step)}` : step.every === "item" ? "[*]" : ".*";

export function doubtSql({ nodeType, lacking, paths }: Doubt, bind: Bind): string {
  const isOfType = `node.node_type = ${bind(nodeType)}::text`;
  if (paths === "all") return isOfType;
  const absences = lacking.map((at) => {
    const steps = at.map(stepPath);
    const path = `$.content${steps.slice(0, -1).join("")} ? (!exists(@${steps.at(-1)}))`;
    return `node.body @? ${bind(path)}::text::jsonpath`;
  });
  const listed = paths.length > 0 ? [`node.path in (select json_array_elements_text(${bind(json(paths))}::json))`] : [];
  return `(${isOfType} and ${anyOf([...absences, ...listed])})`;
}
