import { foldedText } from "../document/words.ts";

// Other ways to spell a word. They are generated from the query, so that the index needs no entry for them.

const DIGRAPHS: Readonly<Record<string, string>> = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa" };

/** The "ue" of "Quelle" or "Bauer" stands for no umlaut. */
const DIGRAPH = /(?<=a|o|(?<![qae])u)e/g;
const DIGRAPHS_MAX = 3;
/** "due" is no spelling of "du". */
const RESTORED_LENGTH_MIN = 3;

/** Letters that sound alike in English, German or French names. */
const SOUNDS = `ei,ai,ey,ay i,y,j,ie k,c,ck,ch,q z,tz,ts,s,c t,d,dt,th b,p f,ph,v,pf v,w ss,sz sch,sh,ch,sz x,ks,chs
  e,ae,a,eh a,ah o,oe,oh,au,eau u,ue,uh,ou eu,oi,oy er,r mp,m`
  .split(/\s+/)
  .map((group) => group.split(","));

const ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];

const others = (word: string, spellings: readonly string[]): readonly string[] =>
  [...new Set(spellings)].filter((spelling) => spelling !== word);

const spliced = (word: string, at: number, length: number, letters: string): string =>
  word.slice(0, at) + letters + word.slice(at + length);

const placesIn = (word: string): readonly number[] => Array.from({ length: word.length + 1 }, (_, at) => at);

/** The folded spellings of a written word with its umlauts spelt out, or with those that are spelt out restored. */
export function respellings(written: string): readonly string[] {
  const word = foldedText(written);
  const lower = written.normalize().toLowerCase();
  const speltOut = foldedText(lower.replace(/[äöüøå]/g, (letter) => DIGRAPHS[letter] ?? letter));
  if (speltOut !== word) return [speltOut];
  // Each digraph may or may not be an umlaut, as in "Michael Mueller". The last is removed first, to keep the offsets.
  const restored = [word];
  for (const { index } of [...word.matchAll(DIGRAPH)].slice(0, DIGRAPHS_MAX).reverse()) {
    restored.push(...restored.map((spelling) => spliced(spelling, index, 1, "")));
  }
  return others(word, restored).filter(({ length }) => length >= RESTORED_LENGTH_MIN);
}

const withOneSoundChanged = (word: string): readonly string[] =>
  placesIn(word).flatMap((at) => [
    ...(at > 0
      ? [word[at] === word[at - 1] ? spliced(word, at, 1, "") : spliced(word, at, 0, word.charAt(at - 1))]
      : []),
    ...SOUNDS.flatMap((group) =>
      group
        .filter((sound) => word.startsWith(sound, at))
        .flatMap((sound) => group.map((other) => spliced(word, at, sound.length, other))),
    ),
  ]);

/** The spellings in which a sound is written another way or a letter is doubled, up to `changes` times. */
export function soundAlikes(word: string, changes: 1 | 2): readonly string[] {
  const once = others(word, withOneSoundChanged(word));
  return changes === 1 ? once : others(word, [...once, ...once.flatMap(withOneSoundChanged)]);
}

/** The spellings in which one letter is missing, added, wrong, or swapped with the next. */
export const typos = (word: string): readonly string[] =>
  others(
    word,
    placesIn(word).flatMap((at) => [
      spliced(word, at, 1, ""),
      spliced(word, at, 2, word.charAt(at + 1) + word.charAt(at)),
      ...ALPHABET.flatMap((letter) => [spliced(word, at, 0, letter), spliced(word, at, 1, letter)]),
    ]),
  );
