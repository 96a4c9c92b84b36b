import { boostsFor, type Clue, cluesIn, cluesOfForms } from "../../../domain/documents/search/clues.ts";
import {
  type Form,
  isKeywords,
  looseWordsIn,
  nearNames,
  nearWords,
  regularForms,
} from "../../../domain/documents/search/forms.ts";
import { postingsOf } from "../../../projections/documents/postings.ts";
import type { WordEvidence } from "../../../projections/documents/search.ts";
import type { Scope } from "../../../projections/documents/search-scope.ts";
import { namesAmong, wordsAmong } from "../../../projections/documents/spellings.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";

/** More misspellings of one word than this say little, and each costs a lookup. */
const MISSPELLINGS_MAX = 8;

const closestOf = (forms: readonly Form[], found: ReadonlySet<string>): readonly Form[] =>
  forms
    .filter(({ text }) => found.has(text))
    .sort((a, b) => b.closeness - a.closeness)
    .slice(0, MISSPELLINGS_MAX);

const textsOf = (forms: readonly Form[]): readonly string[] => forms.map(({ text }) => text);

/** Looks for a query's rare words and codes, and for the other forms of its words, in what the caller can read. */
export async function wordEvidenceFor(sql: Sql, scopes: readonly Scope[], query: string): Promise<WordEvidence> {
  const among = async (lookUp: typeof namesAmong, spellings: readonly string[]) =>
    new Set((await Promise.all(scopes.map((scope) => lookUp(sql, scope, spellings)))).flat());
  const [exact, loose] = [cluesIn(query), looseWordsIn(query)];
  const near = loose.map(nearNames);
  const names = await among(namesAmong, [...loose.flatMap(({ spellings }) => spellings), ...textsOf(near.flat())]);
  const possible = [...loose.flatMap(regularForms), ...near.flatMap((forms) => closestOf(forms, names))];
  const clues = [...exact, ...cluesOfForms(possible, exact)];

  const seen = await Promise.all(scopes.map((scope) => postingsOf(sql, scope, clues)));
  const [postings, common] = [seen.flatMap((one) => one.postings), new Set(seen.flatMap((one) => one.common))];
  const held = new Set([...postings.map(({ clue }) => clue), ...common]);
  const heldClues = clues.filter((_, at) => held.has(at));
  const heldOf = (word: string) => heldClues.filter(({ form, text }) => (form?.word ?? text) === word);

  // "Brand" is no misspelling of "Brandt" where it occurs as an ordinary word. A name's variants follow the name.
  const mayBeMisspelt = (word: string) =>
    heldOf(word)
      .filter(({ form }) => !form || form.kind === "respelt")
      .every(({ text }) => isKeywords(query) && names.has(text));
  const counts = ({ form }: Clue) => form?.kind !== "misspelt" || mayBeMisspelt(form.word);

  const unknown = isKeywords(query) ? loose.filter(({ word }) => heldOf(word).length === 0).map(nearWords) : [];
  const words = await among(wordsAmong, textsOf(unknown.flat()));

  const counted = postings.filter(({ clue }) => clues[clue] && counts(clues[clue]));
  const boosts = boostsFor(clues, counted, common, seen[0]?.documents ?? 0);
  return {
    boosts,
    looseBonusMax: boosts.reduce((most, { looseBonus }) => Math.max(most, looseBonus), 0),
    forms: [
      ...heldClues.filter(counts).flatMap(({ form }) => form ?? []),
      ...unknown.flatMap((forms) => closestOf(forms, words)),
    ],
  };
}
