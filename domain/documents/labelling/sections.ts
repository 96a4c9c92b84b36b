/** A stretch of a document that one worker reads on its own, and where it starts. */
export type Section = Readonly<{ text: string; offset: number }>;

/** Well under a second of work, which is how long a query may have to wait for a worker. */
const SECTION_LENGTH_MAX = 2_400;

/** Best first: a paragraph, a sentence that ends its line, a sentence, a line, a word. */
const BREAKS = [/\n[ \t\r]*\n/g, /\p{Ll}{4}[.!?]\r?\n/gu, /\p{Ll}{5}[.!?] /gu, /\n/g, /\s/g];

export function splitSections(text: string, lengthMax = SECTION_LENGTH_MAX): Section[] {
  const sections: Section[] = [];
  for (let offset = 0; offset < text.length; ) {
    const rest = text.slice(offset, offset + lengthMax + 1);
    const length = rest.length > lengthMax ? breakIn(rest, lengthMax) : rest.length;
    if (/\S/.test(rest.slice(0, length))) sections.push({ text: rest.slice(0, length), offset });
    offset += length;
  }
  return sections;
}

function breakIn(text: string, lengthMax: number): number {
  const half = lengthMax / 2;
  for (const pattern of BREAKS) {
    const last = [...text.slice(half).matchAll(pattern)].at(-1);
    if (last) return half + last.index + last[0].length;
  }
  const splitsPair = (text.codePointAt(lengthMax - 1) ?? 0) > 0xffff;
  return lengthMax - (splitsPair ? 1 : 0);
}
