import { HeddleError } from "../../kernel/errors.ts";

const LANGUAGES = ["en", "de", "fr"] as const;
export type Language = (typeof LANGUAGES)[number];

/** An example as it is written, before its blanks are filled. docs/models.md describes the format. */
export type Template = Readonly<{
  /** The file and line, for error messages. */
  source: string;
  language: Language;
  messageType: string | undefined;
  /** The phrase that surrounds the body, such as a letter's heading and signature. */
  frame: string | undefined;
  /** The persons whom `{1}` and `{2}` stand for. */
  parties: readonly string[];
  body: string;
}>;

export const exampleError = (source: string, problem: string) =>
  new HeddleError("InvalidArgument", `${source}: ${problem}.`);

/** Normalises text like a document's: composed Unicode, plain spaces, and no trailing spaces. */
const tidied = (text: string): string =>
  text
    .normalize()
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/[ \t]+$/gm, "");

/** Each block starts with a line `=== LANGUAGE WORD…`. Lines that start with `#` before the first are comments. */
function blocksOf(text: string, file: string) {
  const [preamble = "", ...blocks] = tidied(text).split(/^(?:=== |[ \t]*===[ \t]*(?=(?:en|de|fr|any)\b))/im);
  if (/^[^#\n]/m.test(preamble)) throw exampleError(file, 'it must start with a line such as "=== en"');
  let line = preamble.split("\n").length;
  return blocks.map((block) => {
    const source = `${file}, line ${line}`;
    const [header = "", ...lines] = block.split("\n");
    line += lines.length;
    const [code = "", ...words] = header.trim().split(/\s+/);
    return { source, code: code.toLowerCase(), words, body: lines.join("\n").trim() };
  });
}

function languageOf(code: string, source: string): Language {
  const language = LANGUAGES.find((known) => known === code);
  if (!language) throw exampleError(source, `the language must be one of ${LANGUAGES.join(", ")}`);
  return language;
}

const partsOf = (body: string, separator: RegExp): string[] => body.split(separator).filter((part) => part.trim());

/** Splits phrases, or the examples of one label, at `---` lines. Without such lines, each line is one alternative. */
export const alternativesIn = (text: string): string[] => {
  const body = tidied(text);
  return partsOf(body, /^---$/m.test(body) ? /(?:^|\n)---(?:\n|$)/ : /\n/);
};

export const parseExamples = (text: string, file: string): Template[] =>
  blocksOf(text, file).flatMap(({ source, code, words: [kind = "", frame, ...parties], body }) => {
    const messageType = kind.replace(/^lines(?::|$)/, "");
    return (messageType === kind ? [body] : partsOf(body, /\n/)).map((each) => ({
      source,
      language: languageOf(code, source),
      messageType: messageType || undefined,
      frame,
      parties,
      body: each,
    }));
  });

/** The alternatives of each phrase, under the key `LANGUAGE NAME`. */
export const parsePhrases = (text: string, file: string): [key: string, alternatives: string[]][] =>
  blocksOf(text, file).flatMap(({ source, code, words: names, body }) => {
    const alternatives = alternativesIn(body);
    const languages = code === "any" ? LANGUAGES : [languageOf(code, source)];
    return languages.flatMap((language) =>
      names.map((name): [string, string[]] => [`${language} ${name}`, alternatives]),
    );
  });
