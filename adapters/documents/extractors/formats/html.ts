import { compile, type FormatCallback } from "html-to-text";
import type { Content, Source } from "../reader.ts";
import { decode } from "./text.ts";

/** Tables mostly lay out a page, so a row is a line and its cells follow one another, without padding. */
const cell: FormatCallback = (element, walk, builder) => {
  if (element.parent?.children.find((sibling) => sibling.type === "tag") !== element) builder.addLiteral("\t");
  walk(element.children, builder);
};

const each = (selectors: string, format: string, options = {}) =>
  selectors.split(" ").map((selector) => ({ selector, format, options }));

export const htmlToText = compile({
  wordwrap: false,
  baseElements: { selectors: [] },
  limits: { maxInputLength: Number.POSITIVE_INFINITY },
  formatters: { cell },
  selectors: [
    ...each("h1 h2 h3 h4 h5 h6 table blockquote", "paragraph"),
    ...each("title tr caption dt dd address figcaption option", "block", {
      leadingLineBreaks: 1,
      trailingLineBreaks: 1,
    }),
    ...each("td th", "cell"),
    ...each("a", "inline"),
    ...each("img template hr", "skip"),
  ],
});

export const read = ({ bytes }: Source): Content => ({ body: htmlToText(decode(bytes)) });
