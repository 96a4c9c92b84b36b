import type { Span } from "../document/labels.ts";
import type { EntityKind } from "./spans.ts";
import { fold } from "./words.ts";

/** A place in a text that names someone or something. */
export type Named = Readonly<{ kind: EntityKind; span: Span }>;

/** All mentions of one person, organisation or address, in order, under the fullest of their forms. */
export type Entity<Mention> = Readonly<{ name: string; mentions: Mention[] }>;

const TITLE =
  /^(?:(?:mr|mrs|ms|miss|mx|dr|prof|professor|sir|dame|herrn?|frau|mme|mlle|madame|monsieur|docteur|maître|dipl|mag|ing|med|dent)(?:\.[\s-]*|\s+))+(?=\p{L})/iu;
/** The letters of degrees and professional bodies, which follow a name. */
const LETTERS =
  /(?:,? (?:[AF]CII|[AF]CILA|[AFM]RICS|[FM]RC(?:S|P|GP|VS)|FCA|[AF]CCA|MBBS|MBChB|[BM]Sc|PhD|MBA|MD|DDS|DVM|RN|CPA|CPCU|LL\.?[BM]|[KQ]C|[MOC]BE|Esq)\.?)+$/;
const LEGAL_FORM = /^(?:the|ltd|limited|plc|llp|llc|inc|corp|co|gmbh|mbh|ag|kg|se|ohg|gbr|sa|sas|sarl|and|und|et)$/;
/** A short form is compared with this many fuller ones at most, which keeps a list of namesakes linear. */
const CANDIDATES_MAX = 50;

/** The text of a mention on one line, and a person's without titles. */
export function nameAt(text: string, { kind, span }: Named): string {
  const written = text.slice(...span).replaceAll("\u00ad", "");
  const joined = kind === "address" ? written.replace(/,?[ \t\r]*\n[\s>]*/g, ", ") : written.replace(/\n[> ]+/g, " ");
  const name = joined.replace(/\s+/g, " ").replace(/^[,;:|\s]+|[,;:|\s]+$/g, "");
  return kind === "person"
    ? name
        .replace(TITLE, "")
        .replace(LETTERS, "")
        .replace(/['’]s?$/, "")
    : name;
}

const TITLE_LENGTH_MAX = 40;

/** The titles in a person's mention or just before it, such as `frau` and `dr`. */
export function titlesAt(text: string, [start, end]: Span): readonly string[] {
  const from = Math.max(0, start - TITLE_LENGTH_MAX);
  for (const { index } of text.slice(from, start + 1).matchAll(/(?<!\p{L})\p{L}/gu)) {
    const [titles] = TITLE.exec(text.slice(from + index, end)) ?? [];
    if (titles && from + index + titles.length >= start)
      return (
        fold(titles)
          .replace("herrn", "herr")
          .match(/\p{L}+/gu) ?? []
      );
  }
  return [];
}

function partsOf(name: string, kind: EntityKind): string[] {
  const parts =
    fold(name.normalize().replace(/[äöü]/gi, "$&e"))
      .replaceAll("ß", "ss")
      .match(/[\p{L}\d]+/gu) ?? [];
  const distinctive = kind === "organisation" ? parts.filter((part) => !LEGAL_FORM.test(part)) : parts;
  return distinctive.length > 0 ? distinctive : parts;
}

/** `Doe`, `J. Doe`, `DOE, Jane` and the genitive `Does` are all short for `Jane Doe`. */
function isShortFor(short: readonly string[], full: readonly string[], kind: EntityKind): boolean {
  const same = (part: string, other: string) =>
    part === other || (kind === "person" && (part === other[0] || part === `${other}s`)) || isMisread(part, other);
  const free = [...full];
  const covered = short
    .toSorted((a, b) => b.length - a.length)
    .every((part) => {
      const index = free.findIndex((other) => same(part, other));
      return index >= 0 && free.splice(index, 1);
    });
  // "Acme" is short for "Acme Tools", but "Leeds University" is not for "Bank of Leeds University Branch".
  return covered && (kind !== "organisation" || same(short[0] ?? "", full[0] ?? ""));
}

/** Whether two words differ only in letters that OCR confuses. */
const isMisread = (a: string, b: string): boolean => {
  const blur = (part: string) => part.replace(/[il1]/g, "l").replace(/0/g, "o").replace(/rn/g, "m");
  return a.length > 3 && blur(a) === blur(b);
};

export function mergeMentions<Mention extends Named>(
  text: string,
  mentions: readonly Mention[],
  kind: EntityKind,
): Entity<Mention>[] {
  const byName = new Map<string, Mention[]>();
  for (const mention of mentions) {
    if (mention.kind === kind) append(byName, nameAt(text, mention), mention);
  }
  const forms = [...byName].map(([name, own]) => {
    const parts = partsOf(name, kind);
    // Between equally full forms, the natural order and spelling win over `SURNAME, Given`.
    const oddity = kind === "person" ? Number(name.includes(",")) + Number(/\p{Lu}{3}/u.test(name)) : -name.length;
    return {
      name,
      mentions: own,
      parts,
      fullness: parts.join("").length,
      oddity: oddity + Number(!/\p{Ll}/u.test(name)),
    };
  });
  forms.sort((a, b) => b.fullness - a.fullness || a.oddity - b.oddity);

  const entities: typeof forms = [];
  const byPart = new Map<string, typeof forms>();
  for (const form of forms.filter(({ parts }) => parts.length > 0)) {
    const keys = form.parts.flatMap((part) => [part, part.replace(/s$/, "")]);
    const candidates = new Set(keys.flatMap((key) => byPart.get(key)?.slice(-CANDIDATES_MAX) ?? []));
    const fuller = [...candidates].filter((entity) => isShortFor(form.parts, entity.parts, kind));
    if (fuller.length === 0) {
      entities.push(form);
      for (const part of new Set(form.parts)) append(byPart, part, form);
      continue;
    }
    // A surname that several share most likely means the one who is named most, and then the one named first.
    const start = (entity: typeof form) => entity.mentions[0]?.span[0] ?? 0;
    const [owner] = fuller.sort((a, b) => b.mentions.length - a.mentions.length || start(a) - start(b));
    for (const mention of form.mentions) owner?.mentions.push(mention);
  }
  return entities
    .map(({ name, mentions: own }) => ({ name, mentions: own.sort((a, b) => a.span[0] - b.span[0]) }))
    .sort((a, b) => (a.mentions[0]?.span[0] ?? 0) - (b.mentions[0]?.span[0] ?? 0));
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
