import type { Labels } from "../../../domain/documents/document/labels.ts";
import { mergeMentions } from "../../../domain/documents/labelling/merging.ts";

const KINDS = { "«": "person", "{": "organisation", "[": "address" } as const;
const MARK = /([«{[])([^»}\]]+)./g;

export const unmarked = (marked: string): string => marked.replace(MARK, "$2");

/** The labels of a model that finds just the marked `«persons»`, `{organisations}` and `[addresses]`. */
export function labelsOf(marked: string): Labels {
  const mentions = [...marked.matchAll(MARK)].map(({ 1: mark, 2: name, index }, before) => ({
    kind: KINDS[mark],
    span: [index - 2 * before, index - 2 * before + name.length] as const,
  }));
  const found = (kind) =>
    mergeMentions(unmarked(marked), mentions, kind).map(({ name, mentions }) => ({
      name,
      spans: mentions.map(({ span }) => span),
      confidence: 0.9,
    }));
  return {
    model: "marks",
    messageType: null,
    persons: found("person").map((one) => ({ ...one, role: "mentioned", roleConfidence: 0.9 })),
    organisations: found("organisation"),
    addresses: found("address").map(({ name, ...one }) => ({ ...one, text: name, kind: "home" })),
  };
}
