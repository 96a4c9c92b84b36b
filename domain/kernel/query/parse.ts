import { HeddleError, messageOf } from "../errors.ts";
import { isStorableText } from "../json.ts";
import { parsePath } from "../path.ts";
import { expectedValueOf } from "./expected-value.ts";
import {
  excludesType,
  type Field,
  type Filter,
  NODE_FIELDS,
  type Phrase,
  type Place,
  type Query,
  type Sort,
  type Test,
} from "./query.ts";
import { syntaxError, type Term, termsOf, textOf, type Value } from "./terms.ts";

const QUERY_LENGTH_MAX = 20_000;
const VALUES_MAX = 500;
const LIST_ITEMS_MAX = 100;
const SORTS_MAX = 10;

type Reach = Omit<Place, "anchors">;

const reach = (below: Reach["below"], ...also: ("self" | "ancestors")[]): Reach => ({
  below,
  self: also.includes("self"),
  ancestors: also.includes("ancestors"),
});

const SCOPES = {
  exact: reach("nothing", "self"),
  children: reach("children"),
  descendants: reach("descendants"),
  subtree: reach("descendants", "self"),
  ancestors: reach("nothing", "ancestors"),
  ancestorsandself: reach("nothing", "ancestors", "self"),
  hierarchy: reach("descendants", "ancestors", "self"),
  nextLevel: reach("nextLevel"),
};

type Scope = keyof typeof SCOPES;

const DIRECTIVES = ["scope", "sort", "limit", "select", "is", "context", "source"] as const;
const COMPARISONS = ["<=", ">=", "<", ">"] as const;

const among = <Name extends string>(names: readonly Name[], text: string | undefined): Name | undefined =>
  names.find((name) => name.toLowerCase() === text?.toLowerCase());

class Parser {
  readonly #text: string;
  readonly #terms: readonly Term[];
  readonly #nodeType: string | undefined;

  constructor(text: string, nodeType: string | undefined) {
    this.#text = text;
    this.#nodeType = nodeType;
    this.#terms = termsOf(text);
  }

  query(): Query {
    const surplus = this.#terms.flatMap(({ values }) => values)[VALUES_MAX];
    if (surplus) throw this.#error(surplus, `A query holds at most ${VALUES_MAX} values.`);
    const scope = this.#choice("scope", Object.keys(SCOPES) as Scope[]);
    const places: Place[] = [];
    const filters: Filter[] = [];
    const phrases: Phrase[] = [];
    for (const term of this.#terms) {
      if (term.key === undefined) phrases.push(...this.#phrase(term));
      else if (!among(DIRECTIVES, term.key)) {
        const filter = this.#filter(term, this.#field(term, term.key));
        const place = this.#place(term, filter, scope);
        if (place) places.push(place);
        else filters.push(filter);
      }
    }
    if (scope && places.length === 0) places.push({ anchors: [""], ...SCOPES[scope] });
    const select = this.#once("select");
    return {
      places,
      filters,
      phrases,
      sorts: this.#sorts(),
      limit: this.#limit(),
      select: select && this.#list(select).map((name) => this.#field(select, name)),
      is: this.#choice("is", ["main"]),
      context: this.#choice("context", ["search", "create"]),
      source: this.#choice("source", ["activity", "accessed"]),
      nodeType: this.#nodeType,
    };
  }

  /** Refuses a filter that would give the same result for every possible node. */
  #filter(term: Term, field: Field): Filter {
    const anyOf = term.values.map((value) => {
      const test = this.#test(value);
      const holds = expectedValueOf(field, test);
      if (holds)
        throw this.#error(value, `A node's ${field} is ${holds}. For a field of the content, write content.${field}:`);
      return test;
    });
    const filter = { field, anyOf, negated: term.negated };
    if (this.#nodeType === undefined || !excludesType(filter, this.#nodeType)) return filter;
    throw this.#error(term, `This query finds only nodes of the type ${this.#nodeType}.`);
  }

  #phrase(term: Term): readonly Phrase[] {
    const [value, another] = term.values;
    const word = value?.pieces.every(({ quoted }) => !quoted) ? textOf(value) : undefined;
    if (!value || another || word === "OR") {
      throw this.#error(term, "Only the values of one field can be alternatives, as in status:open|new.");
    }
    if (word === "AND") return [];
    // A word is found inside other words anyway, so stars around it add nothing.
    return [{ text: word?.replace(/^\*|\*$/g, "") ?? textOf(value), negated: term.negated }];
  }

  #field(where: { at: number }, name: string): Field {
    const keys = name.split(".");
    if (keys.includes("")) throw this.#error(where, `"${name}" is not the name of a field.`);
    return among(NODE_FIELDS, name) ?? (among(["content"], keys[0]) ? keys.slice(1) : keys);
  }

  #test(value: Value): Test {
    const text = textOf(value);
    if (text === "") return { is: "empty" };
    // Quoted text is masked, so that only operators outside quotes are recognised.
    const signs = value.pieces.map((piece) => (piece.quoted ? "_".repeat(piece.text.length) : piece.text)).join("");
    const comparison = COMPARISONS.find((sign) => signs.startsWith(sign));
    if (comparison === text) throw this.#error(value, `A value must follow ${comparison}.`);
    if ((comparison ? signs : signs.slice(1, -1)).includes("*")) {
      throw this.#error(
        value,
        "A star is allowed only at the start or the end of a value. Quote it to match a literal star.",
      );
    }
    if (comparison) return { is: comparison, value: text.slice(comparison.length) };
    if (signs.startsWith("*")) {
      return signs.endsWith("*") ? { is: "infix", value: text.slice(1, -1) } : { is: "suffix", value: text.slice(1) };
    }
    return signs.endsWith("*") ? { is: "prefix", value: text.slice(0, -1) } : { is: "=", value: text };
  }

  /** `path:` and `namespace:` with exact values select a place. Otherwise they filter like any other field. */
  #place(term: Term, { field, anyOf, negated }: Filter, scope: Scope | undefined): Place | undefined {
    if (field !== "path" && field !== "namespace") return undefined;
    if (negated || !anyOf.every(({ is }) => is === "=" || is === "empty")) return undefined;
    const anchors = term.values.map((value) => this.#anchor(value));
    if (field === "path") return { anchors, ...SCOPES[scope ?? "exact"] };
    return { anchors, ...SCOPES[scope === undefined || scope === "exact" ? "children" : scope], self: false };
  }

  #anchor(value: Value): string {
    try {
      return textOf(value) && parsePath(textOf(value));
    } catch (error) {
      throw this.#error(value, messageOf(error));
    }
  }

  #sorts(): readonly Sort[] {
    const items = this.#directives("sort").flatMap((value) => this.#list(value).map((item) => ({ value, item })));
    const surplus = items[SORTS_MAX];
    if (surplus) throw this.#error(surplus.value, `A query sorts by at most ${SORTS_MAX} fields.`);
    return items.map(({ value, item }) => this.#sort(value, item));
  }

  #sort(value: Value, item: string): Sort {
    const [, wrapper, wrapped, bare, direction] = /^(?:(\w+)\(([^()]+)\)|([^()]+?))(?:-(asc|desc))?$/i.exec(item) ?? [];
    const through = among(["length", "lower", "upper"], wrapper);
    const name = through ? wrapped : bare;
    if (!name)
      throw this.#error(value, "Sort by a field, or by its length(), lower() or upper(), as in sort:name-desc.");
    return { field: this.#field(value, name), through, descending: direction?.toLowerCase() === "desc" };
  }

  #limit(): number | undefined {
    const value = this.#once("limit");
    if (value && !/^[1-9]\d{0,8}$/.test(textOf(value))) throw this.#error(value, "A limit is a whole number above 0.");
    return value && Number(textOf(value));
  }

  #list(value: Value): readonly string[] {
    const items = textOf(value).split(",");
    if (items.length > LIST_ITEMS_MAX) throw this.#error(value, `A list names at most ${LIST_ITEMS_MAX} fields.`);
    return items;
  }

  #choice<Name extends string>(key: string, names: readonly Name[]): Name | undefined {
    const value = this.#once(key);
    const name = value && among(names, textOf(value));
    if (value && !name)
      throw this.#error(value, `${key}: takes ${names.join(", ")}. For a field, write content.${key}:`);
    return name;
  }

  #once(key: string): Value | undefined {
    const [value, another] = this.#directives(key);
    if (another) throw this.#error(another, `${key}: takes one value, and may be given once.`);
    return value;
  }

  #directives(key: string): readonly Value[] {
    const terms = this.#terms.filter((term) => among([key], term.key));
    const negated = terms.find((term) => term.negated);
    if (negated) throw this.#error(negated, `${key}: cannot be negated.`);
    return terms.flatMap(({ values }) => values);
  }

  #error({ at }: { at: number }, problem: string): HeddleError {
    return syntaxError(this.#text, at, problem);
  }
}

/** Throws `InvalidQuery`, with a message that points at the error. Pass `nodeType` for a typed query. */
export function parseQuery(text: string, nodeType?: string): Query {
  if (typeof text !== "string" || text.length > QUERY_LENGTH_MAX || !isStorableText(text)) {
    throw new HeddleError("InvalidQuery", `A query is text of at most ${QUERY_LENGTH_MAX} characters, without NUL.`);
  }
  return new Parser(text, nodeType).query();
}
