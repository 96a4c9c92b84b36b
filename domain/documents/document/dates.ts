/**
 * A document's date. `source` is `document` if its text states the day, as a mail's Date line does. Otherwise the day
 * is that of its first ingest, in UTC.
 */
export type DocumentDate = Readonly<{ day: string; source: "document" | "ingestion" }>;

/** How the months' names start, in English, German and French. */
export const MONTHS = "j[aä]n f[eé][bv] m[aä]r a[pv]r ma[iy] jui?n jui?l a[uo][gû] sep o[ck]t nov d[eé][cz]"
  .split(" ")
  .map((start) => new RegExp(`^${start}`, "i"));

/** Dates with slashes are ignored, because 03/04 means March to some writers and April to others. */
const DAYS = [
  /(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/u,
  /(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/u,
  /(?<day>\d\d?)(?:\.|st|nd|rd|th|er)? (?<month>\p{L}{3,9})\.?,? (?<year>\d{4})/u,
  /(?<month>\p{L}{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/u,
];

/**
 * A date counts if it has a label, as in a mail's header, or if its line holds at most a town besides, as in a letter.
 */
const LABEL = /^(?:date|datum) ?:\s*(?:\p{L}+,? )?$/iu;
const TOWN = /^(?:\p{Lu}[\p{L} .-]{1,30}, (?:den |le )?)?$/u;

function dayIn(line: string): string | undefined {
  for (const pattern of DAYS) {
    const match = pattern.exec(line);
    const { year, month = "", day = "" } = match?.groups ?? {};
    if (!match) continue;
    const before = line.slice(0, match.index);
    if (!LABEL.test(before) && !(TOWN.test(before) && line.endsWith(match[0]))) continue;
    const number = Number(month) || MONTHS.findIndex((name) => name.test(month)) + 1;
    const iso = `${year}-${String(number).padStart(2, "0")}-${day.padStart(2, "0")}`;
    if (new Date(iso).toJSON()?.startsWith(iso)) return iso;
  }
  return undefined;
}

/** The date in the opening of a mail or letter. It is taken as written, without converting the time zone. */
export const ownDayOf = (opening: string): string | undefined =>
  opening
    .split("\n")
    .map((line) => dayIn(line.trim()))
    .find(Boolean);
