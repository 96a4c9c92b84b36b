import { createHash } from "node:crypto";
import { allFakers, type Faker } from "@faker-js/faker";
import type { Language } from "../../../domain/documents/labelling/example-files.ts";
import type { FakeValues } from "../../../domain/documents/labelling/examples.ts";

type Locale = keyof typeof allFakers;

const HOME_LOCALES: Record<Language, readonly Locale[]> = {
  en: ["en_GB", "en_GB", "en_GB", "en_US", "en_IE", "en_AU", "en_CA"],
  de: ["de", "de", "de_AT", "de_CH"],
  fr: ["fr", "fr", "fr_BE", "fr_CH"],
};

/** People's names come from everywhere, whatever language they write in. */
const NAME_LOCALES: readonly Locale[] = [
  ...(["en_IN", "en_NG", "en_GH", "en_ZA", "en_IE", "it", "es", "pt_PT", "pl", "tr", "nl", "sv"] as const),
  ...(["cs_CZ", "ro", "hr", "hu", "fi", "da", "id_ID", "de", "fr", "en_GB"] as const),
];

/** Invents the people, places and numbers of one example. The same seed gives the same ones. */
export function createFakeValues(language: Language, seed: string): FakeValues {
  const dice = allFakers.base;
  dice.seed(createHash("sha256").update(seed).digest().readUInt32LE());
  const fakerOf = (locales: readonly Locale[]): Faker => {
    const faker = allFakers[dice.helpers.arrayElement(locales)];
    faker.seed(dice.number.int(2 ** 31));
    return faker;
  };
  const home = fakerOf(HOME_LOCALES[language]);
  const someone = () => (dice.datatype.boolean(0.35) ? fakerOf(NAME_LOCALES) : home);
  const day = () => dice.date.between({ from: "2019-01-01", to: "2029-01-01" });
  const date = (when: Date) => {
    const dateStyle = dice.helpers.arrayElement(["long", "long", "short", "medium"] as const);
    return when.toLocaleDateString(language === "en" ? "en-GB" : language, { dateStyle, timeZone: "UTC" });
  };
  const fillers: Record<string, () => string> = {
    surname: () => someone().person.lastName(),
    forename: () => home.person.firstName(),
    company: () => home.company.name(),
    street: () => home.location.street(),
    city: () => home.location.city(),
    postcode: () => home.location.zipCode(),
    country: () => home.location.country(),
    job: () => home.person.jobTitle(),
    phone: () => home.phone.number({ style: dice.helpers.arrayElement(["national", "international"] as const) }),
    email: () => home.internet.email().toLowerCase(),
    iban: () => dice.finance.iban({ formatted: true, countryCode: language === "en" ? "GB" : language.toUpperCase() }),
    date: () => date(day()),
    birthday: () => date(dice.date.between({ from: "1940-01-01", to: "2015-01-01" })),
    timestamp: () => (dice.datatype.boolean() ? day().toISOString() : day().toUTCString()),
    amount: () =>
      dice.number.float({ min: 20, max: 10 ** dice.number.int({ min: 3, max: 5 }) }).toLocaleString(language, {
        style: "currency",
        currency: dice.helpers.arrayElement(language === "en" ? ["GBP", "GBP", "EUR", "USD"] : ["EUR", "EUR", "CHF"]),
        currencyDisplay: dice.helpers.arrayElement(["symbol", "code"] as const),
      }),
    n: () => String(dice.number.int({ min: 2, max: dice.helpers.arrayElement([9, 40, 180]) })),
    id: () =>
      dice.helpers.replaceSymbols(dice.helpers.arrayElement(["??-######", "???/##/####", "#######", "?##-###"])),
  };

  return {
    random: () => dice.number.float(),
    filler: (name) => (Object.hasOwn(fillers, name) ? fillers[name]?.() : undefined),
    person() {
      const { person } = someone();
      const sex = dice.datatype.boolean() ? "female" : "male";
      const twice = (name: () => string, joint: string) =>
        dice.datatype.boolean(0.08) ? `${name()}${joint}${name()}` : name();
      return {
        female: sex === "female",
        given: twice(() => person.firstName(sex), " "),
        surname: twice(() => person.lastName(sex), "-"),
      };
    },
  };
}
