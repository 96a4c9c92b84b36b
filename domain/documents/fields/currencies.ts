/** Codes that are also common words, such as ALL and TOP, are left out. */
const CODES =
  "AED ARS AUD BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JOD JPY KES KRW KWD MAD MXN MYR NGN NOK NZD OMR PHP PKR PLN QAR RON RUB SAR SEK SGD THB TND TRY TWD UAH USD VND XAF XOF ZAR";

/** A plain `$` is not here, since many countries use it. */
export const SIGNS: Readonly<Record<string, string>> = {
  "€": "EUR",
  Euro: "EUR",
  EURO: "EUR",
  Euros: "EUR",
  euro: "EUR",
  euros: "EUR",
  Eur: "EUR",
  "£": "GBP",
  "₹": "INR",
  "₩": "KRW",
  "₺": "TRY",
  "₪": "ILS",
  "₱": "PHP",
  "฿": "THB",
  円: "JPY",
  US$: "USD",
  A$: "AUD",
  AU$: "AUD",
  C$: "CAD",
  CA$: "CAD",
  NZ$: "NZD",
  S$: "SGD",
  HK$: "HKD",
  R$: "BRL",
  RM: "MYR",
  Rp: "IDR",
  zł: "PLN",
  Kč: "CZK",
  ...Object.fromEntries(CODES.split(" ").map((code) => [code, code])),
};

/** The currencies that are written as words, folded. */
export const CURRENCY_WORDS: ReadonlySet<string> = new Set(
  Object.keys(SIGNS)
    .filter((sign) => /^\w+$/.test(sign))
    .map((sign) => sign.toLowerCase()),
);

/** The source of a pattern for any code or sign. */
export const CURRENCY = `(?:(?<![A-Za-z])(?:${Object.keys(SIGNS).join("|").replaceAll("$", "\\$")}|Rs\\.?|kr\\.?|Fr\\.)(?![A-Za-z])|[$¥])`;

/** Other currencies have two decimals. */
export const DECIMALS: Readonly<Record<string, number>> = {
  ...{ JPY: 0, KRW: 0, VND: 0, CLP: 0, ISK: 0, XAF: 0, XOF: 0 },
  ...{ BHD: 3, JOD: 3, KWD: 3, OMR: 3, TND: 3 },
};

/** An American address or telephone number. */
export const AMERICAN =
  /\b(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]),? \d{5}(?:-\d{4})?$|\bU\.?S\.?A\b|United States/m;

const DOLLAR_COUNTRIES: readonly (readonly [RegExp, string])[] = [
  [/\bABN\b|Australia/, "AUD"],
  [/\b[HQ]ST\b|\bTVQ\b|Canada|\b[A-Z]\d[A-Z] \d[A-Z]\d\b/, "CAD"],
  [/New Zealand/, "NZD"],
  [/Singapore/i, "SGD"],
  [AMERICAN, "USD"],
];

/** The currency that a text names most often, if it can be told. */
export function currencyOf(text: string): string | undefined {
  const counts = new Map<string, number>();
  // A company's name may end in BHD, so that code counts only beside a figure.
  for (const [mark] of text.replace(/BHD(?! ?\d)/g, "").matchAll(new RegExp(CURRENCY, "gu"))) {
    const key = SIGNS[mark] ?? mark;
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]).map(([key]) => key);
  const codes = ranked.filter((key) => Object.hasOwn(SIGNS, key));
  if (ranked[0] !== "$") return codes[0];
  return codes.find((code) => /D$|MXN/.test(code)) ?? DOLLAR_COUNTRIES.find(([sign]) => sign.test(text))?.[1];
}

export const namesCurrency = (text: string): boolean => new RegExp(CURRENCY, "u").test(text);
