const WORD_JOINER = "\u2060";
/** With its indent, this stays under the 65,536 characters that GitHub takes. */
const QUOTED_LENGTH_MAX = 24_000;

/**
 * Adds invisible characters so that the text cannot mention a user, link an issue or open an HTML comment, even for
 * bots that read the raw text.
 */
const defused = (text: string): string => text.replace(/[@#]|<(?=!)/g, `$&${WORD_JOINER}`);

export const asTitle = (text: string): string => defused(text.replace(/\s+/g, " ").slice(0, 120)).toWellFormed();

/** Uses an indented code block, because the quoted text could close a fenced one. */
export const quoted = (text: string): string =>
  `\n\n${defused(text).replace(/\r\n?/g, "\n").replace(/^/gm, "    ").slice(0, QUOTED_LENGTH_MAX).toWellFormed()}\n\n`;

/** Heddle ends everything that it posts with this marker, so that it can find the post again. */
export const markerOf = (id: string): string => `<!-- heddle:${id} -->`;

export const isMarked = (text: string): boolean =>
  /^<!-- heddle:\w+ -->\s*$/.test(text.slice(text.lastIndexOf("\n") + 1));

/** The event log rejects NUL, which logs can contain, and lone surrogates, which truncation can leave. */
export const storable = (text: string): string => text.replaceAll("\0", "").toWellFormed();
