import { foldedText } from "../document/words.ts";

/** A person's name, in the form in which names are compared. */
export type Name = Readonly<{
  /** Whole names or initials, in order. A double name keeps its hyphen. */
  given: readonly string[];
  surname: string;
}>;

const NAME_LENGTH_MAX = 100;
const TITLE =
  /^(?:mrs?|ms|miss|mx|master|dr|prof|professor|sir|dame|herrn?|frau|mme|mlle|madame|monsieur|docteur|maitre|me|dipl|ing|mag|med|dent|rer|nat|dipl-\w+)$/;
const SUFFIX = /^(?:jn?r|sn?r|junior|senior|sen|fils|pere|ii|iii|md|phd|bsc|msc|esq)$/;
const PARTICLE = /^(?:von|van|vom|zu|zur|der|den|de|du|des|la|le|di|da)$/;
const BIRTH_NAME = /[\s,(]+(?:geb\.|geborene|née|nee|épouse)\s.*/iu;

/** Müller, Mueller and MULLER are one spelling, and so are O'Neill and ONeill. */
export const spelling = (text: string): string => foldedText(text.replace(/['’]/g, "")).replace(/(?<=[aou])e/g, "");

const wordsIn = (text: string) =>
  (text.match(/[\p{L}\p{M}'’]+(?:\.?-[\p{L}\p{M}'’]+)*/gu) ?? [])
    .map((written) => ({ written, plain: foldedText(written).replaceAll(" ", "-") }))
    .filter(({ plain }, place) => !TITLE.test(plain) && !(place > 0 && SUFFIX.test(plain)))
    .filter(({ plain }, place, all) => !PARTICLE.test(plain) || place === all.length - 1)
    .map(({ written }) => ({
      word: written
        .split("-")
        .map((part) => spelling(part).replaceAll(" ", ""))
        .join("-"),
      isCapitals: /^[\p{Lu}'’-]{3,}$/u.test(written),
    }));

/** Reads `Jane A. Doe`, `Doe, Jane` and `DOE Jane`. Returns undefined if only titles are left. */
export function parseName(written: string): Name | undefined {
  const whole = written.slice(0, NAME_LENGTH_MAX).replace(BIRTH_NAME, "");
  const [first = [], afterComma = []] = whole.split(",").map(wordsIn);
  // What follows a whole name and a comma in capitals is a qualification, as in "Jane Doe, FRCS".
  const isQualified = first.length > 1 && !first[0]?.isCapitals && afterComma.every(({ isCapitals }) => isCapitals);
  const isInverted = afterComma.length > 0 && !isQualified;
  const capitals = first.filter(({ isCapitals }) => isCapitals);
  const family = isInverted
    ? first
    : capitals.length > 0 && capitals.length < first.length
      ? capitals
      : first.slice(-1);
  const given = isInverted ? afterComma : first.filter((word) => !family.includes(word));
  const surname = family.at(-1)?.word;
  return surname ? { given: given.map(({ word }) => word), surname } : undefined;
}

export const isInitial = (given: string): boolean => /^.(?:-.)*$/u.test(given);

/** The given name that each usual short form stands for. */
const SHORT_FORMS = new Map(
  `andrew,andy anthony,tony benjamin,ben catherine,cathy christopher,chris daniel,dan david,dave deborah,debbie elizabeth,liz,beth
  james,jim,jimmy,jamie jennifer,jenny,jen jonathan,jon kenneth,ken margaret,maggie,peggy matthew,matt michael,mike,mick
  nicholas,nick patricia,trish peter,pete rebecca,becky richard,rick,dick robert,rob,bob stephen,steve susan,sue thomas,tom
  timothy,tim victoria,vicky william,will,bill`
    .split(/\s+/)
    .flatMap((group) => {
      const [full = "", ...short] = group.split(",").map(spelling);
      return short.map((form) => [form, full] as const);
    }),
);

/** Whether two given names may be one. `J.` may be Jean or Jean-Pierre, but Jean is not Jean-Pierre. */
function mayBeSame(one: string, other: string): boolean {
  if (!isInitial(one) && !isInitial(other)) return (SHORT_FORMS.get(one) ?? one) === (SHORT_FORMS.get(other) ?? other);
  const parts = other.split("-");
  return one.split("-").every((part, place) => part[0] === (parts[place] ?? part)[0]);
}

/** The fuller of two lists of given names, name by name, or undefined if they contradict each other. */
export function fullerGiven(one: readonly string[], other: readonly string[]): readonly string[] | undefined {
  if (one.length < other.length) return fullerGiven(other, one);
  if (!other.every((name, place) => mayBeSame(name, one[place] ?? ""))) return undefined;
  return one.map((name, place) => {
    const rival = other[place] ?? name;
    if (!isInitial(name) && !isInitial(rival) && name !== rival) return SHORT_FORMS.get(name) ?? name;
    return isInitial(name) && (!isInitial(rival) || rival.length > name.length) ? rival : name;
  });
}
