import { compoundPattern, pieceGrams } from "../../domain/documents/search/compounds.ts";
import type { Form } from "../../domain/documents/search/forms.ts";
import type { Bind } from "../kernel/query-fields.ts";
import { hashedTerms } from "./terms.ts";

/**
 * SQL for the rows that have every word of a query in some form. `indexed` is a condition that the word index can
 * answer. `closeness` is that of the row's worst word, and 0 if it lacks one.
 */
export function matchingLoosely(query: string, forms: readonly Form[], bind: Bind) {
  if (forms.length === 0) return { indexed: "false", closeness: "0" };
  const hasTerms = (terms: readonly string[]) => `terms @> ${bind(hashedTerms(terms))}::int[]`;
  const whole = (text: string) => ({ indexed: hasTerms([text]), holds: `strpos(words, ${bind(` ${text} `)}) > 0` });
  const piece = (text: string) => {
    const indexed = hasTerms(pieceGrams(text));
    return { indexed, holds: `${indexed} and words ~ ${bind(compoundPattern(text))}` };
  };
  const words = Array.from(new Set(query.split(" ")), (word) => [
    { closeness: 1, ...whole(word) },
    ...forms
      .filter((form) => form.word === word)
      .sort((a, b) => b.closeness - a.closeness)
      .map(({ kind, text, closeness }) => ({ closeness, ...(kind === "piece" ? piece(text) : whole(text)) })),
  ]);
  const closest = words.map(
    (ways) => `case ${ways.map(({ holds, closeness }) => `when ${holds} then ${closeness}`).join(" ")} else 0 end`,
  );
  return {
    indexed: words.map((ways) => `(${ways.map(({ indexed }) => indexed).join(" or ")})`).join(" and "),
    closeness: `least(${closest.join()})`,
  };
}
