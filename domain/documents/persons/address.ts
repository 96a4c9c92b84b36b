import { spelling } from "./name.ts";

const ADDRESS_LENGTH_MAX = 200;
const POSTCODE = /\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|(?<=\S[ ,-]+)(?:\d{5}\b|\d{4}(?= \p{Lu}))/u;
const FLAT = /\b(?:flat|apartment|apt|unit|suite|whg|wohnung|app|appt|appartement|bât|étage)\.? ?\w+/giu;

/** The words that are often shortened or left out. */
const STREET_TYPE =
  /(?:strasse|str)\b|\b(?:street|st|road|rd|lane|ln|avenu|ave|av|drive|dr|close|cl|crescent|cres|boulevard|bd|bld|ru|place|pl|chemin|ch|saint|de|du|des|la|le)\b/g;

/**
 * An address is its house number and street, with either the postcode or the town. A street alone has no key, since
 * many towns have a High Street.
 */
export function addressKeys(address: string): readonly string[] {
  const whole = address.slice(0, ADDRESS_LENGTH_MAX).replace(FLAT, "");
  const [postcode = ""] = POSTCODE.exec(whole) ?? [];
  const parts = whole
    .replace(POSTCODE, ",")
    .replace(/^([\s,]*\d+\w?),/, "$1")
    .split(/,| in | à /)
    .map(spelling)
    .filter((part) => part.length > 1);
  const place = parts.findIndex((part) => /\d/.test(part));
  const written = parts[place] ?? "";
  const [number] = /\d+(?: ?(?:[a-z]|bis|ter)\b)?/.exec(written) ?? [];
  if (!number) return [];
  const street = `${number}/${written.replace(number, "").replace(STREET_TYPE, "")}`.replaceAll(" ", "");
  const town = parts[place + 1]?.replace(STREET_TYPE, "").trim().split(" ")[0];
  return [postcode.replace(" ", ""), town].flatMap((locality) => (locality ? [`${street}/${locality}`] : []));
}
