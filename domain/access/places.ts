// A file's place is its collection followed by its path in the container. An attachment lies below its parent's place.

const spelled = (segment: string): string => (/^\.{0,2}$/.test(segment) ? `(${segment})` : segment);

/**
 * How a file's path or an attachment's name is written in a place: as composed Unicode, like any path. Archives and
 * blob stores allow segments that are empty, "." or "..", and these are put in brackets.
 */
export const placeName = (name: string): string =>
  name
    .replace(/[\0\p{Surrogate}]/gu, "\ufffd")
    .normalize()
    .split("/")
    .map(spelled)
    .join("/");
