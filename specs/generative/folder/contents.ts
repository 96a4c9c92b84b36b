import { hash } from "node:crypto";
import { mailOf, zipOf } from "../../documents/support/documents.ts";

/** `word` occurs in this content's text and in no other. An archive has no word. */
export type Content = { label: string; word?: string; bytes: Buffer; sha256: string; inside: Record<string, Content> };

const content = (label: string, word: string | undefined, bytes: Buffer, inside = {}): Content => ({
  label,
  word,
  bytes,
  sha256: hash("sha256", bytes),
  inside,
});

const text = (word: string) => content(word, word, Buffer.from(`This note is about the ${word}.`));

function mail(word: string, inside: Record<string, Content>): Content {
  const attachments = Object.entries(inside).map(([name, { bytes }]) => ({ name, bytes }));
  return content(`mail-${word}`, word, mailOf({ text: `This mail is about the ${word}.`, attachments }), inside);
}

function archive(label: string, inside: Record<string, Content>): Content {
  const entries = Object.entries(inside).map(([name, { bytes }]) => [name, bytes]);
  return content(label, undefined, zipOf(Object.fromEntries(entries)), inside);
}

const [aardvark, buffalo, cheetah, dolphin, echidna] = ["aardvark", "buffalo", "cheetah", "dolphin", "echidna"].map(
  text,
);
const flamingo = mail("flamingo", { "one.txt": aardvark, "two.txt": buffalo });
const gazelle = mail("gazelle", { "one.txt": buffalo });
const hedgehog = mail("hedgehog", { "forwarded.eml": flamingo, "two.txt": cheetah });
const iguana = mail("iguana", { "one.txt": dolphin, "again.txt": dolphin });

/** There are few contents and they share parts, so the same bytes often recur in files, versions and attachments. */
export const CONTENTS = [
  ...[aardvark, buffalo, cheetah, dolphin, echidna, flamingo, gazelle, hedgehog, iguana],
  archive("zip-flat", { "one.txt": cheetah, "in/two.txt": echidna }),
  archive("zip-deep", { "forwarded.eml": gazelle, "one.txt": aardvark }),
];
