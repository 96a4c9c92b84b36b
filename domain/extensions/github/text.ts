const WORD_JOINER = "\u2060";
/** With its indent, this stays under the 65,536 characters that GitHub takes. */
const QUOTED_LENGTH_MAX = 24_000;

/** Reads the same, and mentions nobody, refers to no issue and opens no HTML comment, also for bots that read it raw. */
const defused = (text: string): string => text.replace(/[@#]|<(?=!)/g, `$&${WORD_JOINER}`);

export const asTitle = (text: string): string => defused(text.replace(/\s+/g, " ").slice(0, 120)).toWellFormed();

/** An indented code block, which unlike a fenced one has no end that the text could supply. */
export const quoted = (text: string): string =>
  `\n\n${defused(text).replace(/\r\n?/g, "\n").replace(/^/gm, "    ").slice(0, QUOTED_LENGTH_MAX).toWellFormed()}\n\n`;

/** Ends all that Heddle writes on GitHub, so that it can find it again. */
export const markerOf = (id: string): string => `<!-- heddle:${id} -->`;

export const isMarked = (text: string): boolean =>
  /^<!-- heddle:\w+ -->\s*$/.test(text.slice(text.lastIndexOf("\n") + 1));

/** A log may hold NUL, and a cut may split a character. The event log takes neither. */
export const storable = (text: string): string => text.replaceAll("\0", "").toWellFormed();
