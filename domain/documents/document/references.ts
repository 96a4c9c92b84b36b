/** Far more than a real document cites. */
const REFERENCES_MAX = 10_000;
const ID_LENGTH_MAX = 200;

/** The distinct ids in a text that have the shape of a document's id, in order. */
export function referencesIn(text: string, pattern: string): readonly string[] {
  const ids = new Set<string>();
  for (const [id] of text.matchAll(new RegExp(`(?<![\\p{L}\\p{N}])(?:${pattern})(?![\\p{L}\\p{N}])`, "gu"))) {
    if (id !== "" && id.length <= ID_LENGTH_MAX && ids.add(id).size === REFERENCES_MAX) break;
  }
  return [...ids];
}

/** The id by which a file can be referred to: its name without folder and extension. */
export const stemOf = (file: string): string =>
  file
    .slice(file.lastIndexOf("/") + 1)
    .replace(/\.\p{L}[\p{L}\p{N}]{0,7}$/u, "")
    .slice(0, ID_LENGTH_MAX + 1);

/** The type of job that looks for a cited file. */
export const DISCOVERY_JOB = "heddle.discover";
