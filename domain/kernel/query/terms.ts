import { HeddleError } from "../errors.ts";

/** Quoted text is literal: `*`, `|` and comparison operators have no special meaning in it. */
export type Piece = Readonly<{ text: string; quoted: boolean }>;

/** One alternative of a term's value, and where in the query it starts. */
export type Value = Readonly<{ at: number; pieces: readonly Piece[] }>;

/** `-key:a|b`. A bare word has no key. */
export type Term = Readonly<{ at: number; negated: boolean; key: string | undefined; values: readonly Value[] }>;

export const textOf = ({ pieces }: Value): string => pieces.map(({ text }) => text).join("");

/** Makes any text safe to use as a value or a search phrase in a query. */
export const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

const SHOWN_AROUND = 40;

export function syntaxError(query: string, at: number, problem: string): HeddleError {
  const start = Math.max(0, at - SHOWN_AROUND);
  const excerpt = query.slice(start, at + SHOWN_AROUND).replace(/\s/g, " ");
  return new HeddleError(
    "InvalidQuery",
    `${problem} (at character ${at + 1})\n  ${excerpt}\n  ${" ".repeat(at - start)}^`,
  );
}

const SPACE = /\s*/y;
const KEY = /([^\s:"|()]+):/y;
const QUOTED = /"((?:[^"\\]|\\[\s\S])*)"/y;
/** Outside a group, brackets are ordinary characters, as in `sort:lower(name)`. */
const PLAIN = /[^\s"|]+/y;
const PLAIN_IN_GROUP = /[^\s"|()]+/y;
const OR = /\s*\|\s*|\s+OR(?:\s+|(?=\)))/iy;

class Scanner {
  readonly #query: string;
  #at = 0;

  constructor(query: string) {
    this.#query = query;
  }

  *terms(): Generator<Term> {
    for (this.#take(SPACE); this.#at < this.#query.length; this.#take(SPACE)) {
      const at = this.#at;
      const negated = this.#take(/-(?=\S)/y) !== undefined;
      if (this.#sees(/:/y)) throw this.#error("A field's name must come before the colon.");
      if (this.#sees(/\(/y)) throw this.#error("Brackets hold the values of one field, as in status:(open OR new).");
      const key = this.#take(KEY);
      const values = this.#sees(/\(/y) ? this.#group() : this.#alternatives();
      if (this.#sees(/\S/y)) throw this.#error("A space must follow the closing bracket.");
      yield { at, negated, key, values };
    }
  }

  #alternatives(): readonly Value[] {
    const values = [this.#value(PLAIN)];
    while (this.#take(/\|/y)) values.push(this.#value(PLAIN));
    return values.length > 1 ? this.#filled(values) : values;
  }

  #group(): readonly Value[] {
    this.#take(/\(\s*/y);
    const values = [this.#value(PLAIN_IN_GROUP)];
    while (this.#take(OR)) values.push(this.#value(PLAIN_IN_GROUP));
    this.#take(SPACE);
    if (!this.#take(/\)/y)) throw this.#error("OR or a closing bracket must come here.");
    return this.#filled(values);
  }

  #filled(values: readonly Value[]): readonly Value[] {
    const missing = values.find(({ pieces }) => pieces.length === 0);
    if (missing) throw syntaxError(this.#query, missing.at, 'A value is missing. Write "" for an empty one.');
    return values;
  }

  #value(plain: RegExp): Value {
    const at = this.#at;
    const pieces: Piece[] = [];
    for (;;) {
      const quoted = this.#sees(/"/y);
      const text = this.#take(quoted ? QUOTED : plain);
      if (text === undefined && quoted) throw this.#error("This quotation mark is never closed.");
      if (text === undefined) return { at, pieces };
      pieces.push({ text: quoted ? text.replace(/\\(["\\])/g, "$1") : text, quoted });
    }
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#query);
  }

  /** Advances past a match, and returns its first group or else the whole match. */
  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#query);
    if (match) this.#at = pattern.lastIndex;
    return match?.[1] ?? match?.[0];
  }

  #error(problem: string): HeddleError {
    return syntaxError(this.#query, this.#at, problem);
  }
}

export const termsOf = (query: string): readonly Term[] => [...new Scanner(query).terms()];
